#include "stdlib/json/node.h"

#include <algorithm>

namespace fw::stdlib {

struct JsonIndex : gc::Cell {
  static constexpr std::string_view kClassName = "json::_Index";

  Traced<List<JsonNode*>*> children;
  Traced<Map<Str, int32_t>*> positions;  // Of an object's keys.
};

namespace {

bool ScriptsChangeLinks(Context& cx) {
  // The places of json_type, key, firstChild, lastChild and nextSibling among the fields.
  constexpr size_t kLinks[] = {0, 7, 8, 9, 10};
  const std::span<const Field> fields = TypeOf<JsonNode*>(cx)->fields;
  return std::ranges::any_of(kLinks, [&](size_t at) { return fields[at].is_assigned_by_script; });
}

}  // namespace

// Goes to the first child that `is_wanted`, or past the last. Gives false if the index is to be
// used instead, and sees that there is one.
template <class IsWanted>
bool JsonNode::Walk(Context& cx, Place& place, IsWanted is_wanted) {
  constexpr int32_t kLongestWalk = 16;
  if (index != nullptr) {
    if (!ScriptsChangeLinks(cx)) return false;
    index = nullptr;
  }
  SiblingWalk walk;
  for (place.child = first_child; place.child != nullptr && !is_wanted(place);) {
    place = {place.child, walk.After(place.child), place.position + 1};
    if (place.position != kLongestWalk || ScriptsChangeLinks(cx)) continue;
    auto* built = NewInstance<JsonIndex>(cx);
    built->children = NewList<JsonNode*>(cx);
    built->positions = NewMap<Str, int32_t>(cx);
    index = built;
    for (JsonNode* child = first_child; child != nullptr; child = child->next_sibling) {
      AddToIndex(child);
    }
    return false;
  }
  return true;
}

void JsonNode::AddToIndex(JsonNode* child) {
  if (kind == Kind::kObject) {
    index->positions->Set(child->key, static_cast<int32_t>(index->children->length));
  }
  index->children->Push(child);
}

int32_t JsonNode::Size(Context& cx) {
  Place end;
  if (Walk(cx, end, [](const Place& /*place*/) { return false; })) return end.position;
  return static_cast<int32_t>(index->children->length);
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
  if (index != nullptr) index->children->Set(old.position, child);
}

FaultPtr NestedTooDeeply() {
  return Fail("The JSON value is nested over {} deep, or contains itself.", kMaxJsonDepth);
}

}  // namespace fw::stdlib
