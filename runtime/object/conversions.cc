#include "runtime/object/conversions.h"

#include <cmath>
#include <utility>

#include "runtime/base/utf8.h"
#include "runtime/object/dyn_operators.h"
#include "runtime/object/number_text.h"
#include "runtime/object/print.h"

namespace fw {
namespace {

template <class T>
Result<> CastToNumber(Dyn value, const char* name, Slot* slots) {
  if (value.tag >= Tag::kStr || (std::is_floating_point_v<T> && value.tag == Tag::kBool)) {
    return Fail("Cannot cast Dynamic value to {}.", name);
  }
  Write(slots, NumberIn<T>(value));
  return {};
}

Result<> CastToChar(Dyn value, Slot* slots) {
  if (value.tag > Tag::kInt8 && value.tag != Tag::kChar && value.tag != Tag::kNull) {
    return Fail("Cannot cast Dynamic value to Char.");
  }
  Result<char32_t> character = value.tag == Tag::kChar   ? Result<char32_t>(value.bits)
                               : value.tag == Tag::kInt8 ? utf8::CharOfByte(value.bits)
                                                         : CharOfCodePoint(value.integer());
  if (!character.ok()) return character.TakeFault();
  Write(slots, *character);
  return {};
}

// A result is never false, so testing one would hide its failure.
Result<> CastToBool(Dyn value, Slot* slots) {
  if (value.tag == Tag::kObject && TypeOfDyn(value)->is_result) {
    return Fail("An Err::Result is not a condition.\nDeclare it with ':=', and test its isOk().");
  }
  Write(slots, value.IsTrue());
  return {};
}

Result<> CastToReference(Dyn value, const Type* type, Slot* slots) {
  if (value.tag == Tag::kNull ? !type->Has(kIsNullable) : !IsOfType(value, type)) {
    return Fail("Cannot cast Dynamic value to {}.\nIt holds: {}", Spell(type),
                Spell(TypeOfDyn(value)));
  }
  *slots = value.bits;
  return {};
}

Result<> CastToOptional(Dyn value, const Type* type, Slot* slots) {
  if (KindOf(type) == Kind::kRef) return CastToReference(value, type, slots);
  if (value.tag != Tag::kNull) {
    if (Result<> held = FromDyn(value, type->element, slots); !held.ok()) return held;
    value = ToDyn(type->element, slots);
  }
  Write(slots, value);
  return {};
}

// A deci32 is as good as a deci if it has the same digits, as 0.1f has those of 0.1.
bool IsSameNumber(Dyn original, Dyn converted) {
  if (CompareNumbers(original, converted) == 0) return true;
  if (!original.IsDecimal() || !converted.IsDecimal()) return false;
  const NumberText digits(static_cast<float>(converted.decimal()));
  return std::isnan(original.decimal()) || ParseDeci(digits.view()) == original.decimal();
}

[[gnu::cold]] FaultPtr LosesDigits(Dyn value, const Type* type) {
  const Str shown = ToStr(value);
  const bool stays_integer = type->IsInteger() && !value.IsDecimal();
  return Fail("{}\n{} does not fit in type {}.\nUse {} to keep it, or write {}(...) to {}.",
              stays_integer ? "Integer Overflow." : "Cannot convert a number without loss.",
              shown.view(), Spell(type), value.IsDecimal() ? "deci" : "int64", ConversionTo(type),
              stays_integer       ? "keep only its low bits"
              : type->IsInteger() ? "truncate it"
                                  : "round it");
}

template <class T, class Parsed>
Result<> StoreParsed(std::optional<Parsed> parsed, std::string_view text, const char* name,
                     Slot* slots) {
  if constexpr (std::is_integral_v<T>) {
    if (parsed && !std::in_range<T>(*parsed)) parsed.reset();
  }
  if (!parsed) return Fail("Invalid input for {} conversion.\nValue: \"{}\"", name, text);
  Write(slots, static_cast<T>(*parsed));
  return {};
}

Result<> CharFromText(std::string_view text, Slot* slots) {
  if (text.empty()) return Fail("Cannot convert empty string to Char.");
  const utf8::Decoded first = utf8::Decode(text);
  if (first.size != text.size()) {
    return Fail("String contains more than one character.\nCannot convert \"{}\" to a single Char.",
                text);
  }
  Write(slots, first.valid ? first.code : utf8::CharOfByte(text[0]));
  return {};
}

}  // namespace

Result<> FromDyn(Dyn value, const Type* type, Slot* slots) {
  if (value.tag == Tag::kNull && type->IsPrimitive() && !type->Is(TypeKind::kBool)) {
    return Fail("Cannot convert null to {}.\nCompare the value with null first, or write {}(...).",
                Spell(type), ConversionTo(type));
  }
  Result<> cast = CastDyn(value, type, slots);
  if (!cast.ok() || !type->IsNumber() || IsSameNumber(value, ToDyn(type, slots))) return cast;
  return LosesDigits(value, type);
}

bool IsOfType(Dyn value, const Type* type) {
  if (value.tag == Tag::kNull) return type->Is(TypeKind::kOptional) || type->Is(TypeKind::kDyn);
  type = WithoutOptional(type);
  if (type->IsInteger() && value.IsInteger()) {
    return type->Is(TypeKind::kInt8)  ? std::in_range<int8_t>(value.integer())
           : type->Is(TypeKind::kInt) ? std::in_range<int32_t>(value.integer())
                                      : true;
  }
  const Type* held = TypeOfDyn(value);
  return type->Is(TypeKind::kDyn) || IsSubclass(held, type) || SameType(held, type) ||
         (type->Is(TypeKind::kDeci) && value.IsDecimal());
}

Result<> RequireType(Dyn value, const Type* type) {
  if (IsOfType(value, type) || (value.IsNumber() && WithoutOptional(type)->IsNumber())) return {};
  return Fail("Cannot convert {} to {}.\nTest the value with 'is' first.", Spell(TypeOfDyn(value)),
              Spell(type));
}

Result<> CastDyn(Dyn value, const Type* type, Slot* slots) {
  switch (type->kind) {
    case TypeKind::kInt8: return CastToNumber<int8_t>(value, "Int8", slots);
    case TypeKind::kInt: return CastToNumber<int32_t>(value, "Int32", slots);
    case TypeKind::kInt64: return CastToNumber<int64_t>(value, "Int64", slots);
    case TypeKind::kDeci32: return CastToNumber<float>(value, "Float", slots);
    case TypeKind::kDeci: return CastToNumber<double>(value, "Decimal", slots);
    case TypeKind::kChar: return CastToChar(value, slots);
    case TypeKind::kBool: return CastToBool(value, slots);
    case TypeKind::kStr: Write(slots, ToStr(value)); return {};
    case TypeKind::kDyn: Write(slots, value); return {};
    case TypeKind::kOptional: return CastToOptional(value, type, slots);
    case TypeKind::kVariant:
    case TypeKind::kNull:
    case TypeKind::kNothing:
    case TypeKind::kError:
    case TypeKind::kArray:
    case TypeKind::kRecord:
    case TypeKind::kClass:
    case TypeKind::kFunction:
    case TypeKind::kList:
    case TypeKind::kMap: return CastToReference(value, type, slots);
  }
}

Result<> FromText(std::string_view text, const Type* type, Slot* slots) {
  switch (type->kind) {
    case TypeKind::kInt8: return StoreParsed<int8_t>(ParseInteger(text), text, "Int", slots);
    case TypeKind::kInt: return StoreParsed<int32_t>(ParseInteger(text), text, "Int", slots);
    case TypeKind::kInt64: return StoreParsed<int64_t>(ParseInteger(text), text, "Long", slots);
    case TypeKind::kDeci32:
      return StoreParsed<float>(ParseDeci32(text), text, "Decimal32(Float)", slots);
    case TypeKind::kDeci:
      return StoreParsed<double>(ParseDeci(text), text, "Decimal(Double)", slots);
    default: return CharFromText(text, slots);
  }
}

Result<char32_t> CharOfCodePoint(int64_t code) {
  if (std::in_range<int32_t>(code) && utf8::IsScalar(code)) return static_cast<char32_t>(code);
  return Fail("No character has the code point {}.\nFor a byte, write Char(Int8(...)).", code);
}

}  // namespace fw
