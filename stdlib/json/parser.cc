#include "stdlib/json/parser.h"

#include <array>
#include <bitset>
#include <boost/container/small_vector.hpp>
#include <boost/json/basic_parser_impl.hpp>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "runtime/base/utf8.h"
#include "runtime/object/heap.h"
#include "runtime/object/number_text.h"
#include "stdlib/json/byte_hash.h"
#include "stdlib/json/handler.h"
#include "stdlib/json/surrogates.h"

namespace fw::stdlib {
namespace {

using boost::json::error_code;
using std::string_view;
using Kind = JsonNode::Kind;

// `value` is the double nearest to `digits`, which are kept if it might not stand for them all.
void SetParsedDecimal(JsonNode& node, double value, string_view digits) {
  const bool is_held = digits.size() <= std::numeric_limits<double>::digits10 &&
                       (std::isnormal(value) || digits.find_first_of("eE") == string_view::npos);
  if (!is_held) node.SetDigits(Str::From(digits));
  const bool may_be_rounded = value == std::trunc(value) && (!is_held || std::abs(value) > 0x1p53);
  node.SetDecimal(value,
                  may_be_rounded ? std::strtold(std::string(digits).c_str(), nullptr) : value);
  if (std::isinf(value)) node.form = JsonNode::Form::kDigitsOnly;
}

// Boost's parser calls this for each token. It must live on the stack: every node is linked below
// `root` as soon as it is made, which is what keeps the open containers alive.
class TreeBuilder : public JsonHandler {
 public:
  explicit TreeBuilder(Context& cx) : cx_(cx) {}

  bool on_object_begin(error_code&) { return Open(Kind::kObject); }
  bool on_array_begin(error_code&) { return Open(Kind::kArray); }
  bool on_key_part(Piece part, size_t, error_code&) { return Gather(part); }
  bool on_string_part(Piece part, size_t, error_code&) { return Gather(part); }
  bool on_null(error_code&) { return Link(New(Kind::kNull)); }
  bool on_object_end(size_t, error_code&) { return Close(); }
  bool on_array_end(size_t, error_code&) { return Close(); }

  bool on_key(Piece last, size_t, error_code&) {
    key_ = Finish(last, [this](string_view name) { return NextKey(name); });
    has_key = true;
    return true;
  }

  bool on_bool(bool value, error_code&) {
    JsonNode* node = New(Kind::kBool);
    node->bool_value = value;
    return Link(node);
  }

  bool on_string(Piece last, size_t, error_code&) {
    const Str text = Finish(last, Str::From);
    JsonNode* node = New(Kind::kString);
    node->text.Initialize(text);
    return Link(node);
  }

  bool on_int64(int64_t value, Piece digits, error_code& error) {
    if (value == 0 && digits.starts_with('-')) return AddDecimal(digits, error);
    JsonNode* node = New(Kind::kNumber);
    node->SetInteger(value);
    return Link(node);
  }

  bool on_uint64(uint64_t, Piece digits, error_code& error) { return AddDecimal(digits, error); }
  // Boost's own value may be off in the last digit.
  bool on_double(double, Piece digits, error_code& error) { return AddDecimal(digits, error); }

  // Of the innermost open container, or kNull outside any.
  Kind open_kind() const { return open_.node == nullptr ? Kind::kNull : open_.node->kind; }

  JsonNode* root = nullptr;
  bool has_key = false;  // That awaits its value.

 private:
  static constexpr size_t kHashes = 256;
  // An index costs a wide record several times its parsing.
  static constexpr int32_t kLongestWalk = 2 * JsonNode::kManyMembers;

  struct Container {
    JsonNode* node = nullptr;
    const JsonNode* model = nullptr;  // The same member of the record before, while keys agree.
    bool is_hashed = false;
    std::bitset<kHashes> key_hashes;  // They spare most searches for an equal key.
  };

