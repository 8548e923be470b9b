#include "runtime/sema/builder.h"

#include <algorithm>

#include "runtime/object/dyn_operators.h"
#include "runtime/object/native.h"
#include "runtime/sema/type_rules.h"

namespace fw::sema {

std::optional<int64_t> ConstantValue(const typed::Expr* expr) {
  const auto* constant = expr->As<typed::Constant>();
  if (constant == nullptr || !IsKeyType(expr->type)) return std::nullopt;
  return ToDyn(expr->type, &constant->bits).integer();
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
            : is_number && FromDyn(ToDyn(value->type, &constant->bits), type, &bits).ok()) {
      return Expr<typed::Constant>(value->span, type, bits);
    }
  }
  return Expr<typed::Convert>(value->span, type, value);
}

const typed::Expr* Builder::Not(const typed::Expr* value) {
  return Expr<typed::Unary>(value->span, &kBoolType, typed::Unary::Operation::kNot, Truth(value));
}

const typed::Expr* Builder::Calculate(Span span, Arithmetic operation, const typed::Expr* left,
                                      const typed::Expr* right) {
  const std::optional<int64_t> a = ConstantValue(left);
  const std::optional<int64_t> b = ConstantValue(right);
  if (a && b && *b != 0 && left->type->Is(TypeKind::kInt)) {
    const auto folded =
        fw::Calculate(operation, static_cast<int32_t>(*a), static_cast<int32_t>(*b));
    return Integer(span, &kIntType, folded);
  }
  return Expr<typed::Calculation>(span, left->type, operation, left, right);
}

const typed::Expr* Builder::Compare(Span span, Comparison comparison, const typed::Expr* left,
                                    const typed::Expr* right) {
  return Expr<typed::Compare>(span, &kBoolType, comparison, left, right);
}

const typed::Expr* Builder::Concat(Span span, const typed::Expr* left, const typed::Expr* right) {
  constexpr size_t kMaxFlattened = 32;
  Few<const typed::Expr*> parts;
  for (const typed::Expr* side : {Convert(left, &kStrType), Convert(right, &kStrType)}) {
    if (const auto* inner = side->As<typed::Concat>();
        inner && inner->parts.size() < kMaxFlattened) {
      parts.insert(parts.end(), inner->parts.begin(), inner->parts.end());
    } else {
      parts.push_back(side);
    }
  }
  return Expr<typed::Concat>(span, &kStrType, arena_.Copy(parts));
}

const typed::Expr* Builder::Unshared(const typed::Expr* value) {
  const bool is_new = value->Is<typed::Elements>() || value->Is<typed::Fill>() ||
                      value->Is<typed::Clone>() || value->Is<typed::Call>() ||
                      value->Is<typed::Default>();
  if (is_new || !value->type->Is(TypeKind::kArray)) return value;
  return Expr<typed::Clone>(value->span, value->type, value);
}

typed::Call* Builder::DirectCall(Span span, typed::Function* function, typed::Exprs arguments) {
  auto* call = Expr<typed::Call>(span, FirstResult(function->type), typed::Call::Dispatch::kDirect,
                                 function, nullptr, arguments);
  call->has_effects |=
      function->native == nullptr || function->native->intrinsic == Intrinsic::kNone;
  return call;
}

}  // namespace fw::sema
