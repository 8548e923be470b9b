// Arithmetic and conversions. A product is never fused with a sum, since each must round.

#include <asmjit/arm/a64utils.h>

#include <algorithm>
#include <bit>

#include "runtime/jit/a64/emitter.h"
#include "runtime/jit/emit/reciprocal.h"

namespace fw::jit::a64 {

// An immediate has twelve bits and no sign. The opposite instruction sets the same flags.
void Emitter::AddOrSubtract(const Gp& target, const Inst* left, const Inst* right, InstId id,
                            InstId opposite) {
  const Gp first = InRegister(left, kLeft);
  if (right->IsConstant() && right->number > -(1 << 12) && right->number < 1 << 12) {
    a_.emit(right->number < 0 ? opposite : id, target, first, std::abs(right->number));
  } else {
    a_.emit(id, target, first, InRegister(right, kRight, left->rep));
  }
}

void Emitter::Sum(const Inst* inst, InstId id, InstId opposite) {
  AddOrSubtract(Target(inst), inst->inputs[0], inst->inputs[1], id, opposite);
  Finish(inst, Target(inst));
}

void Emitter::IntegerOperation(const Inst* inst, InstId id) {
  const Gp left = InRegister(inst->inputs[0], kLeft, inst->rep);
  a_.emit(id, Target(inst), left, InRegister(inst->inputs[1], kRight, inst->rep));
  Finish(inst, Target(inst));
}

// Only a repeated run of ones can be an immediate.
void Emitter::Bitwise(const Inst* inst, InstId id) {
  const Inst* right = inst->inputs[1];
  const int bits = 8 * BytesOf(inst->rep);
  const uint64_t mask = right->number & (UINT64_MAX >> (64 - bits));
  if (!right->IsConstant() || !arm::Utils::isLogicalImm(mask, bits))
    return IntegerOperation(inst, id);
  a_.emit(id, Target(inst), InRegister(inst->inputs[0], kLeft, inst->rep), asmjit::Imm(mask));
  Finish(inst, Target(inst));
}

void Emitter::Shift(const Inst* inst, InstId id) {
  if (!inst->inputs[1]->IsConstant()) return IntegerOperation(inst, id);
  a_.emit(id, Target(inst), InRegister(inst->inputs[0], kLeft, inst->rep),
          inst->inputs[1]->number & (8 * BytesOf(inst->rep) - 1));
  Finish(inst, Target(inst));
}

// The error shows both inputs, so the result takes the place of none until it has passed.
void Emitter::CheckedOperation(const Inst* inst) {
  const bool multiplies = inst->Is(Opcode::kMultiply);
  const auto is_lost = [&](const Inst* input) {
    return emit::SamePlace(PlaceOf(input), Target(inst));
  };
  const Gp target = multiplies || std::ranges::any_of(inst->inputs, is_lost)
                        ? Sized(kResult, inst->rep)
                        : Target(inst);
  if (multiplies) {
    CheckedMultiply(inst);
  } else if (inst->Is(Opcode::kAdd)) {
    AddOrSubtract(target, inst->inputs[0], inst->inputs[1], InstA64::kIdAdds, InstA64::kIdSubs);
  } else {
    AddOrSubtract(target, inst->inputs[0], inst->inputs[1], InstA64::kIdSubs, InstA64::kIdAdds);
  }
  const Label done = a_.newLabel();
  a_.b(multiplies ? CondCode::kNE : CondCode::kVS, OutOfLine([=, this] {
         if (inst->IsPredicated()) JumpIf(false, inst, 2, done);
         FailWithInputs(inst);
       }));
  a_.bind(done);
  Finish(inst, target);
}

// Into kResult. It compares the whole product with its lower half, extended.
void Emitter::CheckedMultiply(const Inst* inst) {
  const Gp left = InRegister(inst->inputs[0], kLeft, inst->rep);
  const Gp right = InRegister(inst->inputs[1], kRight, inst->rep);
  if (inst->rep == Rep::kI32) {
    a_.smull(kResult, left, right);
    a_.sxtw(kLink, kResult.w());
    a_.cmp(kLink, kResult);
  } else {
    a_.mul(kResult, left, right);
    a_.smulh(kLink, left, right);
    a_.cmp(kLink, kResult, arm::asr(63));
  }
}

void Emitter::Divide(const Inst* inst) {
  const Gp dividend = InRegister(inst->inputs[0], kLeft, inst->rep);
  const Gp quotient = Sized(kResult, inst->rep);
  emit::CanUseReciprocal(inst)
      ? DivideByConstant(inst, dividend)
      : DivideByAnything(inst, dividend, InRegister(inst->inputs[1], kRight, inst->rep));
  if (inst->Is(Opcode::kQuotient)) return Finish(inst, quotient);
  a_.msub(Target(inst), quotient, InRegister(inst->inputs[1], kRight, inst->rep), dividend);
  Finish(inst, Target(inst));
}

// Into kResult. The minimum divided by -1 wraps, and only the minimum overflows on subtracting 1.
void Emitter::DivideByAnything(const Inst* inst, const Gp& dividend, const Gp& divisor) {
  if (inst->IsChecked()) {
    const Label fits = a_.newLabel();
    a_.cmn(divisor, 1);
    a_.b_eq(OutOfLine([=, this] {
      a_.cmp(dividend, 1);
      a_.b_vc(fits);
      FailWithInputs(inst);
    }));
    a_.bind(fits);
  }
  a_.sdiv(Sized(kResult, inst->rep), dividend, divisor);
}

// Into kResult.
void Emitter::DivideByConstant(const Inst* inst, const Gp& dividend) {
  const auto divisor = static_cast<uint64_t>(inst->inputs[1]->number);
  const int bits = 8 * BytesOf(inst->rep);
  const int log = std::bit_width(divisor - 1);
  const bool may_be_negative = inst->sign != Inst::Sign::kNeverNegative;
  const Gp quotient = Sized(kResult, inst->rep);
  if (std::has_single_bit(divisor)) {
    if (may_be_negative) {
      a_.asr(quotient, dividend, bits - 1);
      a_.add(quotient, dividend, quotient, arm::lsr(bits - log));
    }
    a_.asr(quotient, may_be_negative ? quotient : dividend, log);
    return;
  }
  a_.mov(kRight, emit::Reciprocal(divisor, bits));
  if (bits == 32) {
    a_.sxtw(kResult, dividend);
    a_.mul(kResult, kResult, kRight);
    a_.asr(kResult, kResult, 31 + log);
  } else {
    a_.smulh(kResult, dividend, kRight);  // The reciprocal is taken as negative, so add the rest.
    a_.add(kResult, kResult, dividend);
    a_.asr(kResult, kResult, log - 1);
  }
  if (may_be_negative) a_.sub(quotient, quotient, dividend, arm::asr(bits - 1));
}

void Emitter::FloatOperation(const Inst* inst, InstId id) {
  const Vec left = InFloatRegister(inst->inputs[0], kLeftFloat);
  inst->inputs.size() == 1
      ? a_.emit(id, FloatTarget(inst), left)
      : a_.emit(id, FloatTarget(inst), left, InFloatRegister(inst->inputs[1], kRightFloat));
  Finish(inst, FloatTarget(inst));
}

void Emitter::Extend(const Inst* inst) {
  const Gp target = Target(inst);
  const Gp value = InRegister(inst->inputs[0], kLeft).w();
  if (inst->Is(Opcode::kExtendByte)) {
    a_.sxtb(target, value);
  } else if (inst->Is(Opcode::kSignExtend) && inst->sign != Inst::Sign::kNeverNegative) {
    a_.sxtw(target, value);
  } else if (inst->Is(Opcode::kTruncate) || target.id() != value.id()) {
    a_.mov(target.w(), value);
  }
  Finish(inst, target);
}

// To an integer, the machine's rule is the language's: it saturates, and NaN gives 0.
void Emitter::Convert(const Inst* inst) {
  const Inst* input = inst->inputs[0];
  if (!IsFloat(inst->rep)) {
    a_.fcvtzs(Target(inst), InFloatRegister(input, kLeftFloat));
    return Finish(inst, Target(inst));
  }
  IsFloat(input->rep) ? a_.fcvt(FloatTarget(inst), InFloatRegister(input, kLeftFloat))
                      : a_.scvtf(FloatTarget(inst), InRegister(input, kLeft));
  Finish(inst, FloatTarget(inst));
}

void Emitter::Select(const Inst* inst) {
  const CondCode code = Compare(inst);
  const Gp if_true = InRegister(inst->inputs[2], kLeft, inst->rep);
  a_.csel(Target(inst), if_true, InRegister(inst->inputs[3], kRight, inst->rep), code);
  Finish(inst, Target(inst));
}

}  // namespace fw::jit::a64
