#include "stdlib/typed/builder.h"

#include <span>

#include "runtime/object/aggregate.h"
#include "runtime/object/keys.h"
#include "stdlib/Err/result.h"

namespace fw::stdlib::typed {
namespace {

using std::string_view;
using enum TypeKind;

// Of the record, the array or the case that `target` is to hold.
std::byte* Contents(Target target) {
  if (target.shape->is_inline) return target.place;
  std::byte* contents = NewZeroed(target.shape->type);
  target.PutReference(contents);
  return contents;
}

}  // namespace

Builder::Builder(AnyList* results) : ignored_{nullptr, &IgnoredShape()} {
  Open(Role::kList, &ShapeOf(TypeOfCell(results)), results);
}

bool Builder::Parsed(string_view text) {
  const Target target = Next();
  return StoreParsed(target, text) || Refuse(ParsedMismatch(*target.shape, text));
}

// Any that are too many are counted, for the message.
Target Builder::NextInArray() {
  const Shape* element = open_->shape->element;
  const size_t index = open_->count++;
  if (index >= open_->shape->type->length) return ignored_;
  return {open_->address + index * element->size, element};
}

[[gnu::always_inline]] inline bool Builder::Open(Role role, const Shape* shape, void* address) {
  open_ = &containers_.emplace_back();
  open_->role = role;
  open_->shape = shape;
  open_->address = static_cast<std::byte*>(address);
  keyed_ = ignored_;
  return true;
}

[[gnu::always_inline]] inline bool Builder::Close() {
  containers_.pop_back();
  --open_;
  keyed_ = ignored_;
  return true;
}

bool Builder::OpenList() {
  const Target target = Next();
  const Shape* shape = target.shape->Is(kDyn) ? target.shape->as_list : target.shape;
  if (shape->Is(kList)) {
    AnyList* list = AnyList::New(shape->type);
    return target.PutReference(list) && Open(Role::kList, shape, list);
  }
  if (shape->Is(kArray)) return Open(Role::kArray, shape, Contents(target));
  return shape->Is(kNothing) ? Open(Role::kIgnored, shape, nullptr) : RefuseValue(*shape, "a list");
}

bool Builder::CloseList() {
  if (open_->role != Role::kArray || open_->count == open_->shape->type->length) return Close();
  return RefuseContainer(Mismatch(*open_->shape, fmt::format("one of {}", open_->count)));
}

bool Builder::OpenObject() {
  const Target target = Next();
  const Shape* shape = target.shape->Is(kDyn) ? target.shape->as_map : target.shape;
  switch (shape->kind) {
    case kRecord: return OpenRecord(target);
    case kVariant:
      return shape->cases.empty() ? OpenRecord(target) : Open(Role::kVariant, shape, target.place);
    case kMap: {
      AnyMap* map = AnyMap::New(shape->type);
      return target.PutReference(map) && Open(Role::kMap, shape, map);
    }
    case kNothing: return Open(Role::kIgnored, shape, nullptr);
    default: return RefuseValue(*shape, "an object");
  }
}

bool Builder::OpenRecord(Target target) {
  const std::vector<Member>& members = target.shape->members;
  gc::Cell* constant = target.shape->type->constant;
  if (constant != nullptr) target.PutReference(constant);
  Open(Role::kRecord, target.shape, constant != nullptr ? nullptr : Contents(target));
  open_->next = members.data();
  open_->end = members.data() + members.size();
  open_->first_mark = marks_.size();
  for (size_t i = 0; i < members.size(); i += kMarksInWord) marks_.push_back(0);
  return true;
}

bool Builder::CloseObject() {
  if (open_->role == Role::kRecord) {
    if (open_->count < open_->shape->members.size() && !FillAbsentFields()) return false;
    while (marks_.size() > open_->first_mark) marks_.pop_back();
  } else if (open_->role == Role::kVariant && open_->count == 0) {
    return RefuseContainer(Mismatch(*open_->shape, "an empty object"));
  }
  return Close();
}

bool Builder::FillAbsentFields() {
  for (size_t index = 0; const Member& member : open_->shape->members) {
    const uint64_t marks = marks_[open_->first_mark + index / kMarksInWord];
    if ((marks >> index++ % kMarksInWord & 1) != 0) continue;
    if (member.is_required()) {
      open_->next = &member + 1;
      return RefuseValue(*member.shape, "nothing");
    }
    StoreAbsent(open_->address, member);
  }
  return true;
}

bool Builder::OtherKey(string_view name) {
  if (open_->role == Role::kMap) return MapKey(name);
  if (open_->role == Role::kVariant) return CaseKey(name);
  if (const Member* member = open_->shape->FindMember(name))
    Enter(*member);
  else
    keyed_ = ignored_;
  return true;
}

bool Builder::MapKey(string_view name) {
  const Shape& shape = *open_->shape;
  Slot key = 0;
  if (!StoreParsed({reinterpret_cast<std::byte*>(&key), shape.key}, name))
    return RefuseContainer("as a key, " + ParsedMismatch(*shape.key, name));
  const Type* type = shape.type->key;
  key = IsEncodedKey(type) ? EncodeKey(type, std::bit_cast<std::byte*>(key))->word()
                           : ToDyn(type, &key).bits;
  auto* map = reinterpret_cast<AnyMap*>(open_->address);
  Slot* value =
      HasTextKeys(shape.type) ? map->Insert<Kind::kStr>(key) : map->Insert<Kind::kI64>(key);
  open_->entry = reinterpret_cast<const AnyMap::Entry*>(value) - 1;
  keyed_ = {reinterpret_cast<std::byte*>(value), shape.element};
  return true;
}

bool Builder::CaseKey(string_view name) {
  if (open_->count > 0)
    return RefuseContainer("expected one case, found a second key, " + Excerpt(name));
  const Shape* chosen = open_->shape->FindCase(name);
  if (chosen == nullptr)
    return RefuseContainer(Mismatch(*open_->shape, "the key " + Excerpt(name)));
  open_->count = chosen->type->length + 1;  // Which also tells Path the case.
  keyed_ = {open_->address, chosen};
  return true;
}

std::string Builder::Path() const {
  std::string path;
  for (const Container& each : std::span(containers_.data(), containers_.size()).subspan(1)) {
    switch (each.role) {
      case Role::kList:
        path += fmt::format("[{}]", reinterpret_cast<const AnyList*>(each.address)->length - 1);
        break;
      case Role::kArray: path += fmt::format("[{}]", each.count - 1); break;
      case Role::kRecord: path += PathStep(each.next[-1].name); break;
      case Role::kMap: {
        const Str key = TextOfKey(*each.shape, each.entry->key);
        path += PathStep(key.view());
        break;
      }
      case Role::kVariant: path += PathStep(each.shape->cases[each.count - 1]->name); break;
      case Role::kIgnored: break;
    }
  }
  return path.substr(path.starts_with('.') ? 1 : 0);
}

std::string Builder::Problem() const {
  const std::string path = Path();
  return path.empty() ? reason_ : path + ": " + reason_;
}

bool Builder::Refuse(std::string reason) {
  reason_ = std::move(reason);
  return false;
}

// The fault is the open container's own, so the path ends at it.
bool Builder::RefuseContainer(std::string reason) {
  Close();
  return Refuse(std::move(reason));
}

bool Builder::RefuseValue(const Shape& shape, string_view found) {
  return Refuse(Mismatch(shape, found));
}

bool Builder::RefuseNumber(const Shape& shape, string_view digits) {
  return Refuse(NumberMismatch(shape, digits));
}

bool Builder::RefuseText(const Shape& shape, string_view text) {
  return Refuse(TextMismatch(shape, text));
}

}  // namespace fw::stdlib::typed
