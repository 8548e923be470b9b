// The conversions that can fail: out of `dyn`, from text, and to `char`.

#pragma once

#include "runtime/object/dyn.h"
#include "runtime/object/fault.h"

namespace fw {

// Writes `value` to `slots` as a value of `type`, or fails if that would lose any of it.
Result<> FromDyn(Dyn value, const Type* type, Slot* slots);

// What `value is type` gives. An integer is of each integer type that holds it.
bool IsOfType(Dyn value, const Type* type);
// Fails unless `value as type` is allowed: it is of that type, or both are numbers.
Result<> RequireType(Dyn value, const Type* type);

// What `Int32(value)` and its like do: integers wrap, decimals are truncated, and null is zero.
Result<> CastDyn(Dyn value, const Type* type, Slot* slots);

// What `Int32("12")` and its like do: `type` is a number or char.
Result<> FromText(std::string_view text, const Type* type, Slot* slots);

Result<char32_t> CharOfCodePoint(int64_t code);

}  // namespace fw
