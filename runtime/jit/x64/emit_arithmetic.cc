// Arithmetic and conversions.

#include <algorithm>
#include <bit>

#include "runtime/jit/emit/reciprocal.h"
#include "runtime/jit/x64/emitter.h"

namespace fw::jit::x64 {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): the registers' names.
using asmjit::Imm;
using asmjit::InstId;
using emit::Reciprocal;

void Emitter::IntegerOperation(const Inst* inst, InstId id) {
  const Inst* left = inst->inputs[0];
  const Inst* right = inst->inputs[1];
  Gp target = Target(inst);
  if (PlaceOf(right) == target && id != Inst86::kIdSub) std::swap(left, right);
  if (PlaceOf(right) == target && left != right) target = Sized(rax, inst->rep);
  Put(target, left);
  const bool is_wide = right->IsConstant() && !std::in_range<int32_t>(right->number);
  a_.emit(id, target,
          is_wide                 ? Pooled(right->number)
          : id == Inst86::kIdImul ? RegisterOrMemory(right, rdx)
                                  : AnyOperand(right, rdx));
  Finish(inst, target);
}

void Emitter::Add(const Inst* inst) {
  const Gp target = Target(inst);
  const Operand left = PlaceOf(inst->inputs[0]);
  if (!left.isReg() || left == target) return IntegerOperation(inst, Inst86::kIdAdd);
  const Operand right =
      inst->inputs[1]->IsConstant() ? AnyOperand(inst->inputs[1], rdx) : PlaceOf(inst->inputs[1]);
  if (right.isMem() || right == target) return IntegerOperation(inst, Inst86::kIdAdd);
  const Gp base = left.as<Gp>().r64();
  a_.lea(target, right.isImm() ? ptr(base, right.as<Imm>().valueAs<int32_t>())
                               : ptr(base, right.as<Gp>().r64()));
  Finish(inst, target);
}

void Emitter::And(const Inst* inst) {
  if (!inst->inputs[1]->IsConstant(UINT8_MAX)) return IntegerOperation(inst, Inst86::kIdAnd);
  a_.movzx(Target(inst).r32(), InRegister(inst->inputs[0], rax).r8());
  Finish(inst, Target(inst));
}

void Emitter::Multiply(const Inst* inst) {
  const Inst* right = inst->inputs[1];
  if (!right->IsConstant() || !std::in_range<int32_t>(right->number))
    return IntegerOperation(inst, Inst86::kIdImul);
  const Gp left = InRegister(inst->inputs[0], rdx);
  if (right->IsConstant(3) || right->IsConstant(5) || right->IsConstant(9)) {
    a_.lea(Target(inst),
           ptr(left.r64(), left.r64(), std::countr_zero<uint64_t>(right->number - 1)));
  } else {
    a_.imul(Target(inst), left, right->number);
  }
  Finish(inst, Target(inst));
}

// The error shows both inputs. A sum may take the place of one, since it can be undone.
void Emitter::CheckedOperation(const Inst* inst) {
  const Inst* left = inst->inputs[0];
  const Inst* right = inst->inputs[1];
  const bool multiplies = inst->Is(Opcode::kMultiply);
  Gp target = Target(inst);
  if (PlaceOf(right) == target && !inst->Is(Opcode::kSubtract)) std::swap(left, right);
  const auto is_lost = [&](const Inst* input) { return input != left && PlaceOf(input) == target; };
  if (PlaceOf(right) == target || (multiplies && PlaceOf(left) == target) ||
      std::ranges::any_of(inst->inputs, is_lost))
    target = Sized(rax, inst->rep);
  const Operand other = AnyOperand(right, rdx);
  const InstId id = multiplies               ? Inst86::kIdImul
                    : inst->Is(Opcode::kAdd) ? Inst86::kIdAdd
                                             : Inst86::kIdSub;
  if (multiplies && other.isImm()) {
    a_.emit(id, target, RegisterOrMemory(left, rax), other);
  } else {
    Put(target, left);
    a_.emit(id, target, other);
  }
  const Label done = inst->IsPredicated() ? a_.newLabel() : Label();
  a_.jo(OutOfLine([=, this] {
    if (PlaceOf(left) == target)
      a_.emit(id == Inst86::kIdAdd ? Inst86::kIdSub : Inst86::kIdAdd, target, other);
    if (done.isValid()) JumpIf(false, inst, 2, done);
    FailWithInputs(inst);
  }));
  if (done.isValid()) a_.bind(done);
  Finish(inst, target);
}

void Emitter::Shift(const Inst* inst, InstId by_constant, InstId by_register) {
  const Gp target = Target(inst);
  if (inst->inputs[1]->IsConstant()) {
    Put(target, inst->inputs[0]);
    a_.emit(by_constant, target, Imm(inst->inputs[1]->number & (8 * BytesOf(inst->rep) - 1)));
  } else {
    const Gp count = InRegister(inst->inputs[1], rdx);
    a_.emit(by_register, target, RegisterOrMemory(inst->inputs[0], rax), count);
  }
  Finish(inst, target);
}

