// Operators on `dyn`, and the ways out of it.

#pragma once

#include <compare>

#include "runtime/object/arithmetic.h"
#include "runtime/object/dyn.h"
#include "runtime/object/fault.h"

namespace fw {

// For kDivide, kQuotient or kRemainder.
[[gnu::cold]] FaultPtr DivisionByZero(Arithmetic operation);

Result<Dyn> Calculate(Arithmetic operation, Dyn a, Dyn b);
Result<bool> Compare(Comparison comparison, Dyn a, Dyn b);
// What `==` gives, or false where it would fail.
bool Equal(Dyn a, Dyn b);
// Of two numbers, bools or chars, exactly.
std::partial_ordering CompareNumbers(Dyn a, Dyn b);

Result<Dyn> Negate(Dyn value);
Result<Dyn> Complement(Dyn value);
Result<Dyn> UnaryPlus(Dyn value);

// Writes `value` to `slots` as a value of `type`.
Result<> FromDyn(Dyn value, const Type* type, Slot* slots);
// What `Int32("12")` and its like do: `type` is a number or char.
Result<> FromText(std::string_view text, const Type* type, Slot* slots);

}  // namespace fw
