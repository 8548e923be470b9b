// Operators on `dyn`, and the errors of arithmetic.

#pragma once

#include <compare>

#include "runtime/object/arithmetic.h"
#include "runtime/object/dyn.h"
#include "runtime/object/fault.h"

namespace fw {

// Of a number, bool, char or null.
template <class T>
T NumberIn(Dyn value) {
  return value.IsDecimal() ? ConvertNumber<T>(value.decimal()) : ConvertNumber<T>(value.number());
}

// For kDivide, kQuotient or kRemainder.
[[gnu::cold]] FaultPtr DivisionByZero(Arithmetic operation);
// The result of `a` and `b` does not fit in `type`. A negation is a subtraction from zero.
[[gnu::cold]] FaultPtr IntegerOverflow(Arithmetic operation, int64_t a, int64_t b,
                                       const Type* type);

Result<Dyn> Calculate(Arithmetic operation, Dyn a, Dyn b, bool wraps = false);
Result<bool> Compare(Comparison comparison, Dyn a, Dyn b);
// What `==` gives, or false where it would fail.
bool Equal(Dyn a, Dyn b);
// Of two numbers, bools or chars, exactly.
std::partial_ordering CompareNumbers(Dyn a, Dyn b);

Result<Dyn> Negate(Dyn value);
Result<Dyn> Complement(Dyn value);
Result<Dyn> UnaryPlus(Dyn value);

}  // namespace fw