void Emitter::Divide(const Inst* inst) {
  if (!emit::CanUseReciprocal(inst)) return DivideByAnything(inst);
  const auto by = static_cast<uint64_t>(inst->inputs[1]->number);
  const Operand dividend = PlaceOf(inst->inputs[0]);
  if (inst->sign == Inst::Sign::kAny) return DivideSigned(inst, dividend, by);
  const Label done = a_.newLabel();
  if (inst->sign == Inst::Sign::kRarelyNegative) {
    dividend.isReg() ? a_.emit(Inst86::kIdTest, dividend, dividend)
                     : a_.emit(Inst86::kIdCmp, dividend, Imm(0));
    a_.js(OutOfLine([=, this] {
      DivideSigned(inst, dividend, by);
      a_.jmp(done);
    }));
  }
  DivideUnsigned(inst, dividend, by);
  a_.bind(done);
}

// The machine traps on the minimum divided by -1, so that divisor is done by negating.
void Emitter::DivideByAnything(const Inst* inst) {
  const Inst* right = inst->inputs[1];
  const Gp low = Sized(rax, inst->rep);
  const Gp high = Sized(rdx, inst->rep);
  Operand divisor = right->IsConstant() ? Pooled(right->number) : PlaceOf(right);
  if (divisor.isMem()) divisor.as<Mem>().setSize(low.size());
  const Label done = a_.newLabel();
  Put(low, inst->inputs[0]);
  a_.emit(Inst86::kIdCmp, divisor, Imm(-1));
  a_.je(OutOfLine([=, this] {
    a_.neg(low);
    if (inst->IsChecked()) a_.jo(OutOfLine([=, this] { FailWithInputs(inst); }));
    a_.xor_(edx, edx);
    a_.jmp(done);
  }));
  inst->rep == Rep::kI32 ? a_.cdq() : a_.cqo();
  a_.emit(Inst86::kIdIdiv, divisor);
  a_.bind(done);
  Finish(inst, inst->Is(Opcode::kQuotient) ? low : high);
}

// Of a dividend that is not negative, by multiplying with the reciprocal.
void Emitter::DivideUnsigned(const Inst* inst, const Operand& dividend, uint64_t divisor) {
  const bool is_quotient = inst->Is(Opcode::kQuotient);
  const int log = std::bit_width(divisor - 1);
  if (std::has_single_bit(divisor) && (is_quotient || log < 32)) {
    Copy(Target(inst), dividend, inst->rep);
    is_quotient ? a_.shr(Target(inst), log) : a_.and_(Target(inst), divisor - 1);
    return Finish(inst, Target(inst));
  }
  if (std::has_single_bit(divisor)) return DivideSigned(inst, dividend, divisor);
  if (inst->rep == Rep::kI64) {
    a_.mov(rax, Reciprocal(divisor, 64));
    a_.emit(Inst86::kIdMul, dividend);
    a_.shr(rdx, log - 1);
    return FinishDivision(inst, dividend, divisor);
  }
  const Gp value = InRegister(inst->inputs[0], rax).r64();
  a_.mov(rdx, is_quotient ? Reciprocal(divisor, 32) : UINT64_MAX / divisor + 1);
  a_.imul(rdx, value);
  if (is_quotient) {
    a_.shr(rdx, 31 + log);
    return Finish(inst, rdx);
  }
  // That is the quotient's fraction, which times the divisor is the remainder.
  a_.mov(eax, divisor);
  a_.mulx(Target(inst).r64(), rdx, rax);
  Finish(inst, Target(inst));
}

void Emitter::DivideSigned(const Inst* inst, const Operand& dividend, uint64_t divisor) {
  const int bits = 8 * BytesOf(inst->rep);
  const int log = std::bit_width(divisor - 1);
  const Gp low = Sized(rax, inst->rep);
  const Gp quotient = Sized(rdx, inst->rep);
  if (std::has_single_bit(divisor)) {
    Copy(quotient, dividend, inst->rep);
    a_.sar(quotient, bits - 1);
    a_.shr(quotient, bits - log);
    a_.emit(Inst86::kIdAdd, quotient, dividend);
    a_.sar(quotient, log);
    return FinishDivision(inst, dividend, divisor);
  }
  a_.mov(rax, Reciprocal(divisor, bits));
  if (bits == 32) {
    a_.emit(Inst86::kIdMovsxd, rdx, dividend);
    a_.imul(rdx, rax);
    a_.sar(rdx, 31 + log);
  } else {
    a_.emit(Inst86::kIdImul, dividend);  // The reciprocal is taken as negative, so add the rest.
    a_.emit(Inst86::kIdAdd, rdx, dividend);
    a_.sar(rdx, log - 1);
  }
  Copy(low, dividend, inst->rep);
  a_.sar(low, bits - 1);
  a_.sub(quotient, low);
  FinishDivision(inst, dividend, divisor);
}

