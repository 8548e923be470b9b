// Which types fit which, and what type an operator gives.

#pragma once

#include "runtime/object/arithmetic.h"
#include "runtime/object/type.h"

namespace fw::sema {

// Whether a value of type `from` may initialise, be assigned to or be passed as a `to`.
bool IsAssignable(const Type* from, const Type* to);

constexpr bool FitsInDyn(const Type* type) { return type->Has(kFitsInDyn); }

// Of two number types: whether `a` comes first among int8, int, int64, deci32 and deci.
bool IsNarrower(const Type* a, const Type* b);

// The narrowest type that holds both without going through dyn, or null.
const Type* Wider(const Type* a, const Type* b);

// The type that both operands are converted to, or null if they are not numbers that it takes.
const Type* ArithmeticType(Arithmetic operation, const Type* left, const Type* right);
// The same for a comparison of two primitives.
const Type* ComparisonType(const Type* left, const Type* right);

constexpr bool IsError(const Type* type) { return type != nullptr && type->Is(TypeKind::kError); }

constexpr bool IsPrimitiveOrDyn(const Type* type) {
  return type->IsPrimitive() || type->Is(TypeKind::kDyn);
}

// What an operator takes beside a dyn, and converts to one.
constexpr bool IsDynOperand(const Type* type) {
  return IsPrimitiveOrDyn(type) || type->Is(TypeKind::kNull);
}

// Arithmetic on it is done in `int`.
constexpr bool FitsInInt(const Type* type) {
  return type->Is(TypeKind::kInt8) || type->Is(TypeKind::kInt);
}

constexpr bool IsIntegerOrDyn(const Type* type) {
  return type->IsInteger() || type->Is(TypeKind::kDyn) || IsError(type);
}

// Its values are integers when it runs, or it is str.
constexpr bool IsDiscrete(const Type* type) { return type->IsPrimitive() && !type->IsDecimal(); }

}  // namespace fw::sema
