// Arithmetic, comparisons and conversions on static types.

#include "runtime/jit/builder.h"
#include "runtime/jit/runtime.h"

namespace fw::jit {

using bytecode::Since;

Inst* Builder::Right(const Instruction& i) {
  return i.variant() ? graph_.Constant(RepOf(i.kind()), i.wide<int64_t>()) : slots_[i.c];
}

Inst* Builder::Calculate(const Instruction& i, Arithmetic operation, Inst* left, Inst* right) {
  const auto op = static_cast<Opcode>(static_cast<int>(Opcode::kAdd) + static_cast<int>(operation));
  Inst* result = graph_.New(op, left->rep, {left, right});
  if (op == Opcode::kQuotient || op == Opcode::kRemainder) {
    Check(kNotEqual, right, graph_.Constant(right->rep, 0),
          op == Opcode::kQuotient ? Failure::kQuotientByZero : Failure::kRemainderByZero);
    if ((i.seen_left() & Seen::kNegativeDividend) == 0) result->sign = Inst::Sign::kRarelyNegative;
  }
  const bool wraps = i.op() >= Op::kWrappingAdd && i.op() <= Op::kWrappingMultiply;
  if (!wraps && !IsFloat(left->rep) && op <= Opcode::kQuotient)
    result->site =
        Here(op == Opcode::kSubtract ? Failure::kSubtractionOverflow : Failure::kOverflow);
  return Emit(result);
}

void Builder::Calculate(const Instruction& i, Arithmetic operation) {
  if (i.kind() == Kind::kDyn) return CalculateDyn(i, operation);
  Set(i.a, Calculate(i, operation, slots_[i.b], Right(i)));
}

// Negates or complements.
void Builder::Invert(const Instruction& i) {
  if (i.kind() == Kind::kDyn || i.kind() == Kind::kI8) return Perform(i);
  Inst* value = slots_[i.b];
  if (i.op() == Op::kComplement) return Set(i.a, Binary(Opcode::kXor, value, -1));
  if (IsFloat(value->rep)) return Set(i.a, Emit(Opcode::kNegate, value->rep, {value}));
  Set(i.a, Calculate(i, Arithmetic::kSubtract, graph_.Constant(value->rep, 0), value));
}

void Builder::Test(const Instruction& i, Comparison comparison, const TestUse& use) {
  if (i.kind() == Kind::kDyn) return TestDyn(i, comparison, use);
  Inst* left = slots_[i.b];
  Inst* right = Right(i);
  const auto is_short = [](const Inst* text) { return text->IsConstant() && text->number <= 0; };
  const bool is_equality = comparison <= Comparison::kNotEqual;
  if (i.kind() != Kind::kStr || (is_equality && (is_short(left) || is_short(right))))
    return use({comparison}, left, right);
  if (is_equality) return use({Negated(comparison)}, StringsAreEqual(left, right), graph_.Int(0));
  const auto* compare = reinterpret_cast<const void*>(CompareStrings);
  use({comparison}, CallC(compare, Rep::kI32, {left, right}, Region::kStringBytes), graph_.Int(0));
}

void Builder::JumpIf(const Instruction& i, Comparison comparison, bool when, Label& target) {
  Test(i, comparison, [&](Condition condition, Inst* left, Inst* right) {
    Fork(condition, left, right, when, target, Likely::kEither, ChanceOfJump(i));
  });
}

void Builder::Materialize(const Instruction& i) {
  Test(i, Since<Comparison>(Op::kEqual, i.op()), [&](Condition condition, Inst* left, Inst* right) {
    Set(i.a, Compare(condition, left, right));
  });
}

Inst* Builder::Convert(Inst* value, Rep rep) {
  if (value->rep == rep) return value;
  if (IsFloat(value->rep) || IsFloat(rep)) return Emit(Opcode::kConvert, rep, {value});
  return Emit(rep == Rep::kI64 ? Opcode::kSignExtend : Opcode::kTruncate, rep, {value});
}

void Builder::ConvertNumber(const Instruction& i) {
  const auto kind = Since<Kind>(Op::kToInt8, i.op());
  if (kind == Kind::kI8 && IsFloat(slots_[i.b]->rep)) return Perform(i);
  Inst* value = Convert(slots_[i.b], RepOf(kind));
  Set(i.a, kind == Kind::kI8 ? Emit(Opcode::kExtendByte, Rep::kI32, {value}) : value);
}

}  // namespace fw::jit
