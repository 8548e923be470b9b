// Frames, comparisons and jumps, and the choice of code for each opcode.

#include "runtime/jit/a64/emitter.h"
#include "runtime/sched/interrupts.h"
#include "runtime/sched/scheduler.h"

namespace fw::jit::a64 {
namespace {

// After a comparison with a NaN, of the codes for decimals only kNE holds.
CondCode CodeOf(Condition condition, Rep rep) {
  using enum CondCode;
  constexpr CondCode kSigned[] = {kEQ, kNE, kLT, kLE, kGT, kGE};
  constexpr CondCode kUnsigned[] = {kEQ, kNE, kLO, kLS, kHI, kHS};
  constexpr CondCode kDecimal[] = {kEQ, kNE, kMI, kLS, kGT, kGE};
  const CondCode* codes = IsFloat(rep) ? kDecimal : condition.is_unsigned ? kUnsigned : kSigned;
  return codes[static_cast<int>(condition.comparison)];
}

}  // namespace

void Emitter::OpenFrame() {
  AddNumber(sp, sp, -(job_.frame.size + kWord));
  a_.str(kLink, ptr(sp, job_.frame.size));
}

void Emitter::JumpIfStackIsFull(const Label& label) {
  Copy(kRight, InMemory(static_cast<const void*>(&sched::stack.native_limit)), Rep::kI64);
  a_.mov(kLeft, sp);
  a_.cmp(kLeft, kRight);
  a_.b_lo(label);
}

void Emitter::Return(bool has_failed) {
  a_.ldr(kLink, ptr(sp, job_.frame.size));
  AddNumber(sp, sp, job_.frame.size + kWord);
  a_.mov(kStatus, has_failed ? 1 : 0);
  a_.ret(kLink);
}

// Compares two inputs, and gives the code that holds if the condition does. It spares kResult.
CondCode Emitter::Compare(const Inst* inst, size_t first_input) {
  const Inst* left = inst->inputs[first_input];
  const Inst* right = inst->inputs[first_input + 1];
  if (IsFloat(left->rep)) {
    const Vec first = InFloatRegister(left, kLeftFloat);
    a_.fcmp(first, InFloatRegister(right, kRightFloat));
    return CodeOf(inst->condition, left->rep);
  }
  const bool is_mirrored = left->IsConstant();
  if (is_mirrored) std::swap(left, right);
  AddOrSubtract(Sized(kLink, left->rep), left, right, InstA64::kIdSubs, InstA64::kIdAdds);
  return CodeOf(is_mirrored ? inst->condition.Mirrored() : inst->condition, left->rep);
}

void Emitter::JumpIf(bool holds, const Inst* inst, size_t first_input, const Label& label) {
  const Inst* left = inst->inputs[first_input];
  if (!IsFloat(left->rep) && inst->inputs[first_input + 1]->IsConstant(0) &&
      inst->condition.comparison <= Comparison::kNotEqual) {
    const bool if_zero = (inst->condition.comparison == Comparison::kEqual) == holds;
    a_.emit(if_zero ? InstA64::kIdCbz : InstA64::kIdCbnz, InRegister(left, kLeft), label);
    return;
  }
  const CondCode code = Compare(inst, first_input);
  a_.b(holds ? code : negateCond(code), label);
}

// It jumps into a table of jumps.
void Emitter::Switch(const Block* block) {
  const Label table = a_.newLabel();
  const Gp choice = InRegister(block->last()->inputs[0], kLeft).x();
  a_.mov(kRight, block->successors.size() - 1);
  a_.cmp(choice, kRight);
  a_.b_hs(LabelOf(block->successors.back()));
  a_.adr(kRight, table);
  a_.add(kRight, kRight, choice, arm::lsl(2));
  a_.br(kRight);
  a_.bind(table);
  for (const Block* target : block->successors) a_.b(LabelOf(target));
}

// It changes only scratch registers, so it costs the code around it nothing.
void Emitter::Poll(const Inst* poll) {
  static_assert(sizeof(std::sig_atomic_t) == BytesOf(Rep::kI32));
  const Label done = a_.newLabel();
  Copy(kRight, InMemory(const_cast<const std::sig_atomic_t*>(&sched::is_poll_due)), Rep::kI32);
  a_.cbnz(kRight.w(), OutOfLine([=, this] {
            CallPreservingRegisters(reinterpret_cast<const void*>(HandleInterrupts));
            FailUnlessByteIsZero(kFunction, poll->site);
            a_.b(done);
          }));
  a_.bind(done);
}

void Emitter::Compute(const Inst* inst) {
  using enum Opcode;
  using enum InstA64::Id;
  const bool is_float = IsFloat(inst->rep);
  if (inst->IsChecked() && !inst->Is(kQuotient)) return CheckedOperation(inst);
  switch (inst->op) {
    case kAdd: return is_float ? FloatOperation(inst, kIdFadd_v) : Sum(inst, kIdAdd, kIdSub);
    case kSubtract: return is_float ? FloatOperation(inst, kIdFsub_v) : Sum(inst, kIdSub, kIdAdd);
    case kMultiply:
      return is_float ? FloatOperation(inst, kIdFmul_v) : IntegerOperation(inst, kIdMul);
    case kDivide: return FloatOperation(inst, kIdFdiv_v);
    case kQuotient:
    case kRemainder: return Divide(inst);
    case kAnd: return Bitwise(inst, kIdAnd);
    case kOr: return Bitwise(inst, kIdOrr);
    case kXor: return Bitwise(inst, kIdEor);
    case kShiftLeft: return Shift(inst, kIdLsl);
    case kShiftRight: return Shift(inst, kIdAsr);
    case kShiftRightUnsigned: return Shift(inst, kIdLsr);
    case kRotateRight: return Shift(inst, kIdRor);
    case kNegate: return FloatOperation(inst, kIdFneg_v);
    case kSqrt: return FloatOperation(inst, kIdFsqrt_v);
    case kAbs: return FloatOperation(inst, kIdFabs_v);
    case kFloor: return FloatOperation(inst, kIdFrintm_v);
    case kCeil: return FloatOperation(inst, kIdFrintp_v);
    case kExtendByte:
    case kSignExtend:
    case kZeroExtend:
    case kTruncate: return Extend(inst);
    case kConvert: return Convert(inst);
    case kBitcast: return Put(PlaceOf(inst), inst->inputs[0]);
    case kCompare: a_.cset(Target(inst), Compare(inst)); return Finish(inst, Target(inst));
    case kSelect: return Select(inst);
    case kAddress: PutAddress(Target(inst), inst); return Finish(inst, Target(inst));
    case kStringBytes: return StringBytes(inst);
    case kLoad: return Load(inst);
    case kAllocate: return Allocate(inst);
    case kStore: return Store(inst);
    case kPoll: return Poll(inst);
    case kPrefetch: return Prefetch(inst);
    default: std::abort();
  }
}

}  // namespace fw::jit::a64
