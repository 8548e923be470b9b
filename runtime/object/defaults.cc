#include "runtime/object/defaults.h"

#include <cstring>

#include "runtime/object/aggregate.h"
#include "runtime/object/dyn.h"
#include "runtime/object/list.h"
#include "runtime/object/map.h"

namespace fw {
namespace {

// The variants whose defaults are being made. One that holds its own type refers to itself.
struct Enclosing {
  gc::Cell* cell;
  const Enclosing* outer;
};

void SetDefaults(std::byte* contents, const Type* type, const Enclosing* enclosing);
void StoreConstant(std::byte* place, const Type* type, const Initial& constant,
                   const Enclosing* enclosing);

gc::Cell* FirstCase(const Type* variant, const Enclosing* enclosing) {
  const Type* first = variant->cases[0];
  if (first->constant != nullptr) return first->constant;
  for (const Enclosing* each = enclosing; each != nullptr; each = each->outer) {
    if (TypeOfCell(each->cell) == first) return each->cell;
  }
  std::byte* contents = NewZeroed(first);
  const Enclosing made{reinterpret_cast<gc::Cell*>(contents), enclosing};
  SetDefaults(contents, first, &made);
  return made.cell;
}

void SetDefault(std::byte* place, const Type* type, const Enclosing* enclosing) {
  auto* slot = reinterpret_cast<gc::Cell**>(place);
  if (type->Is(TypeKind::kList)) gc::Store(slot, AnyList::New(type));
  if (type->Is(TypeKind::kMap)) gc::Store(slot, AnyMap::New(type));
  if (type->Is(TypeKind::kVariant)) gc::Store(slot, FirstCase(type, enclosing));
  if (type->Is(TypeKind::kArray)) SetDefaults(place, type, enclosing);
  if (type->Is(TypeKind::kOptional) && KindOf(type) == Kind::kDyn)
    StoreValue(reinterpret_cast<Dyn*>(place), Dyn::Null());
}

void SetDefaults(std::byte* contents, const Type* type, const Enclosing* enclosing) {
  if (!type->Is(TypeKind::kArray)) {
    for (const Field& field : type->needs_defaults ? type->fields : std::span<Field>()) {
      std::byte* place = contents + field.offset;
      field.initial() != nullptr ? StoreConstant(place, field.type, *field.initial(), enclosing)
                                 : SetDefault(place, field.type, enclosing);
    }
    return;
  }
  for (size_t i = 0; i < (FieldNeedsDefault(type) ? type->length : 0); ++i) {
    std::byte* element = contents + i * ElementSize(type->element);
    type->element->Is(TypeKind::kRecord) ? SetDefaults(element, type->element, enclosing)
                                         : SetDefault(element, type->element, enclosing);
  }
}

void StoreConstant(std::byte* place, const Type* type, const Initial& constant,
                   const Enclosing* enclosing) {
  if (constant.is_default) return SetDefault(place, type, enclosing);
  Slot slots[2] = {constant.bits};
  if (constant.type->Is(TypeKind::kStr)) Write(slots, Str::From(constant.text));
  if (constant.type->Is(TypeKind::kList)) {
    AnyList* list = AnyList::New(constant.type, std::ssize(constant.parts));
    for (const Initial& element : constant.parts) {
      StoreConstant(list->elements + list->length * SizeOf(list->element_kind()),
                    list->element_type(), element, enclosing);
      ++list->length;
    }
    Write(slots, list);
  } else if (constant.type->Is(TypeKind::kRecord) || !constant.parts.empty()) {
    std::byte* contents = NewZeroed(constant.type);
    for (const Initial& part : constant.parts)
      StoreConstant(contents + part.field->offset, part.field->type, part, enclosing);
    Write(slots, contents);
  }
  const Kind kind = KindOf(type);
  if (kind == Kind::kDyn) Write(slots, ToDyn(constant.type, slots));
  if (IsTraced(kind)) gc::WillWrite(place, SizeOf(kind));
  std::memcpy(place, slots, SizeOf(kind));
}

}  // namespace

void SetDefaults(std::byte* contents, const Type* type) { SetDefaults(contents, type, nullptr); }
void SetDefault(std::byte* place, const Type* type) { SetDefault(place, type, nullptr); }
void SetInitial(std::byte* place, const Field& field) {
  StoreConstant(place, field.type, *field.initial(), nullptr);
}

}  // namespace fw
