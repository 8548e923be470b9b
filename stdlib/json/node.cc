#include "stdlib/json/node.h"

#include <algorithm>

namespace fw::stdlib {
namespace {

// A container with fewer children is counted, and searched by position, along its links.
constexpr int32_t kManyItems = 16;

void NotePosition(Map<Str, int32_t>& positions, Str key, int64_t position) {
  if (positions.Get(key) == nullptr) positions.Set(key, static_cast<int32_t>(position));
}

}  // namespace

void JsonNode::SetDecimal(double value, long double precise_value) {
  const bool is_in_range = precise_value >= -0x1p63L && precise_value < 0x1p63L;
  number = value;
  integer = is_in_range ? static_cast<int64_t>(precise_value) : 0;
  form = static_cast<long double>(integer) == precise_value ? Form::kIntegralDecimal
                                                            : Form::kDecimalOnly;
}

void JsonNode::SetExtras(Str new_digits, Index* own, Index* parents) {
  if (new_digits.empty() && own == nullptr) {
    extras = parents != nullptr ? parents->listing.get() : nullptr;
    return;
  }
  auto* made = NewInstance<Extras>(Context::Current());
  made->digits.Initialize(new_digits);
  made->index.Initialize(own);
  made->listed_in.Initialize(parents);
  extras = made;
}

// Here and below, an index is marked stale while it changes, in case memory runs out.
void JsonNode::MakeIndex() {
  Context& cx = Context::Current();
  List<JsonNode*>* children = NewList<JsonNode*>(cx);
  auto* made = NewInstance<Index>(cx);
  made->children = children;
  made->listing = NewInstance<Extras>(cx);
  made->listing->listed_in = made;
  made->is_stale = true;
  SiblingWalk walk;
  for (JsonNode* child = first_child; child != nullptr; child = walk.After(child)) {
    // A script may link one node into two containers, and the node can report to only one index.
    child->WillSetNextSibling();
    child->ListIn(made);
    children->Push(child);
  }
  made->is_stale = false;
  SetExtras(digits(), made, listed_in());
}

void JsonNode::AddToIndex(JsonNode* child) {
  List<JsonNode*>* children = index()->children;
  if (std::exchange(index()->is_stale, true) || children->items().back() != last_child) return;
  if (index()->positions != nullptr)
    NotePosition(*index()->positions, child->key, children->length);
  children->Push(child);
  child->ListIn(index());
  index()->is_stale = false;
}

Map<Str, int32_t>& JsonNode::Positions() {
  if (index()->positions == nullptr) {
    Map<Str, int32_t>* positions = NewMap<Str, int32_t>(Context::Current());
    int64_t position = 0;
    for (const JsonNode* child : index()->children->items())
      NotePosition(*positions, child->key, position++);
    index()->positions = positions;
  }
  return *index()->positions;
}

// The positions follow a rename in constant time, unless two keys are or become equal.
void JsonNode::WillSetKey(Str name) {
  if (listed_in() == nullptr || listed_in()->is_stale || name == key.get()) return;
  Map<Str, int32_t>* positions = listed_in()->positions;
  listed_in()->positions = nullptr;
  if (positions == nullptr || positions->length != listed_in()->children->length ||
      positions->Get(name) != nullptr) {
    return;
  }
  positions->Set(name, *positions->Get(key));
  positions->Remove<fw::Kind::kStr>(key->word());
  listed_in()->positions = positions;
}

// Goes to the first child that `is_wanted`, or past the last. Returns false if the index is to be
// used instead, and sees that there is one.
template <class IsWanted>
bool JsonNode::Walk(Place& place, int32_t longest, IsWanted is_wanted) {
  if (HasIndex()) return false;
  for (place.child = first_child; place.child != nullptr && !is_wanted(place);) {
    place = {place.child, place.child->next_sibling, place.position + 1};
    if (place.position != longest) continue;
    MakeIndex();
    return false;
  }
  return true;
}

JsonNode::Place JsonNode::IndexedPlace(int32_t position) const {
  const std::span<JsonNode* const> children = index()->children->items();
  const auto count = static_cast<int32_t>(children.size());
  if (position >= count) return {.previous = children.back(), .position = count};
  return {position == 0 ? nullptr : children[position - 1], children[position], position};
}

JsonNode::Place JsonNode::FindPosition(int32_t position) {
  Place found;
  const auto is_there = [&](const Place& place) { return place.position == position; };
  return Walk(found, kManyItems, is_there) ? found : IndexedPlace(position);
}

JsonNode::Place JsonNode::FindKey(Str name, int32_t longest_walk) {
  Place found;
  const auto has_name = [&](const Place& place) { return place.child->key.get() == name; };
  if (Walk(found, longest_walk, has_name)) return found;
  const int32_t* position = Positions().Get(name);
  return IndexedPlace(position != nullptr ? *position : INT32_MAX);
}

int32_t JsonNode::Size() { return FindPosition(INT32_MAX).position; }

JsonNode* JsonNode::At(int32_t position) {
  return kind == Kind::kArray && position >= 0 ? FindPosition(position).child : nullptr;
}

JsonNode* JsonNode::Get(Str name) {
  __builtin_prefetch(next_sibling.get());  // Records are mostly read in order.
  return kind == Kind::kObject ? FindKey(name, kManyMembers).child : nullptr;
}

// The old child keeps its link to the next, so that an iteration that is at it continues.
void JsonNode::Put(JsonNode* child, int32_t longest_walk) {
  const Place old = FindKey(child->key, longest_walk);
  if (old.child == nullptr) {
    last_child = old.previous;  // A script that links nodes by hand may not have kept it.
    return Append(child);
  }
  if (HasIndex()) child->ListIn(index());
  child->next_sibling = old.child->next_sibling;
  LinkAfter(old.previous, child);
  if (last_child == old.child) last_child = child;
  HasIndex() ? index()->children->Set(old.position, child) : old.child->WillSetNextSibling();
  old.child->has_parent = false;
  old.child->ListIn(nullptr);
}

FaultPtr NestedTooDeeply() {
  return Fail("The JSON value is nested over {} deep, or contains itself.", kMaxJsonDepth);
}

}  // namespace fw::stdlib
