// FlowWing's types, as the checker compares them and as the runtime lays them out.
//
// Invariant: zeroed memory is a valid default, except where FieldNeedsDefault says otherwise.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "gc/layout.h"
#include "runtime/base/source.h"
#include "runtime/object/slot.h"

namespace fw {

struct Closure;
struct Function;
struct Type;

// Whatever must treat every kind is a switch with no `default`, so a new kind does not compile
// until each has handled it. The order means nothing.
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
  kVariant,   // Also each of its cases, whose `parent` it is.
  kOptional,  // Held as a reference if its `element` is, and otherwise as a dyn.
};

void operator<(TypeKind, TypeKind) = delete;
void operator<=(TypeKind, TypeKind) = delete;
void operator>(TypeKind, TypeKind) = delete;
void operator>=(TypeKind, TypeKind) = delete;

// The classes of type that the language's rules speak of.
enum TypeTraits : uint8_t {
  kIsInteger = 1 << 0,
  kIsDecimal = 1 << 1,
  kIsScalar = 1 << 2,      // A number, a bool or a char.
  kIsPrimitive = 1 << 3,   // A scalar or a str.
  kIsCollection = 1 << 4,  // Never null, and compared by content.
  kIsNullable = 1 << 5,
  kIsInline = 1 << 6,  // It lies inside an array, and is not referred to from there.
  kFitsInDyn = 1 << 7,
};

struct TypeFacts {
  Kind held_as;
  unsigned traits;
};

constexpr TypeFacts FactsOf(TypeKind kind) {
  using enum TypeKind;
  constexpr unsigned kScalar = kIsScalar | kIsPrimitive | kFitsInDyn;
  switch (kind) {
    case kInt8: return {Kind::kI8, kScalar | kIsInteger};
    case kInt: return {Kind::kI32, kScalar | kIsInteger};
    case kInt64: return {Kind::kI64, kScalar | kIsInteger};
    case kDeci32: return {Kind::kF32, kScalar | kIsDecimal};
    case kDeci: return {Kind::kF64, kScalar | kIsDecimal};
    case kBool: return {Kind::kI8, kScalar};
    case kChar: return {Kind::kI32, kScalar};
    case kStr: return {Kind::kStr, kIsPrimitive | kFitsInDyn};
    case kDyn: return {Kind::kDyn, kFitsInDyn};
    case kError: return {Kind::kRef, kFitsInDyn};
    case kNull:
    case kClass:
    case kFunction: return {Kind::kRef, kIsNullable | kFitsInDyn};
    case kNothing: return {Kind::kRef, 0};
    case kArray: return {Kind::kRef, kIsInline};
    case kRecord: return {Kind::kRef, kIsInline | kIsNullable | kFitsInDyn};
    case kList:
    case kMap: return {Kind::kRef, kIsCollection | kFitsInDyn};
    case kVariant: return {Kind::kRef, kFitsInDyn};
    case kOptional: return {Kind::kDyn, kIsNullable | kFitsInDyn};
  }
}

// For a switch: the kinds that have no parts.
// clang-format off
#define FW_SIMPLE_KINDS                                                                            \
  TypeKind::kInt8: case TypeKind::kInt: case TypeKind::kInt64: case TypeKind::kDeci32:             \
  case TypeKind::kDeci: case TypeKind::kBool: case TypeKind::kChar: case TypeKind::kStr:           \
  case TypeKind::kDyn: case TypeKind::kNull: case TypeKind::kNothing: case TypeKind::kError
// clang-format on

// The `role` of a gc::Layout, by which a cell can be copied to another process with no type at
// hand.
enum CellRole : uint8_t {
  kPlainCell,
  kTextCell,     // Appending changes it, but not the strings that it already holds.
  kEntriesCell,  // Of a map.
  kClosureCell,  // Its layout starts a ClosureShape.
  kTypedCell,    // An instance or a map: its layout starts a Type.
};

// What the instances of a native class hold that is of no use in another process.
struct NativeState {
  size_t bytes = 0;  // They follow the header. Without them, the instance is blank.
  // Null unless a text can stand for them.
  std::string (*save)(const gc::Cell* instance) = nullptr;
  void (*restore)(gc::Cell* instance, std::string_view saved) = nullptr;
  size_t cache_offset = 0;  // Of a word that reading the instance may change, or 0.
};

// A constant, in a form that needs no heap.
struct Initial {
  const Type* type;
  Slot bits = 0;
  std::string_view text;
  std::span<const Initial> parts;       // Of a list, a record or a case.
  const struct Field* field = nullptr;  // Which part of a record or a case it is.
  bool is_default = false;              // Of its type.
};

// What the declaration of a record's field, or of a variant's case, says besides its type.
struct Declared {
  const Source* source;
  Span name;
  std::string_view outer_name;       // For files and messages. Empty if it is the field's own.
  const Initial* initial = nullptr;  // The field's default. Null if none is written.
};

struct Field {
  std::string_view name;
  const Type* type = nullptr;
  size_t offset = 0;     // From the address that a value of the record or class holds.
  int32_t position = 0;  // Among the fields as they were declared.
  const Declared* declared = nullptr;

  [[nodiscard]] const Initial* initial() const {
    return declared != nullptr ? declared->initial : nullptr;
  }
};

struct Parameter {
  const Type* type = nullptr;
  bool is_inout = false;
};

