// A JSON value, in 32 bytes. Scripts see nine fields, which they may read and assign, but nearly
// every node needs only its key, its next sibling and one word of value. Any other node is full: it
// keeps the rest in a cell of Parts. json.fw reads the same words.
//
// Invariant: the links are the truth. Counts and indexes are used only until a script assigns to a
// link, a key or a kind.

#pragma once

#include <bit>
#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "runtime/object/abi.h"
#include "runtime/object/arithmetic.h"

namespace fw::stdlib {

// Reading, writing and copying recurse, within the room that every native has on the stack.
inline constexpr int kMaxJsonDepth = 1000;

// A node does not know its parent, so one store to a link spoils every count and index.
struct JsonScripts : gc::Cell {
  static constexpr std::string_view kClassName = "json::_Scripts";

  bool change_links;
};
inline constinit JsonScripts json_scripts{};

class JsonNode : public gc::Cell {
 public:
  static constexpr std::string_view kClassName = "json::JsonNode";
  // A node with as many children is full. An object with fewer is searched along its links.
  static constexpr int32_t kManyChildren = 64;

  enum class Kind : int32_t { kNull, kObject, kArray, kString, kNumber, kBool };

  struct Parts : gc::Cell {
    static constexpr std::string_view kClassName = "json::_Parts";

    Traced<Str> text;
    Traced<JsonNode*> first_child;
    Traced<JsonNode*> last_child;
    Traced<JsonNode*> next_sibling;        // Only of a node that is relinked.
    Traced<List<JsonNode*>*> children;     // These two are the index.
    Traced<Map<Str, int32_t>*> positions;  // Null but for an object.
    double number;
    int64_t integer;
    Kind kind;        // A script may make it any int.
    Kind indexed_as;  // kNull until the first long search.
    int32_t size;
    bool bool_value;
    bool is_integer;  // `integer` was exact when it was set. From 2^63 it has wrapped.
  };

  // These fill in a new node, before anything else is allocated.
  void InitializeKey(Str key) { key_.Initialize(key); }
  void Initialize(Kind kind) { link_ = static_cast<Word>(kind); }
  void Initialize(Str text) { Initialize(Form::kString, text.word()); }
  void Initialize(bool value) { Initialize(Form::kBool, value ? 1 : 0); }
  void Initialize(double value) { InitializeNumber(Form::kDecimal, std::bit_cast<Word>(value)); }
  void Initialize(int64_t value) { InitializeNumber(Form::kInteger, value); }
  // All but the links, the children and the key.
  void InitializeFrom(const JsonNode& original);

  [[nodiscard]] Kind kind() const {
    if (form() < Form::kInteger) return static_cast<Kind>(form());
    return is_full() ? parts().kind : Kind::kNumber;
  }
  [[nodiscard]] Str text() const {
    if (form() == Form::kString) return std::bit_cast<Str>(value_);
    return is_full() ? parts().text.get() : Str();
  }
  [[nodiscard]] bool bool_value() const {
    return form() == Form::kBool ? value_ != 0 : is_full() && parts().bool_value;
  }
  [[nodiscard]] double number() const {
    if (form() == Form::kDecimal) return std::bit_cast<double>(number_bits());
    return is_full() ? parts().number : static_cast<double>(exact_integer());
  }
  [[nodiscard]] int64_t integer() const {
    if (form() == Form::kDecimal) return ConvertNumber<int64_t>(number());
    return is_full() ? parts().integer : exact_integer();
  }
  [[nodiscard]] bool is_integer() const {
    return form() == Form::kInteger || (is_full() && parts().is_integer);
  }
  [[nodiscard]] Str key() const { return key_; }
  [[nodiscard]] bool has_parent() const { return (link_ & kHasParent) != 0; }

  [[nodiscard]] JsonNode* first_child() const {
    if (count() > 0) return std::bit_cast<JsonNode*>(value_);
    return is_full() ? parts().first_child.get() : nullptr;
  }
  [[nodiscard]] JsonNode* next_sibling() const {
    return is_relinked() ? parts().next_sibling.get() : built_next();
  }
  [[nodiscard]] JsonNode* LastChild() const;
  [[nodiscard]] int32_t Size() const;

  // These give null if there is no such child.
  JsonNode* At(Context& cx, int32_t position);
  JsonNode* Get(Context& cx, Str name);

  void SetKind(Kind kind);
  void SetKey(Str key) { key_ = key; }
  void SetNextSibling(JsonNode* next) {
    if (is_relinked()) [[unlikely]] {
      parts().next_sibling = next;
      return;
    }
    gc::WillWrite(&link_);
    link_ = (link_ & kLowBits) | (next != nullptr ? gc::Pack(next) : 0);
  }

