// FlowWing's types, as the checker compares them and as the runtime lays them out.
//
// Invariant: zeroed memory is a valid default, except that a list or a map is never null.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "gc/layout.h"
#include "runtime/object/slot.h"

namespace fw {

struct Function;
struct Type;

enum class TypeKind : uint8_t {
  kInt8,
  kInt,
  kInt64,
  kDeci32,
  kDeci,
  kBool,
  kChar,
  kStr,
  kDyn,
  kNull,
  kNothing,
  kError,  // Of an expression already reported. It fits everywhere, so that errors do not spread.
  kArray,
  kRecord,
  kClass,
  kFunction,
  kList,
  kMap,
};

struct Field {
  std::string_view name;
  const Type* type = nullptr;
  size_t offset = 0;     // From the address that a value of the record or class holds.
  int32_t position = 0;  // Among the fields as they were declared.
};

struct Parameter {
  const Type* type = nullptr;
  bool is_inout = false;
};

// A record or an array is the address of its contents, which may lie inside another array or
// record. An instance, list or map is the address of its cell, whose header is its Type.
struct Type {
  gc::Layout layout;             // Of a record, instance, list or map.
  Function** methods = nullptr;  // Of a class, by method number.
  TypeKind kind = TypeKind::kError;
  bool holds_collection = false;  // Of a record: whether its default needs more than zeroes.
  bool is_result = false;         // It is Err::Result, or a subclass of that.
  uint32_t length = 0;            // Of an array.
  std::string_view name;          // Empty if the type is only a shape.
  const Type* element = nullptr;  // Of an array or list; a map's value.
  const Type* key = nullptr;
  const Type* parent = nullptr;
  std::span<Field> fields;  // A record's, sorted by name; a class's own, as declared.
  std::span<const Parameter> parameters;
  std::span<const Type* const> results;

  [[nodiscard]] constexpr bool Is(TypeKind other) const { return kind == other; }
  [[nodiscard]] constexpr bool IsInteger() const { return kind <= TypeKind::kInt64; }
  [[nodiscard]] constexpr bool IsNumber() const { return kind <= TypeKind::kDeci; }
  [[nodiscard]] constexpr bool IsDecimal() const { return IsNumber() && !IsInteger(); }
  [[nodiscard]] constexpr bool IsScalar() const { return kind <= TypeKind::kChar; }
  // Not counting dyn.
  [[nodiscard]] constexpr bool IsPrimitive() const { return kind <= TypeKind::kStr; }
  [[nodiscard]] constexpr bool IsCollection() const { return kind >= TypeKind::kList; }
};

inline constexpr Type kInt8Type{.kind = TypeKind::kInt8, .name = "int8"};
inline constexpr Type kIntType{.kind = TypeKind::kInt, .name = "int"};
inline constexpr Type kInt64Type{.kind = TypeKind::kInt64, .name = "int64"};
inline constexpr Type kDeci32Type{.kind = TypeKind::kDeci32, .name = "deci32"};
inline constexpr Type kDeciType{.kind = TypeKind::kDeci, .name = "deci"};
inline constexpr Type kBoolType{.kind = TypeKind::kBool, .name = "bool"};
inline constexpr Type kCharType{.kind = TypeKind::kChar, .name = "char"};
inline constexpr Type kStrType{.kind = TypeKind::kStr, .name = "str"};
inline constexpr Type kDynType{.kind = TypeKind::kDyn, .name = "dyn"};
inline constexpr Type kNullType{.kind = TypeKind::kNull, .name = "null"};
inline constexpr Type kNothingType{.kind = TypeKind::kNothing, .name = "nthg"};
inline constexpr Type kErrorType{.kind = TypeKind::kError, .name = "?"};
// A C++ object that a standard module's class owns.
inline constexpr Type kHandleType{.kind = TypeKind::kClass, .name = "_Handle"};

constexpr Kind KindOf(const Type* type) {
  switch (type->kind) {
    case TypeKind::kInt8:
    case TypeKind::kBool: return Kind::kI8;
    case TypeKind::kInt:
    case TypeKind::kChar: return Kind::kI32;
    case TypeKind::kInt64: return Kind::kI64;
    case TypeKind::kDeci32: return Kind::kF32;
    case TypeKind::kDeci: return Kind::kF64;
    case TypeKind::kStr: return Kind::kStr;
    case TypeKind::kDyn: return Kind::kDyn;
    default: return Kind::kRef;
  }
}

constexpr int SlotCount(const Type* type) { return SlotCount(KindOf(type)); }

// The type in the header of an instance, list or map.
inline const Type* TypeOfCell(const gc::Cell* cell) {
  return reinterpret_cast<const Type*>(cell->layout);
}

// Records are the same if their fields are, whatever their names.
bool SameType(const Type* a, const Type* b);
bool IsSubclass(const Type* type, const Type* ancestor);
const Field* FindRecordField(const Type* record, std::string_view name);

// What is left of an array type after all its dimensions.
const Type* InnermostElement(const Type* type);

// Arrays lie inside what holds them; records do so only in arrays.
constexpr bool IsInlineElement(const Type* type) {
  return type->Is(TypeKind::kArray) || type->Is(TypeKind::kRecord);
}

// These saturate above kMaxValueBytes, rather than wrap.
size_t ElementSize(const Type* type);
size_t FieldSize(const Type* type);
inline constexpr size_t kMaxValueBytes = (size_t{1} << 31) - 1;

// Whether a field of this type holds a list or a map, and so cannot be left as zeroes.
bool FieldHoldsCollection(const Type* type);
bool ElementHoldsCollection(const Type* type);

// Of a cell that holds values of one kind.
const gc::Layout* LayoutOf(Kind kind);
// Of a cell that holds a record or an array.
const gc::Layout* LayoutOfContents(const Type* type);

// As a script would write it.
std::string Spell(const Type* type);
// The built-in function that converts to a primitive type.
std::string_view ConversionTo(const Type* type);

}  // namespace fw
