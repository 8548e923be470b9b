// A JSON value. Children are a linked list, which scripts may walk and change.
//
// Invariant: the links are the truth. A node with many children gets an index when it is first
// searched, and a small object has none unless it shares one. Indexes and counts are used only
// while no script assigns to a link or a key.

#pragma once

#include <bit>
#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "runtime/object/abi.h"

namespace fw::stdlib {

// Reading, writing and copying recurse, within the room that every native has on the stack.
inline constexpr int kMaxJsonDepth = 1000;

struct JsonIndex;

struct JsonNode : gc::Cell {
  static constexpr std::string_view kClassName = "json::JsonNode";
  // An object with fewer members is searched along its links.
  static constexpr int32_t kManyMembers = 64;

  enum class Kind : int32_t { kNull, kObject, kArray, kString, kNumber, kBool };

  int32_t Size(Context& cx);
  // Of an array. It spares Size a walk.
  void NoteSize(Context& cx, int32_t size);
  // If the two small objects have the same keys, they share a list of them until either gains one.
  void ShareKeysWith(Context& cx, JsonNode& other);
  // These give null if there is no such child.
  JsonNode* At(Context& cx, int32_t position);
  JsonNode* Get(Context& cx, Str name);

  // `child` has no parent and no sibling. For Append, no other child has its key.
  void Append(JsonNode* child) {
    if (index != nullptr) [[unlikely]] {
      AddToIndex(child);
    }
    if (count < INT8_MAX) ++count;
    child->has_parent = true;
    (last_child == nullptr ? first_child : last_child->next_sibling) = child;
    last_child = child;
  }
  // Takes the place of any child with the same key.
  void Put(Context& cx, JsonNode* child);

  // What walks read most is last, at the offsets that json.fw names.
  double number;
  int64_t integer;
  Traced<Str> text;
  Traced<Str> key;
  Traced<JsonNode*> next_sibling;
  Traced<JsonNode*> first_child;
  Kind kind;
  bool bool_value;
  bool is_integer;  // `integer` was exact when it was set. From 2^63 it has wrapped.
  bool has_parent;
  int8_t count;  // Of its children, as far as an int8 goes.
  Traced<JsonNode*> last_child;
  Traced<JsonIndex*> index;

 private:
  // A child, and the one before it.
  struct Place {
    JsonNode* previous = nullptr;
    JsonNode* child = nullptr;
    int32_t position = 0;
  };

  template <class IsWanted>
  bool Walk(Context& cx, Place& place, IsWanted is_wanted);
  Place Find(Context& cx, Str name);
  bool HasIndex(Context& cx);
  void AddToIndex(JsonNode* child);
};

// Steps along one node's children, which a script may have linked in a ring.
class SiblingWalk {
 public:
  // Throws std::length_error within three turns of a ring.
  JsonNode* After(const JsonNode* child) {
    if (child == landmark_) [[unlikely]]
      throw std::length_error("A JSON node is its own sibling.");
    if (std::has_single_bit(++steps_)) landmark_ = child;
    return child->next_sibling;
  }

 private:
  const JsonNode* landmark_ = nullptr;
  uint64_t steps_ = 0;
};

FaultPtr NestedTooDeeply();

}  // namespace fw::stdlib