  // In these, `child` has no parent and no sibling. Only Put takes one whose key another has, and
  // it searches along `longest_walk` links before it makes an index.
  void Append(JsonNode* child);
  void Put(Context& cx, JsonNode* child, int32_t longest_walk = kManyChildren);
  // `last` is the last child, if there is one.
  void AppendAfter(JsonNode* last, JsonNode* child) {
    if (count() == kManyChildren - 1 || is_full()) [[unlikely]] {
      NoteLastChild(child);
    } else {
      link_ += kOneChild;
    }
    Link(last, child);
  }

  // Where a script stores to a field.
  Parts& MakeFull();
  void* KeyPlace();
  void* NextSiblingPlace();
  Parts& PartsToRelink();

 private:
  using Word = gc::Word;

  // What `value_` holds. The first six are the kinds.
  enum class Form : Word { kNull, kObject, kArray, kString, kDecimal, kBool, kInteger, kFull };

  // `link_` is a packed reference to the next sibling, and these are its low bits. Building adds
  // them: `|=` would store one byte, and the next load of the word would wait for that.
  static constexpr Word kFormBits = 7;
  static constexpr Word kHasParent = 1 << 3;
  // A script may have assigned another sibling, which is among the parts. `link_` keeps the one
  // that the node was built with, by which a parent that is not full still finds its last child.
  static constexpr Word kIsRelinked = 1 << 4;
  // A number is kept with its top bit set, so that the collector cannot take it for a reference.
  static constexpr int kIsFlippedBit = 5;
  // The count of its children, unless it is full.
  static constexpr Word kOneChild = 1 << 8;
  static constexpr Word kLowBits = (Word{1} << gc::kPackedShift) - 1;

  // A child, and the one before it.
  struct Place {
    JsonNode* previous = nullptr;
    JsonNode* child = nullptr;
    int32_t position = 0;
  };

  void Initialize(Form form, Word value) {
    link_ = static_cast<Word>(form);
    value_ = value;
  }
  void InitializeNumber(Form form, Word bits) {
    Initialize(form, bits | Word{1} << 63);
    link_ += ~bits >> 63 << kIsFlippedBit;
  }

  [[nodiscard]] Form form() const { return static_cast<Form>(link_ & kFormBits); }
  [[nodiscard]] int32_t count() const {
    return static_cast<int32_t>(link_ / kOneChild % kManyChildren);
  }
  [[nodiscard]] bool is_relinked() const { return (link_ & kIsRelinked) != 0; }
  [[nodiscard]] Word number_bits() const { return value_ ^ link_ >> kIsFlippedBit << 63; }
  [[nodiscard]] int64_t exact_integer() const {
    return form() == Form::kInteger ? static_cast<int64_t>(number_bits()) : 0;
  }

  [[nodiscard]] bool is_full() const { return form() == Form::kFull; }
  [[nodiscard]] Parts& parts() const { return *std::bit_cast<Parts*>(value_); }
  [[nodiscard]] JsonNode* built_next() const {
    return link_ > kLowBits ? static_cast<JsonNode*>(gc::Unpack(link_)) : nullptr;
  }

  void Link(JsonNode* previous, JsonNode* child) {
    child->link_ += kHasParent;
    if (previous != nullptr) return previous->SetNextSibling(child);
    if (!is_full()) return gc::Store(&value_, std::bit_cast<Word>(child));
    parts().first_child = child;
  }

  void NoteLastChild(JsonNode* child);
  [[nodiscard]] bool HasIndex() const;
  void MakeIndex(Context& cx);
  template <class IsWanted>
  bool Walk(Context& cx, Place& place, int32_t longest, IsWanted is_wanted);
  Place Find(Context& cx, Str name, int32_t longest_walk);

  Traced<Str> key_;
  Word link_;
  Word value_;
};

// Steps along one node's children, which a script may have linked in a ring.
class SiblingWalk {
 public:
  // Throws std::length_error within three turns of a ring.
  JsonNode* After(const JsonNode* child) {
    if (child == landmark_) [[unlikely]]
      throw std::length_error("A JSON node is its own sibling.");
    if (std::has_single_bit(++steps_)) landmark_ = child;
    return child->next_sibling();
  }

 private:
  const JsonNode* landmark_ = nullptr;
  uint64_t steps_ = 0;
};

FaultPtr NestedTooDeeply();

}  // namespace fw::stdlib
