// A JSON value, as a node in a tree. Scripts read and assign its public fields directly, and
// field observers report the assignments that affect a private one.
//
// Invariant: the links and keys are authoritative. A large container caches them in an index, which
// an assignment to one of its own links or its children's makes stale.

#pragma once

#include <bit>
#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "runtime/object/abi.h"

namespace fw::stdlib {

// Reading, writing and copying recurse, within the room that every native has on the stack.
inline constexpr int kMaxJsonDepth = 1000;

struct JsonNode : Instance<"json::JsonNode"> {
  // An object with fewer members is searched along its links.
  static constexpr int32_t kManyMembers = 64;

  enum class Kind : int32_t { kNull, kObject, kArray, kString, kNumber, kBool };

  // Which of `number` and `integer` hold a number's value. json.fw relies on the order.
  enum class Form : int8_t {
    kIntegralDecimal,  // Both, and it is written as a decimal.
    kInteger,          // `integer`, of which `number` is the nearest double.
    kDecimalOnly,      // It has a fraction, or is too large for an int64.
    kDigitsOnly,       // It is too large for a double as well.
  };

  struct Extras;

  struct Index : Instance<"json::_Index"> {
    Traced<List<JsonNode*>*> children;
    Traced<Map<Str, int32_t>*> positions;  // Of the first child with each key. Null until needed.
    Traced<Extras*> listing;               // Shared by the children that have no other extras.
    bool is_stale;
  };

  // What few nodes have is kept apart, because a node's size decides the speed of parsing.
  // Nodes may share one, so it is replaced and never changed.
  struct Extras : Instance<"json::_Extras"> {
    Traced<Str> digits;        // A parsed number's text, if a double might not hold all of it.
    Traced<Index*> index;      // Of its children.
    Traced<Index*> listed_in;  // Its parent's index.
  };

  [[nodiscard]] Str digits() const { return extras != nullptr ? extras->digits.get() : Str(); }
  [[nodiscard]] Index* index() const { return extras != nullptr ? extras->index.get() : nullptr; }
  [[nodiscard]] Index* listed_in() const {
    return extras != nullptr ? extras->listed_in.get() : nullptr;
  }

  void SetDigits(Str value) { SetExtras(value, index(), listed_in()); }
  void SetInteger(int64_t value) {
    number = static_cast<double>(value);
    integer = value;
    form = Form::kInteger;
  }
  // A long double holds every int64 and every double exactly.
  void SetDecimal(double value, long double precise_value);

  int32_t Size();
  // These return null if there is no such child.
  JsonNode* At(int32_t position);
  JsonNode* Get(Str name);

  // In these, `child` has no parent and no sibling. Only Put takes one whose key another has, and
  // it searches along `longest_walk` links before it makes an index.
  void Append(JsonNode* child) {
    if (index() != nullptr) AddToIndex(child);
    LinkAfter(last_child, child);
    last_child = child;
  }
  void Put(JsonNode* child, int32_t longest_walk = kManyMembers);

  // These come just before an assignment to the field that they name.
  void WillSetKey(Str name);
  void WillSetNextSibling() const {
    if (listed_in() != nullptr) listed_in()->is_stale = true;
  }

  Kind kind;  // A script may make it any int.
  bool bool_value;
  bool has_parent;
  Form form;
  double number;
  int64_t integer;
  Traced<Str> text;
  Traced<Str> key;
  Traced<JsonNode*> first_child;
  Traced<JsonNode*> last_child;
  Traced<JsonNode*> next_sibling;
  Traced<Extras*> extras;  // Null until it is needed.

 private:
  // A child, and the one before it. Past the last child, `position` is their count.
  struct Place {
    JsonNode* previous = nullptr;
    JsonNode* child = nullptr;
    int32_t position = 0;
  };

  void LinkAfter(JsonNode* previous, JsonNode* child) {
    child->has_parent = true;
    (previous != nullptr ? previous->next_sibling : first_child) = child;
  }

  void SetExtras(Str new_digits, Index* own, Index* parents);
  void ListIn(Index* parents) { SetExtras(digits(), index(), parents); }
  [[nodiscard]] bool HasIndex() const { return index() != nullptr && !index()->is_stale; }
  void MakeIndex();
  void AddToIndex(JsonNode* child);
  Map<Str, int32_t>& Positions();
  template <class IsWanted>
  bool Walk(Place& place, int32_t longest, IsWanted is_wanted);
  [[nodiscard]] Place IndexedPlace(int32_t position) const;
  Place FindPosition(int32_t position);
  Place FindKey(Str name, int32_t longest_walk);
};

// Steps along one node's children, which a script may have linked in a ring.
class SiblingWalk {
 public:
  // Throws std::length_error within three laps of a ring (Brent's cycle detection).
  JsonNode* After(const JsonNode* child) {
    if (child == checkpoint_) [[unlikely]]
      throw std::length_error("A JSON node is its own sibling.");
    if (std::has_single_bit(++steps_)) checkpoint_ = child;
    return child->next_sibling;
  }

 private:
  const JsonNode* checkpoint_ = nullptr;
  uint64_t steps_ = 0;
};

FaultPtr NestedTooDeeply();

}  // namespace fw::stdlib
