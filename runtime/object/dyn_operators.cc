#include "runtime/object/dyn_operators.h"

#include <utility>

#include "runtime/base/utf8.h"
#include "runtime/object/number_text.h"
#include "runtime/object/print.h"

namespace fw {
namespace {

FaultPtr NotANumber() { return Fail("Invalid type for arithmetic (expected number)."); }

// Whether both can take part in arithmetic: a char mixes only with whole numbers.
bool AreNumeric(Dyn a, Dyn b) {
  if (a.tag >= Tag::kStr || b.tag >= Tag::kStr) return false;
  return !(a.IsDecimal() && b.tag == Tag::kChar) && !(b.IsDecimal() && a.tag == Tag::kChar);
}

template <class T>
T NumberIn(Dyn value) {
  return value.IsDecimal() ? ConvertNumber<T>(value.decimal()) : ConvertNumber<T>(value.integer());
}

Result<Dyn> CalculateDecimals(Arithmetic operation, double a, double b) {
  const auto invalid = [](const char* name) {
    return Fail("Invalid operator for floating point numbers. {}", name);
  };
  switch (operation) {
    case Arithmetic::kQuotient:
    case Arithmetic::kRemainder: return Fail("Unknown float operator.");
    case Arithmetic::kAnd: return invalid("bitwise_and");
    case Arithmetic::kOr: return invalid("bitwise_or");
    case Arithmetic::kXor: return invalid("bitwise_xor");
    case Arithmetic::kShiftLeft: return invalid("shift_left");
    case Arithmetic::kShiftRight: return invalid("shift_right");
    default:
      if (operation == Arithmetic::kDivide && b == 0) return DivisionByZero(operation);
      return Dyn::Of(Calculate(operation, a, b));
  }
}

template <class T>
Result<> NumberFromDyn(Dyn value, const char* name, Slot* slots) {
  if (value.tag >= Tag::kStr || (std::is_floating_point_v<T> && value.tag == Tag::kBool)) {
    return Fail("Cannot cast Dynamic value to {}.", name);
  }
  Write(slots, NumberIn<T>(value));
  return {};
}

Result<> ReferenceFromDyn(Dyn value, const Type* type, Slot* slots) {
  const Type* held = TypeOfDyn(value);
  const bool fits = value.tag == Tag::kNull      ? !type->IsCollection()
                    : type->Is(TypeKind::kClass) ? IsSubclass(held, type)
                                                 : SameType(held, type);
  if (!fits)
    return Fail("Cannot cast Dynamic value to {}.\nIt holds: {}", Spell(type), Spell(held));
  *slots = value.bits;
  return {};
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
  Write(slots, first.valid ? first.code : char32_t{static_cast<uint8_t>(text[0])});
  return {};
}

}  // namespace

FaultPtr DivisionByZero(Arithmetic operation) {
  if (operation == Arithmetic::kQuotient) return Fail("Integer Division by zero.");
  if (operation == Arithmetic::kRemainder) return Fail("Modulo by zero.");
  return Fail("Division by zero.");
}

Result<Dyn> Calculate(Arithmetic operation, Dyn a, Dyn b) {
  if (operation == Arithmetic::kAdd && (a.tag == Tag::kStr || b.tag == Tag::kStr)) {
    const Str parts[] = {ToStr(a), ToStr(b)};
    return Dyn::Of(Str::Join(parts));
  }
  if (!AreNumeric(a, b)) return NotANumber();
  if (a.IsDecimal() || b.IsDecimal() || operation == Arithmetic::kDivide) {
    return CalculateDecimals(operation, NumberIn<double>(a), NumberIn<double>(b));
  }
  const bool divides = operation == Arithmetic::kQuotient || operation == Arithmetic::kRemainder;
  if (divides && b.integer() == 0) return DivisionByZero(operation);
  return Dyn::Of(Calculate(operation, a.integer(), b.integer()));
}

std::partial_ordering CompareNumbers(Dyn a, Dyn b) {
  // A long double holds every int64 and every double.
  static_assert(std::numeric_limits<long double>::digits >= 64);
  const auto exact = [](Dyn value) -> long double {
    if (value.IsDecimal()) return value.decimal();
    return value.integer();
  };
  if (!a.IsDecimal() && !b.IsDecimal()) return a.integer() <=> b.integer();
  return exact(a) <=> exact(b);
}

bool Equal(Dyn a, Dyn b) {
  if (a.tag < Tag::kNull && b.tag < Tag::kNull)
    return AreNumeric(a, b) && CompareNumbers(a, b) == 0;
  return a.tag == b.tag && (a.tag == Tag::kStr ? a.str() == b.str() : a.bits == b.bits);
}

Result<bool> Compare(Comparison comparison, Dyn a, Dyn b) {
  if (comparison <= Comparison::kNotEqual && (a.tag >= Tag::kNull || b.tag >= Tag::kNull)) {
    return Equal(a, b) == (comparison == Comparison::kEqual);
  }
  if (a.tag == Tag::kStr && b.tag == Tag::kStr) {
    return Holds(comparison, a.str().Compare(b.str()), 0);
  }
  if (!AreNumeric(a, b)) return NotANumber();
  const std::partial_ordering order = CompareNumbers(a, b);
  if (order == std::partial_ordering::unordered) return comparison == Comparison::kNotEqual;
  return Holds(comparison, order < 0 ? -1 : order > 0 ? 1 : 0, 0);
}

Result<Dyn> Negate(Dyn value) {
  if (value.tag >= Tag::kStr) return NotANumber();
  if (value.IsDecimal()) return Dyn::Of(-value.decimal());
  return Dyn::Of(Calculate<int64_t>(Arithmetic::kSubtract, 0, value.integer()));
}

Result<Dyn> Complement(Dyn value) {
  if (value.tag >= Tag::kStr) return NotANumber();
  if (value.IsDecimal()) return Fail("Bitwise NOT (~) cannot be applied to decimals.");
  return Dyn::Of(~value.integer());
}

Result<Dyn> UnaryPlus(Dyn value) {
  if (!value.IsNumber() && value.tag != Tag::kNull) return Fail("Invalid type for unary plus.");
  return value.tag == Tag::kNull ? Dyn() : value;
}

Result<> FromDyn(Dyn value, const Type* type, Slot* slots) {
  switch (type->kind) {
    case TypeKind::kInt8: return NumberFromDyn<int8_t>(value, "Int8", slots);
    case TypeKind::kInt: return NumberFromDyn<int32_t>(value, "Int32", slots);
    case TypeKind::kInt64: return NumberFromDyn<int64_t>(value, "Int64", slots);
    case TypeKind::kDeci32: return NumberFromDyn<float>(value, "Float", slots);
    case TypeKind::kDeci: return NumberFromDyn<double>(value, "Decimal", slots);
    case TypeKind::kChar:
      if (value.tag > Tag::kInt8 && value.tag != Tag::kChar && value.tag != Tag::kNull) {
        return Fail("Cannot cast Dynamic value to Char.");
      }
      Write(slots, static_cast<int32_t>(value.bits));
      return {};
    case TypeKind::kBool: Write(slots, value.IsTrue()); return {};
    case TypeKind::kStr: Write(slots, ToStr(value)); return {};
    case TypeKind::kDyn: Write(slots, value); return {};
    default: return ReferenceFromDyn(value, type, slots);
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

}  // namespace fw
