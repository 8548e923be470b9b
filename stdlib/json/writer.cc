#include "stdlib/json/writer.h"

#include <fmt/compile.h>

#include <cmath>
#include <cstring>

#include "runtime/base/text_limit.h"
#include "runtime/base/utf8.h"
#include "runtime/object/number_text.h"
#include "stdlib/Err/result.h"

namespace fw::stdlib {
namespace {

using Kind = JsonNode::Kind;

// Whether all eight bytes go into a string as they are.
constexpr bool IsPlain(uint64_t bytes) {
  constexpr uint64_t kEach = 0x01010101'01010101;
  const uint64_t controls = bytes - kEach * ' ';
  const uint64_t quotes = (bytes ^ (kEach * '"')) - kEach;
  const uint64_t backslashes = (bytes ^ (kEach * '\\')) - kEach;
  return ((bytes | controls | quotes | backslashes) & (kEach * 0x80)) == 0;
}

// Each method takes where to write and returns where it ended, which keeps that in a register. The
// buffer always has kSlack bytes of room after a call of Room.
class Writer {
 public:
  explicit Writer(JsonStyle style) : style_(style) {}

  char* start() { return buffer_.data(); }

  Result<Str> Finish(const char* out) {
    if (failure_ == nullptr) return Str::From({buffer_.data(), out});
    if (!path_.empty()) failure_->message += "\nAt: " + path_.substr(path_[0] == '.' ? 1 : 0);
    return std::move(failure_);
  }

  // After a failure the text is of no use.
  char* Value(char* out, const JsonNode* node, int depth) {
    out = Room(out, 0);
    switch (node == nullptr ? Kind::kNull : node->kind) {
      case Kind::kObject: return Children<true>(out, node, depth + 1);
      case Kind::kArray: return Children<false>(out, node, depth + 1);
      case Kind::kString: return String(out, node->text);
      case Kind::kNumber: return Number(out, *node);
      case Kind::kBool: return node->bool_value ? Put(out, "true") : Put(out, "false");
      default: return Put(out, "null");
    }
  }

  char* Quote(char* out, const std::string_view whole) {
    std::string_view text = whole;
    out = Room(out, text.size());
    *out++ = '"';
    while (!text.empty()) {
      if (text.size() >= 8 && IsPlain(Read<uint64_t>(text.data()))) {
        out = Put(out, text.substr(0, 8));
        text.remove_prefix(8);
      } else if (text[0] >= ' ' && text[0] != '"' && text[0] != '\\') {
        *out++ = text[0];
        text.remove_prefix(1);
      } else {
        const utf8::Decoded character = utf8::Decode(text);
        if (!character.valid) return RefuseBytes(out, whole, whole.size() - text.size());
        out = Special(Room(out, text.size()), character.code);
        text.remove_prefix(character.size);
      }
    }
    return Put(out, "\"");
  }

 private:
  static constexpr size_t kSlack = 64;

  static char* Put(char* out, std::string_view text) {
    std::memcpy(out, text.data(), text.size());
    return out + text.size();
  }

  char* Room(char* out, size_t count) {
    const size_t used = out - buffer_.data();
    if (used + count + kSlack <= buffer_.size()) [[likely]] {
      return out;
    }
    CheckTextSize(used + count);
    buffer_.resize(2 * used + count + 4 * kSlack);
    return buffer_.data() + used;
  }

  template <bool kHasKeys>
  char* Children(char* out, const JsonNode* node, int depth) {
    if (depth > kMaxJsonDepth) failure_ = NestedTooDeeply();
    *out++ = kHasKeys ? '{' : '[';
    SiblingWalk walk;
    for (const JsonNode* child = node->first_child; child != nullptr && failure_ == nullptr;) {
      out = NewLine(out, depth);
      if constexpr (kHasKeys) out = Mark(String(Room(out, 0), child->key), ':', style_.has_spaces);
      if (failure_ == nullptr) out = Value(out, child, depth);
      if (failure_ != nullptr) AddToPath(*node, *child);
      child = walk.After(child);
      out = child != nullptr ? Mark(out, ',', style_.has_spaces && style_.indent < 0)
                             : NewLine(out, depth - 1);
    }
    return Put(Room(out, 0), kHasKeys ? "}" : "]");
  }

