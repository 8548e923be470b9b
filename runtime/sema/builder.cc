#include "runtime/sema/builder.h"

#include <algorithm>

#include "runtime/object/conversions.h"
#include "runtime/object/native.h"
#include "runtime/object/print.h"
#include "runtime/sema/type_rules.h"

namespace fw::sema {

std::optional<int64_t> ConstantValue(const typed::Expr* expr) {
  const auto* constant = expr->As<typed::Constant>();
  if (constant == nullptr || !IsDiscrete(expr->type)) return std::nullopt;
  return ToDyn(expr->type, &constant->bits).integer();
}

bool FitsDeci32(const typed::Expr* expr) {
  if (expr->type != &kDeciType) return false;
  if (const auto* name = expr->As<typed::VariableRef>()) return name->variable->fits_deci32;
  if (const auto* unary = expr->As<typed::Unary>()) return FitsDeci32(unary->operand);
  if (const auto* choice = expr->As<typed::Conditional>())
    return FitsDeci32(choice->if_true) || FitsDeci32(choice->if_false);
  return expr->Is<typed::Calculation>() && expr->As<typed::Calculation>()->fits_deci32;
}

const Type* FirstResult(const Type* signature) {
  return signature->results.empty() ? &kNothingType : signature->results[0];
}

const typed::Stmt* Builder::If(const typed::Expr* condition, const typed::Stmt* body) {
  return Stmt<typed::If>(condition->span, arena_.Copy(std::array{typed::Branch{condition, body}}));
}

const typed::Expr* Builder::Integer(Span span, const Type* type, int64_t value) {
  const Slot bits = type->Is(TypeKind::kInt64) ? value : static_cast<uint32_t>(value);
  return Expr<typed::Constant>(span, type, bits);
}

const typed::Expr* Builder::Ref(Span span, typed::Variable* variable) {
  ++variable->uses;
  return Expr<typed::VariableRef>(span, variable->type, variable);
}

const typed::Expr* Builder::Convert(const typed::Expr* value, const Type* type) {
  if (value->type == type || IsError(value->type)) return value;
  if (const auto* boxed = value->As<typed::Convert>();
      boxed != nullptr && value->type->Is(TypeKind::kDyn) && boxed->operand->type == type) {
    return boxed->operand;
  }
  if (const auto* constant = value->As<typed::Constant>()) {
    const bool is_number = type->IsNumber() || type->Is(TypeKind::kBool);
    Slot bits = 0;
    if (value->type->Is(TypeKind::kNull)
            ? KindOf(type) == Kind::kRef
            : is_number && CastDyn(ToDyn(value->type, &constant->bits), type, &bits).ok()) {
      return Expr<typed::Constant>(value->span, type, bits);
    }
  }
  if (value->type->Is(TypeKind::kChar) && type->IsNumber()) {
    const typed::Expr* mask = Integer(value->span, &kIntType, utf8::kRawByte - 1);
    return Convert(Calculate(value->span, Arithmetic::kAnd, Reinterpret(value, &kIntType), mask),
                   type);
  }
  return Expr<typed::Convert>(value->span, type, value);
}

const typed::Expr* Builder::Cast(Span span, const typed::Expr* value, const Type* type) {
  if (IsError(value->type)) return value;
  if (type->IsInteger() && IsIntegerOrDyn(value->type)) {
    const bool is_dyn = value->type->Is(TypeKind::kDyn);
    value =
        Wrapping(value, is_dyn ? &kDynType : ArithmeticType(Arithmetic::kAdd, type, value->type));
  }
  const typed::Expr* folded = Convert(value, type);
  if (folded->Is<typed::Constant>() && !type->Is(TypeKind::kInt8))
    return Expr<typed::Constant>(span, type, folded->As<typed::Constant>()->bits);
  // A node of its own, so that the result is neither a place nor a small literal.
  const bool is_masked = value->type->Is(TypeKind::kChar) && type->IsNumber();
  return Expr<typed::Convert>(span, type, is_masked ? folded : value, /*is_cast=*/true);
}

const typed::Expr* Builder::Not(const typed::Expr* value) {
  return Expr<typed::Unary>(value->span, &kBoolType, typed::Unary::Operation::kNot, Truth(value));
}

typed::Calculation* Builder::Calculate(Span span, Arithmetic operation, const typed::Expr* left,
                                       const typed::Expr* right, bool wraps) {
  return Expr<typed::Calculation>(span, left->type, operation, left, right, wraps);
}

const typed::Expr* Builder::Wrapping(const typed::Expr* value, const Type* type) {
  if (const auto* widened = value->As<typed::Convert>();
      widened != nullptr && !widened->is_cast && widened->operand->type->IsInteger()) {
    value = widened->operand;
  }
  const Span span = value->span;
  const auto* unary = value->As<typed::Unary>();
  const auto* binary = value->As<typed::Calculation>();
  if (unary == nullptr && binary == nullptr) return Convert(value, type);
  if (type->Is(TypeKind::kDyn) && value->type->IsInteger())
    return Convert(Wrapping(value, &kInt64Type), type);
  if (unary != nullptr) {
    if (unary->operation != typed::Unary::Operation::kNegate) return Convert(value, type);
    return Calculate(span, Arithmetic::kSubtract, Convert(Integer(span, &kIntType, 0), type),
                     Wrapping(unary->operand, type), /*wraps=*/true);
  }
  const Arithmetic operation = binary->operation;
  if (operation <= Arithmetic::kMultiply) {
    return Calculate(span, operation, Wrapping(binary->left, type), Wrapping(binary->right, type),
                     /*wraps=*/true);
  }
  if (operation == Arithmetic::kShiftLeft)
    return Calculate(span, operation, Wrapping(binary->left, type), Convert(binary->right, type));
  // The one quotient of ints that overflows is by -1. A quotient needs its operands' high bits.
  if (operation == Arithmetic::kQuotient && value->type->Is(TypeKind::kInt) &&
      ConstantValue(binary->right).value_or(-1) == -1) {
    value = Calculate(span, operation, Convert(binary->left, &kInt64Type),
                      Convert(binary->right, &kInt64Type));
    return Expr<typed::Convert>(span, type, value, /*is_cast=*/true);
  }
  return Convert(value, type);
}

const typed::Expr* Builder::Compare(Span span, Comparison comparison, const typed::Expr* left,
                                    const typed::Expr* right) {
  return Expr<typed::Compare>(span, &kBoolType, comparison, left, right);
}

const typed::Expr* Builder::Concat(Span span, const typed::Expr* left, const typed::Expr* right) {
  constexpr size_t kMaxFlattened = 32;
  Few<const typed::Expr*> parts;
  for (const typed::Expr* side : {left, right}) {
    if (side->type->Is(TypeKind::kVariant)) side = Interpolated(side);
    if (!side->type->Is(TypeKind::kStr)) side = Cast(side->span, side, &kStrType);
    if (const auto* inner = side->As<typed::Concat>();
        inner && inner->parts.size() < kMaxFlattened) {
      parts.insert(parts.end(), inner->parts.begin(), inner->parts.end());
    } else {
      parts.push_back(side);
    }
  }
  return Expr<typed::Concat>(span, &kStrType, arena_.Copy(parts));
}

const typed::Expr* Builder::IsNull(const typed::Expr* value) {
  const Type* compared = KindOf(value->type) == Kind::kDyn ? &kDynType : &kNullType;
  return Compare(value->span, Comparison::kEqual, Reinterpret(value, compared),
                 Convert(Integer(value->span, &kNullType, 0), compared));
}

const typed::Expr* Builder::Interpolated(const typed::Expr* value) {
  if (value->type->Is(TypeKind::kStr) || IsError(value->type)) return value;
  if (value->type->IsPrimitive()) return Cast(value->span, value, &kStrType);
  auto* text = Primitive(typed::Primitive::Operation::kInterpolate, value, &kStrType);
  text->has_effects |= MayShowInstance(value->type);
  return text;
}

const typed::Expr* Builder::After(const Statements& statements, const typed::Expr* value,
                                  Span span) {
  return Effect<typed::Sequence>(span, value->type, arena_.Copy(statements), value);
}

const typed::Expr* Builder::Unshared(const typed::Expr* value) {
  const bool is_new = value->Is<typed::Elements>() || value->Is<typed::Fill>() ||
                      value->Is<typed::Clone>() || value->Is<typed::Call>() ||
                      value->Is<typed::Default>();
  if (is_new || !value->type->Is(TypeKind::kArray)) return value;
  return Expr<typed::Clone>(value->span, value->type, value);
}

typed::Call* Builder::DirectCall(Span span, const typed::Function* function,
                                 typed::Exprs arguments) {
  auto* call = Expr<typed::Call>(span, FirstResult(function->type), typed::Call::Dispatch::kDirect,
                                 function, nullptr, arguments);
  call->has_effects |=
      function->native == nullptr || function->native->intrinsic == Intrinsic::kNone;
  return call;
}

}  // namespace fw::sema