// With the quotient in rdx.
void Emitter::FinishDivision(const Inst* inst, const Operand& dividend, uint64_t divisor) {
  const Gp quotient = Sized(rdx, inst->rep);
  if (inst->Is(Opcode::kQuotient)) return Finish(inst, quotient);
  divisor <= INT32_MAX ? a_.imul(quotient, quotient, divisor) : a_.imul(quotient, Pooled(divisor));
  Copy(Target(inst), dividend, inst->rep);
  a_.sub(Target(inst), quotient);
  Finish(inst, Target(inst));
}

void Emitter::FloatOperation(const Inst* inst, InstId single, InstId wide) {
  const Xmm left = InFloatRegister(inst->inputs[0]);
  a_.emit(inst->rep == Rep::kF32 ? single : wide, FloatTarget(inst), left,
          RegisterOrMemory(inst->inputs[1], rax));
  Finish(inst, FloatTarget(inst));
}

// All but negation are only of a deci.
void Emitter::FloatUnary(const Inst* inst) {
  const uint64_t sign = uint64_t{1} << (8 * BytesOf(inst->rep) - 1);
  const Xmm target = FloatTarget(inst);
  const Xmm value = InFloatRegister(inst->inputs[0]);
  switch (inst->op) {
    case Opcode::kNegate: a_.vxorps(target, value, Pooled(sign)); break;
    case Opcode::kAbs: a_.vandps(target, value, Pooled(sign - 1)); break;
    case Opcode::kSqrt: a_.vsqrtsd(target, value, value); break;
    default:
      a_.vroundsd(
          target, value, value,
          (inst->Is(Opcode::kFloor) ? RoundImm::kDown : RoundImm::kUp) | RoundImm::kSuppress);
  }
  Finish(inst, target);
}

void Emitter::Extend(const Inst* inst) {
  const Gp target = Target(inst);
  const Gp value = InRegister(inst->inputs[0], rax);
  if (inst->Is(Opcode::kExtendByte)) {
    a_.movsx(target, value.r8());
  } else if (inst->Is(Opcode::kSignExtend) && inst->sign != Inst::Sign::kNeverNegative) {
    a_.movsxd(target, value);
  } else if (inst->Is(Opcode::kTruncate) || target.id() != value.id()) {
    a_.mov(target.r32(), value.r32());
  }
  Finish(inst, target);
}

// To a decimal.
void Emitter::Convert(const Inst* inst) {
  const Inst* input = inst->inputs[0];
  const bool to_single = inst->rep == Rep::kF32;
  const Xmm target = FloatTarget(inst);
  if (IsFloat(input->rep)) {
    const Xmm value = InFloatRegister(input);
    a_.emit(to_single ? Inst86::kIdVcvtsd2ss : Inst86::kIdVcvtss2sd, target, value, value);
  } else {
    a_.vxorps(target, target, target);  // So that it does not wait for the register's last value.
    a_.emit(to_single ? Inst86::kIdVcvtsi2ss : Inst86::kIdVcvtsi2sd, target, target,
            RegisterOrMemory(input, rax));
  }
  Finish(inst, target);
}

// The machine gives the minimum for whatever is out of range, and that one value overflows on
// subtracting 1. Those cases go to the language's own rule.
void Emitter::ToInteger(const Inst* inst) {
  const bool from_single = inst->inputs[0]->rep == Rep::kF32;
  const Gp target = Target(inst);
  const Xmm value = InFloatRegister(inst->inputs[0]);
  const Label done = a_.newLabel();
  a_.emit(from_single ? Inst86::kIdVcvttss2si : Inst86::kIdVcvttsd2si, target, value);
  a_.cmp(target, 1);
  a_.jo(OutOfLine([=, this] {
    if (from_single) a_.vcvtss2sd(kScratchFloat, value, value);
    a_.vmovq(rdx, from_single ? kScratchFloat : value);
    CallPreservingRegisters(reinterpret_cast<const void*>(
        inst->rep == Rep::kI32 ? Saturate<int32_t> : Saturate<int64_t>));
    a_.mov(target, Sized(rax, inst->rep));
    a_.jmp(done);
  }));
  a_.bind(done);
  Finish(inst, target);
}

void Emitter::Bitcast(const Inst* inst) {
  const Operand from = PlaceOf(inst->inputs[0]);
  const Operand to = PlaceOf(inst);
  if (from.isReg() && to.isReg()) {
    a_.emit(Inst86::kIdVmovq, to, from);
  } else {
    Put(to, inst->inputs[0]);
  }
}

void Emitter::Select(const Inst* inst) {
  CondCode code = Compare(inst);
  const Inst* if_true = inst->inputs[2];
  const Inst* if_false = inst->inputs[3];
  const Gp target = Target(inst);
  if (PlaceOf(if_true) == target) {
    std::swap(if_true, if_false);
    code = negateCond(code);
  }
  Put(target, if_false);
  a_.emit(Inst86::cmovccFromCond(code), target, RegisterOrMemory(if_true, rdx));
  Finish(inst, target);
}

}  // namespace fw::jit::x64