  static char* Mark(char* out, char mark, bool is_spaced) {
    out[0] = mark;
    out[1] = ' ';
    return out + (is_spaced ? 2 : 1);
  }

  char* NewLine(char* out, int depth) { return style_.indent < 0 ? out : Indent(out, depth); }

  [[gnu::noinline]] char* Indent(char* out, int depth) {
    const size_t spaces = size_t{static_cast<uint32_t>(style_.indent)} * depth;
    return std::fill_n(Put(Room(out, spaces), "\n"), spaces, ' ');
  }

  // A short string is checked and copied as one word.
  char* String(char* out, const Str& text) {
    const size_t size = text.size();
    if (text.is_inline()) {
      const uint64_t spare = ~uint64_t{0} << (8 * size);
      const uint64_t bytes = (text.word() & ~spare) | (0x20202020'20202020 & spare);
      if (IsPlain(bytes)) {
        std::memcpy(Put(out, "\""), &bytes, sizeof bytes);
        return Put(out + 1 + size, "\"");
      }
    }
    return Quote(out, text.view());
  }

  [[gnu::cold]] char* RefuseBytes(char* out, std::string_view text, size_t offset) {
    Refuse(
        Fail("JSON cannot hold {}: byte {} is not UTF-8.\n"
             "Convert the text with text::decode, or encode bytes with text::toBase64.",
             Excerpt(text), offset));
    return out;
  }

  // The failure is in one value, to which the containers add their steps as the calls return.
  void Refuse(FaultPtr failure) {
    failure_ = std::move(failure);
    has_path_ = true;
  }

  [[gnu::cold]] void AddToPath(const JsonNode& parent, const JsonNode& child) {
    if (!has_path_) return;
    if (parent.kind == Kind::kObject) {
      const std::string quoted = Excerpt(child.key->view());
      const bool is_plain = quoted.size() > 2 && quoted.find_first_of(" .[\\") == std::string::npos;
      path_.insert(0, is_plain ? "." + std::string(child.key->view()) : "[" + quoted + "]");
      return;
    }
    size_t position = 0;
    for (const JsonNode* each = parent.first_child; each != &child; each = each->next_sibling)
      ++position;
    path_.insert(0, fmt::format("[{}]", position));
  }

  static char* Special(char* out, char32_t code) {
    switch (code) {
      case '"': return Put(out, "\\\"");
      case '\\': return Put(out, "\\\\");
      case '\n': return Put(out, "\\n");
      case '\r': return Put(out, "\\r");
      case '\t': return Put(out, "\\t");
      default:
        if (code >= ' ') return out + utf8::Encode(code, out);
        return fmt::format_to(out, FMT_COMPILE("\\u{:04x}"), uint32_t{code});
    }
  }

  char* Number(char* out, const JsonNode& node) {
    if (node.form == JsonNode::Form::kInteger)
      return fmt::format_to(out, FMT_COMPILE("{}"), node.integer);
    if (const Str digits = node.digits(); !digits.empty())
      return Put(Room(out, digits.size()), digits.view());
    if (!std::isfinite(node.number))
      Refuse(Fail("JSON cannot hold the number {}.", NumberText(node.number).view()));
    return fmt::format_to(out, FMT_COMPILE("{}"), node.number);
  }

  JsonStyle style_;
  fmt::memory_buffer buffer_;
  FaultPtr failure_;
  bool has_path_ = false;
  std::string path_;  // As in ".users[2].name".
};

}  // namespace

Result<Str> WriteJson(const JsonNode* node, JsonStyle style) {
  Writer writer(style);
  return writer.Finish(writer.Value(writer.start(), node, 0));
}

Result<Str> QuoteJson(std::string_view text) {
  Writer writer({});
  return writer.Finish(writer.Quote(writer.start(), text));
}

}  // namespace fw::stdlib
