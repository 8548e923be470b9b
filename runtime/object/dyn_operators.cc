#include "runtime/object/dyn_operators.h"

#include <utility>

#include "runtime/object/aggregate.h"
#include "runtime/object/print.h"

namespace fw {
namespace {

FaultPtr NotANumber() { return Fail("Invalid type for arithmetic (expected number)."); }

FaultPtr NullInArithmetic() {
  return Fail("Cannot use null as a number.\nCompare the value with null first.");
}

// Whether both can take part in arithmetic: a char mixes only with whole numbers.
bool AreNumeric(Dyn a, Dyn b) {
  if (a.tag >= Tag::kStr || b.tag >= Tag::kStr) return false;
  return !(a.IsDecimal() && b.tag == Tag::kChar) && !(b.IsDecimal() && a.tag == Tag::kChar);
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

}  // namespace

FaultPtr DivisionByZero(Arithmetic operation) {
  if (operation == Arithmetic::kQuotient) return Fail("Integer Division by zero.");
  if (operation == Arithmetic::kRemainder) return Fail("Modulo by zero.");
  return Fail("Division by zero.");
}

FaultPtr IntegerOverflow(Arithmetic operation, int64_t a, int64_t b, const Type* type) {
  // The compiler is free to swap the operands of these two, so they are shown in a fixed order.
  const bool commutes = operation == Arithmetic::kAdd || operation == Arithmetic::kMultiply;
  const auto size = [](int64_t n) { return std::pair(n < 0 ? -__int128_t{n} : n, n); };
  if (commutes && size(a) < size(b)) std::swap(a, b);
  constexpr std::string_view kSymbols[] = {"+", "-", "*", "/", "//"};
  const std::string expression =
      a == 0 ? fmt::format("-({})", b)
             : fmt::format("{} {} {}", a, kSymbols[static_cast<int>(operation)], b);
  const bool is_widest = type->Is(TypeKind::kInt64);
  const std::string to_wrap =
      is_widest && operation == Arithmetic::kQuotient
          ? ""
          : fmt::format(" or, to wrap on purpose, write {}(...) around the expression",
                        ConversionTo(type));
  return Fail("Integer Overflow.\n{} does not fit in type {}.\nUse {} for larger values{}.",
              expression, Spell(type), is_widest ? "deci" : "int64", to_wrap);
}

Result<Dyn> Calculate(Arithmetic operation, Dyn a, Dyn b, bool wraps) {
  if (operation == Arithmetic::kAdd && (a.tag == Tag::kStr || b.tag == Tag::kStr)) {
    const Str parts[] = {ToStr(a), ToStr(b)};
    return Dyn::Of(Str::Join(parts));
  }
  if (!AreNumeric(a, b)) return NotANumber();
  if (a.tag == Tag::kNull || b.tag == Tag::kNull) return NullInArithmetic();
  if (a.IsDecimal() || b.IsDecimal() || operation == Arithmetic::kDivide) {
    return CalculateDecimals(operation, NumberIn<double>(a), NumberIn<double>(b));
  }
  const bool divides = operation == Arithmetic::kQuotient || operation == Arithmetic::kRemainder;
  if (divides && b.number() == 0) return DivisionByZero(operation);
  if (!wraps && Overflows(operation, a.number(), b.number()))
    return IntegerOverflow(operation, a.number(), b.number(), &kInt64Type);
  return Dyn::Of(Calculate(operation, a.number(), b.number()));
}

std::partial_ordering CompareNumbers(Dyn a, Dyn b) {
  // A long double holds every int64 and every double.
  static_assert(std::numeric_limits<long double>::digits >= 64);
  const auto exact = [](Dyn value) -> long double {
    if (value.IsDecimal()) return value.decimal();
    return value.number();
  };
  if (!a.IsDecimal() && !b.IsDecimal()) return a.number() <=> b.number();
  return exact(a) <=> exact(b);
}

bool Equal(Dyn a, Dyn b) {
  if (a.tag < Tag::kNull && b.tag < Tag::kNull)
    return AreNumeric(a, b) && CompareNumbers(a, b) == 0;
  if (a.IsRecord() || (a.tag == Tag::kObject && TypeOfDyn(a)->Is(TypeKind::kVariant))) {
    return SameContents(TypeOfDyn(a), std::bit_cast<const std::byte*>(a.bits), TypeOfDyn(b),
                        std::bit_cast<const std::byte*>(b.bits));
  }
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
  if (a.tag == Tag::kNull || b.tag == Tag::kNull) return NullInArithmetic();
  const std::partial_ordering order = CompareNumbers(a, b);
  if (order == std::partial_ordering::unordered) return comparison == Comparison::kNotEqual;
  return Holds(comparison, order < 0 ? -1 : order > 0 ? 1 : 0, 0);
}

Result<Dyn> Negate(Dyn value) {
  if (value.IsDecimal()) return Dyn::Of(-value.decimal());
  return Calculate(Arithmetic::kSubtract, Dyn(), value);
}

Result<Dyn> Complement(Dyn value) {
  if (value.IsDecimal()) return Fail("Bitwise NOT (~) cannot be applied to decimals.");
  return Calculate(Arithmetic::kXor, value, Dyn::Of(-1));
}

Result<Dyn> UnaryPlus(Dyn value) {
  if (value.tag == Tag::kNull) return NullInArithmetic();
  if (!value.IsNumber()) return Fail("Invalid type for unary plus.");
  return value;
}

}  // namespace fw
