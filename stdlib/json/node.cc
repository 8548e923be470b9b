#include "stdlib/json/node.h"

#include <algorithm>

namespace fw::stdlib {

struct JsonIndex : gc::Cell {
  static constexpr std::string_view kClassName = "json::_Index";

  static JsonIndex* New(Context& cx) {
    auto* index = NewInstance<JsonIndex>(cx);
    index->children = NewList<JsonNode*>(cx);
    index->positions = NewMap<Str, int32_t>(cx);
    index->keys = NewList<Str>(cx);
    return index;
  }

  bool is_shared() const { return keys->length > 0; }

  void Add(const JsonNode& parent, JsonNode* child) {
    if (size == children->length) {
      children->Reserve(std::bit_ceil(size + 1U));  // So that a key is never set in vain.
      if (parent.kind == JsonNode::Kind::kObject) positions->Set(child->key, size);
      children->Push(child);
    }
    ++size;
  }

  Traced<List<JsonNode*>*> children;     // All of them, or none if only the size is known.
  Traced<Map<Str, int32_t>*> positions;  // Of an object's keys.
  Traced<List<Str>*> keys;               // These two are set only if objects share it.
  Traced<Str> last_key;
  int32_t size;
};

namespace {

bool ScriptsChangeLinks(Context& cx) {
  // The places of key, nextSibling, firstChild, json_type and lastChild among the fields.
  constexpr size_t kLinks[] = {3, 4, 5, 6, 11};
  const std::span<const Field> fields = TypeOf<JsonNode*>(cx)->fields;
  return std::ranges::any_of(kLinks, [&](size_t at) { return fields[at].is_assigned_by_script; });
}

}  // namespace

// Goes to the first child that `is_wanted`, or past the last. Gives false if the index is to be
// used instead, and sees that there is one.
template <class IsWanted>
bool JsonNode::Walk(Context& cx, Place& place, IsWanted is_wanted) {
  constexpr int32_t kManyItems = 16;
  const int32_t longest = kind == Kind::kObject ? kManyMembers : kManyItems;
  if (HasIndex(cx) && index->children->length > 0) return false;
  SiblingWalk walk;
  for (place.child = first_child; place.child != nullptr && !is_wanted(place);) {
    place = {place.child, walk.After(place.child), place.position + 1};
    if (place.position != longest || ScriptsChangeLinks(cx)) continue;
    JsonIndex* built = JsonIndex::New(cx);
    for (JsonNode* child = first_child; child != nullptr; child = child->next_sibling)
      built->Add(*this, child);
    index = built;
    return false;
  }
  return true;
}

bool JsonNode::HasIndex(Context& cx) {
  if (index != nullptr && ScriptsChangeLinks(cx)) index = nullptr;
  return index != nullptr;
}

void JsonNode::NoteSize(Context& cx, int32_t size) {
  index = JsonIndex::New(cx);
  index->size = size;
}

void JsonNode::ShareKeysWith(Context& cx, JsonNode& other) {
  if (count != other.count) return;
  for (const JsonNode *ours = first_child, *theirs = other.first_child; ours != nullptr;
       ours = ours->next_sibling, theirs = theirs->next_sibling) {
    if (ours->key.get() != theirs->key.get()) return;
  }
  if (other.index == nullptr) {
    JsonIndex* shared = JsonIndex::New(cx);
    for (const JsonNode* child = first_child; child != nullptr; child = child->next_sibling)
      shared->keys->Push(child->key);
    shared->size = count;
    shared->last_key = last_child->key;
    other.index = shared;
  }
  index = other.index;
}

void JsonNode::AddToIndex(JsonNode* child) {
  if (!index->is_shared()) return index->Add(*this, child);
  index = nullptr;
}

int32_t JsonNode::Size(Context& cx) {
  Place end;
  const auto never = [](const Place& /*place*/) { return false; };
  return !HasIndex(cx) && Walk(cx, end, never) ? end.position : index->size;
}

JsonNode* JsonNode::At(Context& cx, int32_t position) {
  if (kind != Kind::kArray || position < 0) return nullptr;
  Place found;
  if (Walk(cx, found, [&](const Place& place) { return place.position == position; })) {
    return found.child;
  }
  return position < index->children->length ? index->children->items()[position] : nullptr;
}

JsonNode::Place JsonNode::Find(Context& cx, Str name) {
  Place found;
  if (Walk(cx, found, [&](const Place& place) { return place.child->key.get() == name; })) {
    return found;
  }
  const int32_t* position = index->positions->Get(name);
  if (position == nullptr) return {.previous = last_child};
  const std::span<JsonNode* const> children = index->children->items();
  return {*position == 0 ? nullptr : children[*position - 1], children[*position], *position};
}

JsonNode* JsonNode::Get(Context& cx, Str name) {
  return kind == Kind::kObject ? Find(cx, name).child : nullptr;
}

// The old child keeps its link to the next, so that a walk which stands on it goes on.
void JsonNode::Put(Context& cx, JsonNode* child) {
  const Place old = Find(cx, child->key);
  if (old.child == nullptr) {
    last_child = old.previous;  // A script that links nodes by hand may not have kept it.
    return Append(child);
  }
  old.child->has_parent = false;
  child->has_parent = true;
  child->next_sibling = old.child->next_sibling;
  (old.previous == nullptr ? first_child : old.previous->next_sibling) = child;
  if (last_child == old.child) last_child = child;
  if (index != nullptr && !index->is_shared()) index->children->Set(old.position, child);
}

FaultPtr NestedTooDeeply() {
  return Fail("The JSON value is nested over {} deep, or contains itself.", kMaxJsonDepth);
}

}  // namespace fw::stdlib
