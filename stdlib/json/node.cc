#include "stdlib/json/node.h"

#include <algorithm>

namespace fw::stdlib {
namespace {

// An array with fewer items is walked.
constexpr int32_t kManyItems = 16;

void AddToIndex(JsonNode::Parts& parts, JsonNode* child) {
  // First, so that a key is never set in vain.
  if (parts.children->length == parts.children->capacity) parts.children->Grow();
  if (parts.positions != nullptr)
    parts.positions->Set(child->key(), static_cast<int32_t>(parts.children->length));
  parts.children->Push(child);
}

}  // namespace

JsonNode::Parts& JsonNode::MakeFull() {
  if (is_full()) return parts();
  auto* made = NewInstance<Parts>(Context::Current());
  made->text.Initialize(text());
  made->first_child.Initialize(first_child());
  made->last_child.Initialize(LastChild());
  made->number = number();
  made->integer = integer();
  made->kind = kind();
  made->size = count();
  made->bool_value = bool_value();
  made->is_integer = is_integer();
  gc::Store(&value_, std::bit_cast<Word>(made));
  link_ = (link_ - count() * kOneChild) | static_cast<Word>(Form::kFull);
  return *made;
}

JsonNode::Parts& JsonNode::PartsToRelink() {
  json_scripts.change_links = true;
  return MakeFull();
}

void* JsonNode::KeyPlace() {
  json_scripts.change_links = true;
  return &key_;
}

void* JsonNode::NextSiblingPlace() {
  PartsToRelink().next_sibling = next_sibling();
  link_ |= kIsRelinked;
  return &parts().next_sibling;
}

void JsonNode::InitializeFrom(const JsonNode& original) {
  original.text().Share();
  if (!original.is_full()) {
    link_ = original.link_ & (kFormBits | 1 << kIsFlippedBit);
    value_ = original.count() == 0 ? original.value_ : 0;
    return;
  }
  Parts& copy = MakeFull();
  copy.text = original.text();
  copy.number = original.number();
  copy.integer = original.integer();
  copy.kind = original.kind();
  copy.bool_value = original.bool_value();
  copy.is_integer = original.is_integer();
}

void JsonNode::SetKind(Kind kind) {
  if (form() == Form::kNull && kind >= Kind::kNull && kind <= Kind::kBool) {
    link_ += static_cast<Word>(kind);
    return;
  }
  MakeFull().kind = kind;
  parts().indexed_as = Kind::kNull;
}

JsonNode* JsonNode::LastChild() const {
  if (is_full()) return parts().last_child;
  JsonNode* last = first_child();
  for (int32_t left = count(); left > 1 && last->built_next() != nullptr; --left)
    last = last->built_next();
  return last;
}

void JsonNode::NoteLastChild(JsonNode* child) {
  MakeFull();
  if (HasIndex()) AddToIndex(parts(), child);
  parts().last_child = child;
  ++parts().size;
}

int32_t JsonNode::Size() const {
  if (!json_scripts.change_links) return is_full() ? parts().size : count();
  int32_t size = 0;
  SiblingWalk walk;
  for (const JsonNode* child = first_child(); child != nullptr; child = walk.After(child)) ++size;
  return size;
}

bool JsonNode::HasIndex() const {
  return is_full() && parts().indexed_as != Kind::kNull && !json_scripts.change_links;
}

// It is whole or absent, should memory run out.
void JsonNode::MakeIndex(Context& cx) {
  Parts& own = MakeFull();
  List<JsonNode*>* children = NewList<JsonNode*>(cx, own.size);
  Map<Str, int32_t>* positions = own.kind == Kind::kObject ? NewMap<Str, int32_t>(cx) : nullptr;
  for (JsonNode* child = own.first_child; child != nullptr; child = child->next_sibling()) {
    if (positions != nullptr) positions->Set(child->key(), static_cast<int32_t>(children->length));
    children->Push(child);
  }
  own.children = children;
  own.positions = positions;
  own.indexed_as = own.kind;
}

// Goes to the first child that `is_wanted`, or past the last. Gives false if the index is to be
// used instead, and sees that there is one.
template <class IsWanted>
bool JsonNode::Walk(Context& cx, Place& place, int32_t longest, IsWanted is_wanted) {
  if (HasIndex()) return false;
  SiblingWalk walk;
  for (place.child = first_child(); place.child != nullptr && !is_wanted(place);) {
    place = {place.child, walk.After(place.child), place.position + 1};
    if (place.position != longest || json_scripts.change_links) continue;
    MakeIndex(cx);
    return false;
  }
  return true;
}

JsonNode* JsonNode::At(Context& cx, int32_t position) {
  if (kind() != Kind::kArray || position < 0) return nullptr;
  Place found;
  if (Walk(cx, found, kManyItems, [&](const Place& place) { return place.position == position; }))
    return found.child;
  const std::span<JsonNode* const> children = parts().children->items();
  return position < std::ssize(children) ? children[position] : nullptr;
}

JsonNode::Place JsonNode::Find(Context& cx, Str name, int32_t longest_walk) {
  const auto has_name = [&](const Place& place) { return place.child->key() == name; };
  Place found;
  if (Walk(cx, found, longest_walk, has_name)) return found;
  const int32_t* position = parts().positions->Get(name);
  if (position == nullptr) return {.previous = parts().last_child};
  const std::span<JsonNode* const> children = parts().children->items();
  return {*position == 0 ? nullptr : children[*position - 1], children[*position], *position};
}

JsonNode* JsonNode::Get(Context& cx, Str name) {
  return kind() == Kind::kObject ? Find(cx, name, kManyChildren).child : nullptr;
}

void JsonNode::Append(JsonNode* child) {
  if (json_scripts.change_links || count() >= kManyItems) MakeFull();
  AppendAfter(LastChild(), child);
}

// The old child keeps its link to the next, so that a walk which stands on it goes on.
void JsonNode::Put(Context& cx, JsonNode* child, int32_t longest_walk) {
  if (json_scripts.change_links) MakeFull();
  const Place old = Find(cx, child->key(), longest_walk);
  // A script that links nodes by hand may not have kept lastChild.
  if (old.child == nullptr) return AppendAfter(old.previous, child);
  old.child->link_ &= ~kHasParent;
  child->SetNextSibling(old.child->next_sibling());
  Link(old.previous, child);
  if (is_full() && parts().last_child == old.child) parts().last_child = child;
  if (HasIndex()) parts().children->Set(old.position, child);
}

FaultPtr NestedTooDeeply() {
  return Fail("The JSON value is nested over {} deep, or contains itself.", kMaxJsonDepth);
}

}  // namespace fw::stdlib
