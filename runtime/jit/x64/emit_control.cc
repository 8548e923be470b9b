// Frames, comparisons and jumps, and the choice of code for each opcode.

#include "runtime/jit/x64/emitter.h"
#include "runtime/sched/interrupts.h"
#include "runtime/sched/scheduler.h"

namespace fw::jit::x64 {
namespace {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): the registers' names.

CondCode CodeOf(Condition condition) {
  using enum CondCode;
  constexpr CondCode kSigned[] = {kE, kNE, kL, kLE, kG, kGE};
  constexpr CondCode kUnsigned[] = {kE, kNE, kB, kBE, kA, kAE};
  return (condition.is_unsigned ? kUnsigned : kSigned)[static_cast<int>(condition.comparison)];
}

}  // namespace

void Emitter::JumpIfStackIsFull(const Label& label) {
  a_.cmp(rsp, Absolute(static_cast<const void*>(&sched::stack.native_limit), rax));
  a_.jb(label);
}

void Emitter::Return(bool has_failed) {
  a_.add(rsp, job_.frame.size);  // Clears the carry.
  if (has_failed) a_.stc();
  a_.ret();
}

// Compares two inputs, and gives the code that holds if the condition does.
CondCode Emitter::Compare(const Inst* inst, size_t first_input) {
  const Inst* left = inst->inputs[first_input];
  const Inst* right = inst->inputs[first_input + 1];
  if (!IsFloat(left->rep)) {
    const bool is_mirrored = left->IsConstant();
    if (is_mirrored) std::swap(left, right);
    const Operand second = AnyOperand(right, rdx);
    const Operand first = second.isMem() ? InRegister(left, rax) : RegisterOrMemory(left, rax);
    right->IsConstant(0) && first.isReg() ? a_.emit(Inst86::kIdTest, first, first)
                                          : a_.emit(Inst86::kIdCmp, first, second);
    return CodeOf(is_mirrored ? inst->condition.Mirrored() : inst->condition);
  }
  // With a NaN, only "above" and "above or equal" are false.
  const bool is_single = left->rep == Rep::kF32;
  const Comparison comparison = inst->condition.comparison;
  if (comparison == Comparison::kLess || comparison == Comparison::kLessEqual)
    std::swap(left, right);
  const Xmm first = InFloatRegister(left);
  if (comparison > Comparison::kNotEqual) {
    a_.emit(is_single ? Inst86::kIdVucomiss : Inst86::kIdVucomisd, first,
            RegisterOrMemory(right, rax));
    return Holds(comparison, 0, 0) ? CondCode::kAE : CondCode::kA;
  }
  a_.emit(is_single ? Inst86::kIdVcmpss : Inst86::kIdVcmpsd, kScratchFloat, first,
          RegisterOrMemory(right, rax), asmjit::Imm(CmpImm::kEQ));
  a_.vmovd(eax, kScratchFloat);
  a_.test(eax, eax);
  return comparison == Comparison::kEqual ? CondCode::kNZ : CondCode::kZ;
}

void Emitter::JumpIf(bool holds, const Inst* inst, size_t first_input, const Label& label) {
  const CondCode code = Compare(inst, first_input);
  a_.j(holds ? code : negateCond(code), label);
}

void Emitter::Switch(const Block* block) {
  const Label table = OutOfLine([this, block] {
    for (const Block* target : block->successors) a_.embedLabel(LabelOf(target));
  });
  const Gp choice = InRegister(block->last()->inputs[0], rdx);
  a_.cmp(choice, block->successors.size() - 1);
  a_.jae(LabelOf(block->successors.back()));
  a_.lea(rax, ptr(table));
  a_.jmp(qword_ptr(rax, choice.r64(), 3));
}

// It changes no register, so it costs the code around it nothing.
void Emitter::Poll(const Inst* poll) {
  const Label done = a_.newLabel();
  const Mem flag = Absolute(const_cast<const std::sig_atomic_t*>(&sched::is_poll_due), rax);
  a_.cmp(Bytes(flag, sizeof(std::sig_atomic_t)), 0);
  a_.jne(OutOfLine([=, this] {
    CallPreservingRegisters(reinterpret_cast<const void*>(HandleInterrupts));
    a_.test(al, al);
    a_.jnz(Failing(poll->site));
    a_.jmp(done);
  }));
  a_.bind(done);
}

void Emitter::Compute(const Inst* inst) {
  using enum Opcode;
  const bool is_float = IsFloat(inst->rep);
  if (inst->IsChecked() && !inst->Is(kQuotient)) return CheckedOperation(inst);
  switch (inst->op) {
    case kAdd:
      return is_float ? FloatOperation(inst, Inst86::kIdVaddss, Inst86::kIdVaddsd) : Add(inst);
    case kSubtract:
      return is_float ? FloatOperation(inst, Inst86::kIdVsubss, Inst86::kIdVsubsd)
                      : IntegerOperation(inst, Inst86::kIdSub);
    case kMultiply:
      return is_float ? FloatOperation(inst, Inst86::kIdVmulss, Inst86::kIdVmulsd) : Multiply(inst);
    case kDivide: return FloatOperation(inst, Inst86::kIdVdivss, Inst86::kIdVdivsd);
    case kQuotient:
    case kRemainder: return Divide(inst);
    case kAnd: return And(inst);
    case kOr: return IntegerOperation(inst, Inst86::kIdOr);
    case kXor: return IntegerOperation(inst, Inst86::kIdXor);
    case kShiftLeft: return Shift(inst, Inst86::kIdShl, Inst86::kIdShlx);
    case kShiftRight: return Shift(inst, Inst86::kIdSar, Inst86::kIdSarx);
    case kShiftRightUnsigned: return Shift(inst, Inst86::kIdShr, Inst86::kIdShrx);
    case kRotateRight:
      a_.rorx(Target(inst), InRegister(inst->inputs[0], rax), inst->inputs[1]->number);
      return Finish(inst, Target(inst));
    case kNegate:
    case kSqrt:
    case kAbs:
    case kFloor:
    case kCeil: return FloatUnary(inst);
    case kExtendByte:
    case kSignExtend:
    case kZeroExtend:
    case kTruncate: return Extend(inst);
    case kConvert: return is_float ? Convert(inst) : ToInteger(inst);
    case kBitcast: return Bitcast(inst);
    case kCompare:
      a_.set(Compare(inst), al);
      a_.movzx(Target(inst), al);
      return Finish(inst, Target(inst));
    case kSelect: return Select(inst);
    case kAddress: a_.lea(Target(inst), AddressOf(inst)); return Finish(inst, Target(inst));
    case kStringBytes: return StringBytes(inst);
    case kLoad: return Load(inst);
    case kAllocate: return Allocate(inst);
    case kStore: return Store(inst);
    case kPoll: return Poll(inst);
    case kPrefetch: a_.prefetcht0(ptr(InRegister(inst->inputs[0], rax))); return;
    default: std::abort();
  }
}

}  // namespace fw::jit::x64
