// The values in a Template's holes, for the modules that write them into text of another language.

#pragma once

#include "runtime/object/list.h"
#include "runtime/object/print.h"

namespace fw::stdlib::typed {

// As `$"{value}"`, so it may run scripts.
inline Result<Str> TextOfHole(Dyn value) {
  return Interpolated(&kDynType, reinterpret_cast<const Slot*>(&value));
}

// Null unless `value` is a list.
inline const AnyList* AsList(Dyn value) {
  const bool is_list = value.tag == Tag::kObject && TypeOfDyn(value)->Is(TypeKind::kList);
  return is_list ? static_cast<const AnyList*>(value.cell()) : nullptr;
}

inline Dyn ItemOf(const AnyList* list, size_t index) {
  const std::byte* place = list->elements + index * SizeOf(list->element_kind());
  const Type* type = list->element_type();
  if (!type->Is(TypeKind::kArray)) return ToDyn(type, place);
  std::string shown;  // No dyn holds a fixed array.
  AppendQuoted(shown, type, reinterpret_cast<const Slot*>(place));
  return Dyn::Of(Str::From(shown));
}

}  // namespace fw::stdlib::typed