  // A record mostly has the keys of the one before it, and those are known to differ.
  Str NextKey(string_view name) {
    key_may_repeat_ = false;
    if (const JsonNode* model = std::exchange(open_.model, nullptr)) {
      const Str key = model->key;
      if (name.size() <= Str::kMaxInline ? key == Str::From(name) : key.view() == name) {
        open_.model = model->next_sibling;
        return key;
      }
    }
    if (!std::exchange(open_.is_hashed, true)) {
      for (const JsonNode* member = open_.node->first_child; member != nullptr;
           member = member->next_sibling)
        open_.key_hashes[ByteHash(member->key.get())] = true;
    }
    const Str key = SharedKey(name);
    key_may_repeat_ = open_.key_hashes[ByteHash(key)];
    open_.key_hashes[ByteHash(key)] = true;
    return key;
  }

  // Objects repeat their keys, so each is allocated once.
  Str SharedKey(string_view name) {
    if (name.size() <= Str::kMaxInline) return Str::From(name);
    Str& recent = recent_keys_[ByteHashOfLong(name)];
    if (recent.view() != name) recent = Str::From(name);
    return recent;
  }

  bool Gather(string_view part) {
    parts_ += part;
    return true;
  }

  Str Finish(string_view last, auto make) {
    if (parts_.empty()) return make(last);
    const Str whole = make(parts_ += last);
    parts_.clear();
    return whole;
  }

  JsonNode* New(Kind kind) {
    auto* node = NewInstance<JsonNode>(cx_);
    node->kind = kind;
    if (has_key) node->key.Initialize(key_);
    return node;
  }

  bool AddDecimal(string_view digits, error_code& error) {
    const double value = ParseDeci(digits).value_or(INFINITY);
    if (std::isinf(value) && digits.find_first_of(".eE") != string_view::npos) {
      error = boost::json::error::exponent_overflow;
      return false;
    }
    JsonNode* node = New(Kind::kNumber);
    SetParsedDecimal(*node, value, digits);
    return Link(node);
  }

  bool Link(JsonNode* node) {
    if (std::exchange(has_key, false) && key_may_repeat_) {
      open_.node->Put(node, kLongestWalk);
    } else if (open_.node != nullptr) {
      open_.node->Append(node);
    } else {
      root = node;
    }
    return true;
  }

  bool Open(Kind kind) {
    const JsonNode* before = open_kind() == Kind::kArray ? open_.node->last_child.get() : nullptr;
    const bool follows_record = before != nullptr && before->kind == Kind::kObject;
    JsonNode* node = New(kind);
    Link(node);
    outer_.push_back(open_);
    open_ = {.node = node, .model = follows_record ? before->first_child.get() : nullptr};
    return true;
  }

  bool Close() {
    open_ = outer_.back();
    outer_.pop_back();
    return true;
  }

  Context& cx_;
  Container open_;
  boost::container::small_vector<Container, 16> outer_;
  Str key_;
  bool key_may_repeat_ = false;
  std::string parts_;  // Of a string that has escapes.
  std::array<Str, kHashes> recent_keys_;
};

ParsedJson ParseStrictly(Context& cx, string_view text) {
  boost::json::basic_parser<TreeBuilder> parser({.max_depth = kMaxJsonDepth}, cx);
  error_code error;
  const size_t read = parser.write_some(false, text.data(), text.size(), error);
  TreeBuilder& builder = parser.handler();
  if (!error && read == text.size()) return {.root = builder.root};

  const JsonSyntaxError failure =
      ExplainStop({text, read, builder.open_kind() == Kind::kObject, builder.has_key}, error);
  if (failure.lacks_value) builder.on_null(error);  // Stands for the value that is missing.
  return {builder.root != nullptr ? builder.root : NewInstance<JsonNode>(cx), failure};
}

}  // namespace

ParsedJson ParseJson(Context& cx, string_view text) {
  if (text.starts_with(utf8::kByteOrderMark)) text.remove_prefix(utf8::kByteOrderMark.size());
  constexpr size_t kUsualHeapPerByte = 9;
  const heap::Batch nodes(kUsualHeapPerByte * text.size());
  const ParsedJson parsed = ParseStrictly(cx, text);
  if (parsed.error.problem.empty()) return parsed;
  // Boost refuses lone surrogates. They are rare, so they are looked for only now.
  const std::string mended = WithoutLoneSurrogates(text);
  return mended == text ? parsed : ParseStrictly(cx, mended);
}

}  // namespace fw::stdlib
