// Integer expressions made of literals and constants. They are exact: one that an int cannot hold
// is an int64, and one that an int64 cannot hold is an error.

#include <utility>

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

// So that a part of an expression may lie outside int64, as in `(1 << 63) - 1`.
using Exact = __int128_t;
constexpr int kExactBits = 128;

std::optional<Exact> ExactValue(const Expr* expr) {
  if (expr->type == nullptr || !expr->type->IsInteger()) return std::nullopt;
  const std::optional<int64_t> low = IntegerValue(expr);
  if (!low) return std::nullopt;
  const auto* constant = expr->As<typed::Constant>();
  return (Exact{constant != nullptr ? constant->excess : 0} << 64) + *low;
}

// Whether it is an int64 by its own type, and not only by its size.
bool IsLong(const Expr* expr) {
  const auto* constant = expr->As<typed::Constant>();
  return expr->type->Is(TypeKind::kInt64) && (constant == nullptr || !constant->is_widened);
}

bool Divides(Arithmetic operation) {
  return operation == Arithmetic::kQuotient || operation == Arithmetic::kRemainder;
}

// Empty if the result is far too large. A divisor is not zero, and a shift's count not negative.
std::optional<Exact> CalculateExactly(Arithmetic operation, Exact a, Exact b) {
  constexpr Exact kLimit = Exact{1} << (kExactBits - 2);
  if (operation == Arithmetic::kShiftRight) return a >> std::min<Exact>(b, kExactBits - 1);
  if (operation == Arithmetic::kShiftLeft) {
    operation = Arithmetic::kMultiply;
    b = Exact{1} << std::min<Exact>(b, kExactBits - 2);
  }
  // Only a product can overflow. On AArch64 the builtin that tests it calls what libgcc lacks.
  if (operation == Arithmetic::kMultiply && a != 0 && std::max(b, -b) > kLimit / std::max(a, -a))
    return std::nullopt;
  const Exact result = fw::Calculate(operation, a, b);
  return result > -kLimit && result < kLimit ? std::optional(result) : std::nullopt;
}

}  // namespace

std::optional<int64_t> IntegerValue(const Expr* expr) {
  if (const auto* name = expr->As<typed::VariableRef>()) return name->variable->constant;
  return expr->type != nullptr && expr->type->IsInteger() ? ConstantValue(expr) : std::nullopt;
}

// Null unless both operands are constant integers. The result may lie outside int64.
const Expr* Checker::Fold(Span span, Arithmetic operation, const Expr* left, const Expr* right) {
  const std::optional<Exact> a = ExactValue(left);
  const std::optional<Exact> b = ExactValue(right);
  if (!a || !b || operation == Arithmetic::kDivide || (Divides(operation) && *b == 0))
    return nullptr;
  if (operation >= Arithmetic::kShiftLeft && *b < 0) return Error(right->span, kNegativeShift);
  const std::optional<Exact> value = CalculateExactly(operation, *a, *b);
  if (!value) return Error(span, kConstantTooLarge);
  const bool is_long = IsLong(left) || IsLong(right);
  const auto low = static_cast<int64_t>(*value);
  const auto excess = static_cast<int64_t>((*value - low) >> 64);
  if (!is_long && excess == 0 && std::in_range<int32_t>(low))
    return build_.Integer(span, &kIntType, low);
  return build_.Expr<typed::Constant>(span, &kInt64Type, static_cast<Slot>(low), !is_long, excess);
}

const Expr* Checker::WithinInt64(const Expr* value) {
  const auto* constant = value->As<typed::Constant>();
  const bool fits = constant == nullptr || constant->excess == 0;
  return fits ? value : Error(value->span, kConstantTooLarge);
}

// The same for the size of an array, which may be needed before its constants have been checked.
std::optional<int64_t> Checker::Evaluate(const syntax::Expr* expr, int depth) {
  constexpr int kMaxConstantDepth = 16;
  if (depth > kMaxConstantDepth) return std::nullopt;
  if (const auto* literal = expr->As<syntax::IntegerLiteral>()) return literal->value;
  if (const auto* group = expr->As<syntax::Parenthesized>())
    return Evaluate(group->inner, depth + 1);
  if (const auto* name = expr->As<syntax::Name>()) {
    if (const Symbol* symbol = Lookup(name->path)) {
      return symbol->As<Variable>() != nullptr ? symbol->As<Variable>()->constant : std::nullopt;
    }
    NoteLaterConstant(name->path.name);
    const auto later = at_.unit->constants.find(name->path.name.text);
    return later != at_.unit->constants.end() ? Evaluate(later->second, depth + 1) : std::nullopt;
  }
  const auto* binary = expr->As<syntax::Binary>();
  const auto operation = binary != nullptr ? ArithmeticOf(binary->operation.kind) : std::nullopt;
  const auto left = operation ? Evaluate(binary->left, depth + 1) : std::nullopt;
  const auto right = left ? Evaluate(binary->right, depth + 1) : std::nullopt;
  if (!operation || !left || !right || operation == Arithmetic::kDivide) return std::nullopt;
  if (Divides(*operation) ? *right == 0 : *operation >= Arithmetic::kShiftLeft && *right < 0)
    return std::nullopt;
  const std::optional<Exact> value = CalculateExactly(*operation, *left, *right);
  if (!value || *value != static_cast<int64_t>(*value)) return std::nullopt;
  return static_cast<int64_t>(*value);
}

}  // namespace fw::sema
