// Unary and binary operators.

#include "runtime/sema/checker.h"
#include "runtime/sema/linter.h"

namespace fw::sema {
namespace {

using enum TypeKind;
using syntax::TokenKind;

std::optional<Comparison> ComparisonOf(TokenKind token) {
  switch (token) {
    case TokenKind::kEqual: return Comparison::kEqual;
    case TokenKind::kNotEqual: return Comparison::kNotEqual;
    case TokenKind::kLess: return Comparison::kLess;
    case TokenKind::kLessEqual: return Comparison::kLessEqual;
    case TokenKind::kGreater: return Comparison::kGreater;
    case TokenKind::kGreaterEqual: return Comparison::kGreaterEqual;
    default: return std::nullopt;
  }
}

// A dyn with a dyn, a primitive or null.
bool IsDynamic(const Type* left, const Type* right) {
  return (left->Is(kDyn) || right->Is(kDyn)) && IsDynOperand(left) && IsDynOperand(right);
}

bool IsMask(const Expr* value) { return IntegerValue(value).value_or(-1) >= 0; }

bool IsSingle(const Expr* value) { return value->type->Is(kDeci32) || FitsDeci32(value); }

// A raw byte compares with it as its number does, so need not be made a number first.
bool IsAsciiConstant(const Expr* value) { return ConstantValue(value).value_or(0x80) < 0x80; }

bool AreComparableReferences(const Type* left, const Type* right) {
  if (left->IsCollection() || left->Is(kVariant)) return SameType(left, right);
  return left->Has(kIsNullable) && right->Has(kIsNullable) &&
         (left->kind == right->kind || left->Is(kNull) || right->Is(kNull));
}

}  // namespace

std::optional<Arithmetic> ArithmeticOf(TokenKind token) {
  switch (token) {
    case TokenKind::kPlus: return Arithmetic::kAdd;
    case TokenKind::kMinus: return Arithmetic::kSubtract;
    case TokenKind::kStar: return Arithmetic::kMultiply;
    case TokenKind::kSlash: return Arithmetic::kDivide;
    case TokenKind::kSlashSlash: return Arithmetic::kQuotient;
    case TokenKind::kPercent: return Arithmetic::kRemainder;
    case TokenKind::kAmpersand: return Arithmetic::kAnd;
    case TokenKind::kPipe: return Arithmetic::kOr;
    case TokenKind::kCaret: return Arithmetic::kXor;
    case TokenKind::kShiftLeft: return Arithmetic::kShiftLeft;
    case TokenKind::kShiftRight: return Arithmetic::kShiftRight;
    default: return std::nullopt;
  }
}

const Expr* Checker::Check(const syntax::Unary& unary) {
  using enum typed::Unary::Operation;
  const TokenKind token = unary.operation;
  const Expr* operand = Subexpression(unary.operand);
  if (token == TokenKind::kMinus && operand->type != &kInt8Type) {
    const Expr* zero = build_.Integer(unary.span, &kIntType, 0);
    if (const Expr* folded = Fold(unary.span, Arithmetic::kSubtract, zero, operand)) return folded;
  }
  operand = WithDefaultType(WithinInt64(operand));
  if (token != TokenKind::kBang) operand = Unwrapped(operand);
  const Type* type = operand->type;
  if (IsError(type)) return operand;
  if (const std::optional<int64_t> value = type->IsInteger() ? IntegerValue(operand) : std::nullopt;
      value && token != TokenKind::kBang) {
    const int64_t folded =
        token == TokenKind::kPlus ? *value : ~*value + (token == TokenKind::kMinus);
    const bool leaves_int8 = type->Is(kInt8) && folded > INT8_MAX;
    return build_.Integer(unary.span, leaves_int8 ? &kIntType : type, folded);
  }
  const bool is_allowed =
      type->Is(kDyn) || (token == TokenKind::kBang    ? !type->Is(kNothing) && !type->Is(kArray)
                         : token == TokenKind::kTilde ? type->IsInteger()
                                                      : type->IsNumber());
  if (!is_allowed) return Error(unary.span, kBadUnary, syntax::Spell(token), Spell(type));
  if (token == TokenKind::kBang)
    return build_.Convert(build_.Not(Truth(operand)), type->Is(kDyn) ? type : &kBoolType);
  if (const auto* constant = operand->As<typed::Constant>();
      constant != nullptr && type->IsDecimal() && token == TokenKind::kMinus) {
    const Slot sign = Slot{1} << (8 * SizeOf(KindOf(type)) - 1);
    return build_.Expr<typed::Constant>(unary.span, type, constant->bits ^ sign);
  }
  const auto operation = token == TokenKind::kPlus    ? kPlus
                         : token == TokenKind::kMinus ? kNegate
                                                      : kComplement;
  return build_.Expr<typed::Unary>(unary.span, type, operation, operand);
}

const Expr* Checker::Check(const syntax::Binary& binary) {
  if (linter() != nullptr) linter()->SeeOperator(binary);
  const Expr* left = Subexpression(binary.left);
  const Expr* right = Subexpression(binary.right);
  if (const std::optional<Arithmetic> operation = ArithmeticOf(binary.operation.kind)) {
    if (const Expr* folded = Fold(binary.span, *operation, left, right)) return folded;
  }
  left = WithinInt64(left);
  right = WithinInt64(right);
  if (binary.operation.kind == TokenKind::kQuestionQuestion)
    return OrDefault(binary.span, WithDefaultType(left), right);
  left = Beside(left, right->type);
  return Operate(binary.operation, left, Beside(right, left->type));
}

// A literal beside a record, list, map or variant takes its type, as in `names == ["a"]`.
const Expr* Checker::Beside(const Expr* value, const Type* other) {
  if (other != nullptr) other = WithoutOptional(other);
  const bool takes_type = other != nullptr &&
                          (other->IsCollection() || other->Is(kRecord) || other->Is(kVariant)) &&
                          value->Is<typed::Literal>() && Fits(value, other, {});
  return takes_type ? Coerce(value, other, {}) : WithDefaultType(value);
}

// `>>>` is `>>`, and then a mask that clears the copies of the sign. Null for other than integers.
const Expr* Checker::ShiftInZeroes(Span span, const Expr* value, const Expr* count) {
  if (!IsIntegerOrDyn(value->type) || !IsIntegerOrDyn(count->type)) return nullptr;
  const bool is_int = FitsInInt(value->type);
  const Type* type = is_int ? &kIntType : &kInt64Type;
  const auto calculate = [&](Arithmetic operation, const Expr* left, const Expr* right) {
    return build_.Calculate(span, operation, left, right);
  };
  Statements steps;
  value = build_.Convert(value, type);
  count = build_.Cast(span, count, type);
  if (!count->Is<typed::Constant>()) {
    value = Temporary(value, steps);
    count = Temporary(count, steps);
  }
  const Expr* sign = build_.Integer(span, type, is_int ? INT32_MIN : INT64_MIN);
  const Expr* copies =
      calculate(Arithmetic::kShiftLeft, calculate(Arithmetic::kShiftRight, sign, count),
                build_.Integer(span, type, 1));
  const Expr* shifted =
      calculate(Arithmetic::kAnd, calculate(Arithmetic::kShiftRight, value, count),
                calculate(Arithmetic::kXor, copies, build_.Integer(span, type, -1)));
  return steps.empty() ? shifted : build_.After(steps, shifted, span);
}

const Expr* Checker::Operate(syntax::Token operation, const Expr* left, const Expr* right) {
  if (IsError(left->type) || IsError(right->type)) return build_.Error(operation.span);
  const Span span =
      left->span.begin < right->span.end ? left->span.To(right->span) : operation.span;
  const Expr* result = nullptr;
  if (const std::optional<Arithmetic> arithmetic = ArithmeticOf(operation.kind)) {
    result = Calculate(span, *arithmetic, Unwrapped(left), Unwrapped(right));
  } else if (operation.kind == TokenKind::kUnsignedShift) {
    result = ShiftInZeroes(span, Unwrapped(left), Unwrapped(right));
  } else if (const std::optional<Comparison> comparison = ComparisonOf(operation.kind)) {
    result = Compare(span, *comparison, left, right);
  } else {
    result = Logical(span, operation.kind == TokenKind::kAndAnd, left, right);
  }
  if (result == nullptr) {
    result = Error(operation.span, kBadBinary, syntax::Spell(operation.kind), Spell(left->type),
                   Spell(right->type));
    Advise(operation.span, AdviceOnOperands(left->type, right->type));
    return result;
  }
  const bool gives_dyn = IsDynamic(left->type, right->type) && !result->type->Is(kStr);
  return gives_dyn ? build_.Convert(result, &kDynType) : result;
}

// These three give null for operands that the operator does not take.
const Expr* Checker::Calculate(Span span, Arithmetic operation, const Expr* left,
                               const Expr* right) {
  const Type* a = left->type;
  const Type* b = right->type;
  const Type* type = IsDynamic(a, b) ? &kDynType : ArithmeticType(operation, a, b);
  if (operation == Arithmetic::kAdd && a->Is(kList) && SameType(a, b))
    return CallOnly(*StandardFunction(kBuiltinModule, "_joined"), {span, "+", left, {right}});
  if (operation == Arithmetic::kAdd &&
      ((a->Is(kStr) && b->Is(kVariant)) || (a->Is(kVariant) && b->Is(kStr)))) {
    return build_.Concat(span, left, right);
  }
  // The original language refuses the difference of two literals.
  const bool are_literals = left->Is<typed::Constant>() && right->Is<typed::Constant>();
  if (operation == Arithmetic::kSubtract && a->Is(kChar) && b->Is(kChar) && !are_literals)
    type = &kIntType;
  if (operation == Arithmetic::kAdd && IsPrimitiveOrDyn(a) && IsPrimitiveOrDyn(b)) {
    if (a->Is(kStr) || b->Is(kStr) || (a->Is(kChar) && b->Is(kChar)))
      return build_.Concat(span, left, right);
    if (type == nullptr && (a->Is(kChar) || b->Is(kChar))) {
      const Expr* code = build_.Calculate(span, operation, build_.Convert(left, &kIntType),
                                          build_.Convert(right, &kIntType));
      return build_.Convert(code, &kCharType);
    }
  }
  if (type == nullptr) return nullptr;
  // A mask keeps only the low bits of the other operand.
  const auto operand = [&](const Expr* value, const Expr* other) {
    const bool wraps =
        operation == Arithmetic::kAnd && IsMask(other) && IsIntegerOrDyn(value->type);
    return wraps ? build_.Wrapping(value, type) : build_.Convert(value, type);
  };
  typed::Calculation* result =
      build_.Calculate(span, operation, operand(left, right), operand(right, left));
  result->fits_deci32 = !a->Is(kInt64) && !b->Is(kInt64) &&
                        ((a->IsInteger() && b->IsInteger()) || IsSingle(left) || IsSingle(right));
  return result;
}

const Expr* Checker::Compare(Span span, Comparison comparison, const Expr* left,
                             const Expr* right) {
  const Type* a = left->type;
  const Type* b = right->type;
  const bool is_equality = comparison <= Comparison::kNotEqual;
  if (a->Is(kOptional) || b->Is(kOptional)) {
    return is_equality ? CompareOptional(span, comparison, left, right)
                       : Compare(span, comparison, Unwrapped(left), Unwrapped(right));
  }
  if (is_equality && AreComparableReferences(a, b))
    return build_.Compare(span, comparison, left, right);
  const bool has_dyn = (a->Is(kDyn) && FitsInDyn(b)) || (b->Is(kDyn) && FitsInDyn(a));
  const Type* type = IsDynamic(a, b) || (is_equality && has_dyn) ? &kDynType
                     : a->IsPrimitive()                          ? ComparisonType(a, b)
                                                                 : nullptr;
  if (type == nullptr) return nullptr;
  if (type->Is(kChar) && !IsAsciiConstant(left) && !IsAsciiConstant(right)) type = &kIntType;
  return build_.Compare(span, comparison, build_.Convert(left, type), build_.Convert(right, type));
}

const Expr* Checker::Logical(Span span, bool is_and, const Expr* left, const Expr* right) {
  const auto takes = [](const Type* type) {
    return type->Is(kBool) || type->Is(kClass) || type->Is(kNull) || type->Is(kOptional);
  };
  const bool are_static =
      takes(left->type) && takes(right->type) && !(left->type->Is(kNull) && right->type->Is(kNull));
  if (!are_static && !IsDynamic(left->type, right->type)) return nullptr;
  return build_.Expr<typed::Logical>(span, &kBoolType, is_and, Truth(left), Truth(right));
}

}  // namespace fw::sema
