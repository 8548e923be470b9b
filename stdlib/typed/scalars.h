// Single values from outside: storing one where it fits, and saying why it does not.
//
// Invariant: a Store that gives false has stored nothing. None changes a value to make it fit,
// except that a decimal is rounded to the nearest that its type has.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/object/list.h"
#include "stdlib/typed/shape.h"

namespace fw::stdlib::typed {

// A field, an element or a map's value, and what it holds.
struct Target {
  template <class T>
  [[gnu::always_inline]] bool Put(T value, Dyn boxed) const {
    shape->is_boxed ? StoreValue(reinterpret_cast<Dyn*>(place), boxed)
                    : StoreValue(reinterpret_cast<T*>(place), value);
    return true;
  }
  // A list, a map, a case, or the contents of a record or an array.
  bool PutReference(void* address) const {
    return Put(address, {Tag::kObject, std::bit_cast<uint64_t>(address)});
  }

  std::byte* place;
  const Shape* shape;
};

// A new last element. `list` holds values of `element`.
inline Target Append(AnyList* list, const Shape* element) {
  if (list->length == list->capacity) list->Grow();
  return {list->elements + list->length++ * element->size, element};
}

bool StoreNull(Target target);
bool StoreDecimal(Target target, double value);
// `digits` are a number as JSON writes one. Taking them as text rounds only once.
bool StoreDigits(Target target, std::string_view digits);
// A char, or the name of a case.
bool StoreWord(Target target, std::string_view text);
// For formats in which all is text: reads `text` as whatever the target holds.
bool StoreParsed(Target target, std::string_view text);
// Of a field that the data leaves out, and that is not required.
void StoreAbsent(std::byte* record, const Member& member);

inline bool StoreBool(Target target, bool value) {
  if (target.shape->Is(TypeKind::kBool) || target.shape->Is(TypeKind::kDyn))
    return target.Put(value, Dyn::Of(value));
  return target.shape->Is(TypeKind::kNothing);
}

inline bool StoreInteger(Target target, int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  switch (target.shape->kind) {
    case TypeKind::kInt8:
      return std::in_range<int8_t>(value) &&
             target.Put(static_cast<int8_t>(value), {Tag::kInt8, bits});
    case TypeKind::kInt:
      return std::in_range<int32_t>(value) &&
             target.Put(static_cast<int32_t>(value), {Tag::kInt, bits});
    case TypeKind::kInt64:
    case TypeKind::kDyn: return target.Put(value, Dyn::Of(value));
    default: return StoreDecimal(target, static_cast<double>(value));
  }
}

[[gnu::always_inline]] inline bool StoreText(Target target, std::string_view text) {
  if (!target.shape->Is(TypeKind::kStr) && !target.shape->Is(TypeKind::kDyn))
    return StoreWord(target, text);
  const Str value = Str::From(text);
  return target.Put(value, Dyn::Of(value));
}

// Each is like "expected a number, found a string".
[[gnu::cold]] std::string Mismatch(const Shape& shape, std::string_view found);
[[gnu::cold]] std::string NumberMismatch(const Shape& shape, std::string_view digits);
[[gnu::cold]] std::string TextMismatch(const Shape& shape, std::string_view text);
[[gnu::cold]] std::string ParsedMismatch(const Shape& shape, std::string_view text);

// A single value as StoreParsed reads it. A case is its name.
Str TextOf(Dyn value);
// The same, for the key of an entry of `map`.
Str TextOfKey(const Shape& map, Slot key);

// A step of a path such as `users[2].name`: ".name", or `["first name"]`.
[[gnu::cold]] std::string PathStep(std::string_view name);

}  // namespace fw::stdlib::typed