// A record or an array is the address of its contents, which may lie inside another array or
// record. An instance, list or map is the address of its cell, whose header is its Type. A
// variant's header is the Type of its case.
struct Type {
  gc::Layout layout;             // Of a record, instance, list, map or case.
  Function** methods = nullptr;  // Of a class, by method number.
  uint32_t method_count = 0;
  TypeKind kind = TypeKind::kError;
  bool needs_defaults = false;    // Some field of it does not start as zeroes.
  bool is_result = false;         // It is Err::Result, or a subclass of that.
  uint32_t length = 0;            // Of an array. For a case, its position among the `cases`.
  std::string_view name;          // Empty if the type is only a shape.
  const Type* element = nullptr;  // Of an array, list or optional; a map's value.
  const Type* key = nullptr;
  const Type* parent = nullptr;
  std::span<Field> fields;  // A record's, sorted by name; a class's own or a case's, as declared.
  std::span<const Parameter> parameters;
  std::span<const Type* const> results;
  std::span<Type* const> cases;
  const Declared* declared = nullptr;         // Of a case.
  gc::Cell* constant = nullptr;               // The one value of a case that has no fields.
  const NativeState* native_state = nullptr;  // Of a native class, and its subclasses.
  Closure* to_string = nullptr;  // The method that an instance prints by, if it has one.

  [[nodiscard]] constexpr bool Is(TypeKind other) const { return kind == other; }
  [[nodiscard]] constexpr bool Has(unsigned traits) const {
    return (FactsOf(kind).traits & traits) != 0;
  }
  [[nodiscard]] constexpr bool IsInteger() const { return Has(kIsInteger); }
  [[nodiscard]] constexpr bool IsDecimal() const { return Has(kIsDecimal); }
  [[nodiscard]] constexpr bool IsNumber() const { return Has(kIsInteger | kIsDecimal); }
  [[nodiscard]] constexpr bool IsScalar() const { return Has(kIsScalar); }
  [[nodiscard]] constexpr bool IsPrimitive() const { return Has(kIsPrimitive); }
  [[nodiscard]] constexpr bool IsCollection() const { return Has(kIsCollection); }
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

constexpr Kind KindOf(const Type* type) {
  const bool is_reference =
      type->Is(TypeKind::kOptional) && FactsOf(type->element->kind).held_as == Kind::kRef;
  return is_reference ? Kind::kRef : FactsOf(type->kind).held_as;
}

constexpr const Type* WithoutOptional(const Type* type) {
  return type->Is(TypeKind::kOptional) ? type->element : type;
}

// Whether a map holds keys of this type as strings: see keys.h.
constexpr bool IsEncodedKey(const Type* type) { return !type->IsPrimitive(); }
constexpr bool HasTextKeys(const Type* map) { return !map->key->IsScalar(); }

constexpr int SlotCount(const Type* type) { return SlotCount(KindOf(type)); }

// The type in the header of an instance, list, map or variant.
inline const Type* TypeOfCell(const gc::Cell* cell) {
  return reinterpret_cast<const Type*>(cell->layout);
}

// Types with no name are interned. Records are the same if their fields are, whatever their names.
bool SameType(const Type* a, const Type* b);
bool IsSubclass(const Type* type, const Type* ancestor);
const Field* FindRecordField(const Type* record, std::string_view name);

// What is left of an array type after all its dimensions.
const Type* InnermostElement(const Type* type);

// Arrays lie inside what holds them; records do so only in arrays.
constexpr bool IsInlineElement(const Type* type) { return type->Has(kIsInline); }

// These saturate above kMaxValueBytes, rather than wrap.
size_t ElementSize(const Type* type);
size_t FieldSize(const Type* type);
inline constexpr size_t kMaxValueBytes = (size_t{1} << 31) - 1;

// Whether a field of this type cannot be left as zeroes: a list, a map and a variant are never
// null, and the zeroes of a dyn are not null.
bool FieldNeedsDefault(const Type* type);

// Whether `holds` is true of `type`, or of any type that its values are made of. It does not look
// inside instances and functions.
bool AnyPart(const Type* type, bool (*holds)(const Type*));

// Of a cell that holds values of one kind.
inline const gc::Layout* LayoutOf(Kind kind) {
  static constexpr gc::Run kReference[] = {{}};
  static constexpr gc::Run kTagged[] = {{.stride = SizeOf(Kind::kDyn), .tagged = true}};
  static constexpr gc::Layout kBytes;
  static constexpr gc::Layout kReferences{.runs = kReference};
  static constexpr gc::Layout kDyns{.element_size = SizeOf(Kind::kDyn), .runs = kTagged};
  return kind == Kind::kDyn ? &kDyns : IsTraced(kind) ? &kReferences : &kBytes;
}
// Of a cell that holds a record or an array.
const gc::Layout* LayoutOfContents(const Type* type);

// As a script would write it.
std::string Spell(const Type* type);

// The built-in functions that convert to each primitive type.
inline constexpr std::pair<std::string_view, const Type*> kConversions[] = {
    {"String", &kStrType},       {"Bool", &kBoolType},   {"Char", &kCharType},
    {"Int8", &kInt8Type},        {"Int32", &kIntType},   {"Int64", &kInt64Type},
    {"Decimal32", &kDeci32Type}, {"Decimal", &kDeciType}};
std::string_view ConversionTo(const Type* type);

}  // namespace fw
