// Comparisons and truth, as jumps and as values.

#include <algorithm>

#include "runtime/codegen/generator.h"
#include "runtime/object/dyn.h"

namespace fw::codegen {
namespace {

using bytecode::After;

Kind ComparedKind(const Type* type) {
  return KindOf(type) == Kind::kI8 ? Kind::kI32 : KindOf(type);
}

const Expr* NegatedOperand(const Expr* condition) {
  const auto* unary = condition->As<typed::Unary>();
  return unary != nullptr && unary->operation == typed::Unary::Operation::kNot ? unary->operand
                                                                               : nullptr;
}

bool ComparesContents(const typed::Compare& compare) {
  const Type* left = compare.left->type;
  const auto has_fields = [](const Type* each) { return !each->fields.empty(); };
  return (left->Is(TypeKind::kRecord) || left->IsCollection() ||
          std::ranges::any_of(left->cases, has_fields)) &&
         left->kind == compare.right->type->kind && !compare.left->Is<typed::Constant>() &&
         !compare.right->Is<typed::Constant>();
}

}  // namespace

// The bits of an operand that an instruction can hold itself.
std::optional<Slot> Generator::Immediate(const Expr* expr) {
  if (const typed::Constant* constant = KnownValue(expr)) return constant->bits;
  if (const auto* text = expr->As<typed::Text>()) return linker_.Constant(text->value);
  const auto* boxed = expr->type->Is(TypeKind::kDyn) ? expr->As<typed::Convert>() : nullptr;
  const auto* integer = boxed != nullptr ? boxed->operand->As<typed::Constant>() : nullptr;
  if (integer == nullptr || !integer->type->IsInteger()) return std::nullopt;
  return ToDyn(integer->type, &integer->bits).bits;
}

// Evaluates the operands of the one comparison that decides `condition`.
Generator::Test Generator::TestOf(const Expr* condition) {
  if (const auto* compare = condition->As<typed::Compare>()) {
    const Expr* left = compare->left;
    const Expr* right = compare->right;
    Comparison comparison = compare->comparison;
    if (left->Is<typed::Constant>()) {
      std::swap(left, right);
      comparison = Mirrored(comparison);
    }
    Test test{comparison, ComparedKind(left->type), Operand(left, right->has_effects)};
    const bool compares_contents = ComparesContents(*compare);
    if (!compares_contents) test.bits = Immediate(right);
    if (!test.bits) test.right = Operand(right);
    if (!compares_contents) return test;
    const int32_t same = code_.Take();
    code_.Emit(compare->span, Op::kSameContents, same, test.left, test.right)
        .set_wide(linker_.program_.arena.New<TypePair>(left->type, right->type));
    return {Negated(comparison), Kind::kI32, same, 0, 0};
  }
  const Expr* negated = NegatedOperand(condition);
  const Expr* value = negated != nullptr ? negated : condition;
  const auto* truth = value->As<typed::Convert>();
  if (truth != nullptr && KindOf(truth->operand->type) != Kind::kDyn) value = truth->operand;
  return {negated != nullptr ? Comparison::kEqual : Comparison::kNotEqual,
          ComparedKind(value->type), Operand(value), 0, 0};
}

void Generator::JumpIf(const Test& test, bool when, Span span, Label& target) {
  const bool may_be_nan =
      test.kind == Kind::kF32 || test.kind == Kind::kF64 || test.kind == Kind::kDyn;
  const Op op = !when && may_be_nan && test.comparison >= Comparison::kLess
                    ? After(Op::kJumpUnlessLess,
                            static_cast<int>(test.comparison) - static_cast<int>(Comparison::kLess))
                    : After(Op::kJumpIfEqual, when ? test.comparison : Negated(test.comparison));
  code_.Jump(span, {op, test.kind, test.bits.has_value()}, target, test.left, test.right)
      .set_wide(test.bits.value_or(0));
}

void Generator::JumpIf(const Expr* condition, bool when, Label& target) {
  const Temporaries temporaries(code_);
  if (const Expr* operand = NegatedOperand(condition)) return JumpIf(operand, !when, target);
  if (const auto* constant = condition->As<typed::Constant>()) {
    if ((constant->bits != 0) == when) code_.Jump(condition->span, Op::kJump, target);
  } else if (const auto* logical = condition->As<typed::Logical>()) {
    Label decided;
    JumpIf(logical->left, !logical->is_and, logical->is_and == when ? decided : target);
    JumpIf(logical->right, when, target);
    code_.Bind(decided);
  } else if (const auto* sequence = condition->As<typed::Sequence>()) {
    for (const typed::Stmt* statement : sequence->statements) Generate(statement);
    JumpIf(sequence->value, when, target);
  } else if (const auto* choice = condition->As<typed::Conditional>()) {
    Label otherwise;
    Label end;
    JumpIf(choice->condition, false, otherwise);
    JumpIf(choice->if_true, when, target);
    code_.Jump(choice->span, Op::kJump, end);
    code_.Bind(otherwise);
    JumpIf(choice->if_false, when, target);
    code_.Bind(end);
  } else {
    JumpIf(TestOf(condition), when, condition->span, target);
  }
}

void Generator::Materialize(const Expr& condition, int32_t target) {
  const Test test = TestOf(&condition);
  code_
      .Emit(condition.span, {After(Op::kEqual, test.comparison), test.kind, test.bits.has_value()},
            target, test.left, test.right)
      .set_wide(test.bits.value_or(0));
}

void Generator::Generate(const typed::Logical& logical, int32_t target) {
  Label decided;
  Label end;
  JumpIf(logical.left, !logical.is_and, decided);
  Into(logical.right, target);
  code_.Jump(logical.span, Op::kJump, end);
  code_.Bind(decided);
  code_.Emit(logical.span, {Op::kConstant, Kind::kI8}, target)
      .set_wide(Slot{logical.is_and ? 0U : 1U});
  code_.Bind(end);
}

}  // namespace fw::codegen
