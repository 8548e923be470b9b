// A `dyn`: a tag, and a payload that holds a whole int64. Zeroes are the int 0.

#pragma once

#include <bit>
#include <cstdint>

#include "gc/layout.h"
#include "runtime/base/utf8.h"
#include "runtime/object/str.h"
#include "runtime/object/type.h"

namespace fw {

// Ordered so that one comparison tells the common cases apart.
enum class Tag : uint64_t {
  kInt,  // Integers, bools and chars are extended to 64 bits.
  kInt8,
  kInt64,
  kBool,
  kDeci,  // Both decimals are held as doubles.
  kDeci32,
  kChar,
  kNull,
  kStr = gc::kFirstReferenceTag,
  kObject,  // An instance, list, map or variant, never null.
  kFunction,
  // A record has no header of its own if it lies in an array, so its tag is the address of its
  // Type.
};

inline Tag TagOf(const Type* type) {
  switch (type->kind) {
    case TypeKind::kInt8: return Tag::kInt8;
    case TypeKind::kInt: return Tag::kInt;
    case TypeKind::kInt64: return Tag::kInt64;
    case TypeKind::kDeci32: return Tag::kDeci32;
    case TypeKind::kDeci: return Tag::kDeci;
    case TypeKind::kBool: return Tag::kBool;
    case TypeKind::kChar: return Tag::kChar;
    case TypeKind::kStr: return Tag::kStr;
    case TypeKind::kNull: return Tag::kNull;
    case TypeKind::kFunction: return Tag::kFunction;
    case TypeKind::kRecord: return std::bit_cast<Tag>(type);
    case TypeKind::kOptional: return TagOf(type->element);
    case TypeKind::kClass:
    case TypeKind::kVariant:
    case TypeKind::kList:
    case TypeKind::kMap:
    // No dyn holds these.
    case TypeKind::kDyn:
    case TypeKind::kNothing:
    case TypeKind::kError:
    case TypeKind::kArray: return Tag::kObject;
  }
}

struct Dyn {
  Tag tag = Tag::kInt;
  uint64_t bits = 0;

  static constexpr Dyn Null() { return {Tag::kNull, 0}; }
  static constexpr Dyn Of(bool value) { return {Tag::kBool, value ? 1U : 0U}; }
  static constexpr Dyn Of(int32_t value) { return {Tag::kInt, static_cast<uint64_t>(value)}; }
  static constexpr Dyn Of(int64_t value) { return {Tag::kInt64, static_cast<uint64_t>(value)}; }
  static constexpr Dyn Of(double value) { return {Tag::kDeci, std::bit_cast<uint64_t>(value)}; }
  static Dyn Of(Str value) { return {Tag::kStr, value.word()}; }

  [[nodiscard]] bool IsInteger() const { return tag <= Tag::kInt64; }
  [[nodiscard]] bool IsDecimal() const { return tag == Tag::kDeci || tag == Tag::kDeci32; }
  [[nodiscard]] bool IsRecord() const { return tag > Tag::kFunction; }
  [[nodiscard]] bool IsNumber() const { return IsInteger() || IsDecimal(); }

  [[nodiscard]] int64_t integer() const { return static_cast<int64_t>(bits); }
  // The same, but a char that is a raw byte gives that byte.
  [[nodiscard]] int64_t number() const {
    return tag == Tag::kChar ? utf8::NumberOf(bits) : integer();
  }
  [[nodiscard]] double decimal() const { return std::bit_cast<double>(bits); }
  [[nodiscard]] Str str() const { return std::bit_cast<Str>(bits); }
  [[nodiscard]] gc::Cell* cell() const { return std::bit_cast<gc::Cell*>(bits); }

  [[nodiscard]] bool IsTrue() const { return IsDecimal() ? decimal() != 0 : bits != 0; }
  void Share() const {
    if (tag == Tag::kStr) str().Share();
  }
};

// The value of `type` that is in a slot, field or element.
Dyn ToDyn(const Type* type, const void* value);

inline Dyn ToDyn(Kind kind, Tag tag, const void* value) {
  switch (kind) {
    case Kind::kI8: return {tag, static_cast<uint64_t>(Read<int8_t>(value))};
    case Kind::kI32: return {tag, static_cast<uint64_t>(Read<int32_t>(value))};
    case Kind::kF32: return {tag, std::bit_cast<uint64_t>(double{Read<float>(value)})};
    case Kind::kRef: return Read<Slot>(value) == 0 ? Dyn::Null() : Dyn{tag, Read<Slot>(value)};
    case Kind::kDyn: return Read<Dyn>(value);
    default: return {tag, Read<Slot>(value)};
  }
}

// The type of what `value` holds.
const Type* TypeOfDyn(Dyn value);

}  // namespace fw
