// Blocks, comparisons, jumps and failures.

#include <algorithm>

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

// The parameters or results that start `insts`.
std::span<Inst* const> Leading(std::span<Inst* const> insts) {
  return {insts.begin(),
          std::ranges::find_if(insts, [](const Inst* inst) { return inst->op > Opcode::kResult; })};
}

}  // namespace

Emitter::Emitter(Assembler& assembler, const Job& job, Arena& code_arena)
    : a_(assembler),
      job_(job),
      code_arena_(code_arena),
      layout_(job.graph, job.allocation),
      failed_(a_.newLabel()) {
  labels_.resize(job.graph.blocks.size());
  for (const Block* block : layout_.order()) labels_[block->index] = a_.newLabel();
}

void Emitter::Run() {
  const Label unwind = a_.newLabel();
  a_.bind(job_.body);
  a_.sub(rsp, job_.frame.size);
  if (job_.frame.calls_scripts) {
    a_.cmp(rsp, Absolute(static_cast<const void*>(&sched::stack.native_limit), rax));
    a_.jb(OutOfLine([&] {
      a_.call(FailWithStackOverflow);
      a_.jmp(unwind);
    }));
  }
  Receive(Leading(job_.graph.blocks[0]->insts),
          job_.function != nullptr ? ParameterReps(*job_.function) : Few<Rep, 8>{Rep::kI64});
  const std::vector<const Block*>& order = layout_.order();
  for (size_t i = 0; i < order.size(); ++i)
    Emit(order[i], i + 1 < order.size() ? order[i + 1] : nullptr);
  while (!out_of_line_.empty()) {
    for (const auto& [label, emit] : std::exchange(out_of_line_, {})) {
      a_.bind(label);
      emit();
    }
  }
  a_.bind(failed_);
  a_.call(FailAt);
  a_.bind(unwind);
  a_.add(rsp, job_.frame.size);
  a_.stc();
  a_.ret();
  a_.align(asmjit::AlignMode::kData, sizeof(uint64_t));
  for (const auto& [bits, label] : pool_) {
    a_.bind(label);
    a_.embedUInt64(bits);
  }
  if (!pool_.empty()) a_.embedUInt64(0);
}

void Emitter::Emit(const Block* block, const Block* next) {
  if (layout_.StartsIteration(block)) a_.align(asmjit::AlignMode::kCode, 32);
  a_.bind(labels_[block->index]);
  saved_ = block->predecessors.size() == 1 ? saved_at_end_[block->predecessors[0]] : 0;
  const std::span<Inst* const> insts = block->insts;
  for (size_t i = 0; i + 1 < insts.size(); ++i) {
    insts[i]->Is(Opcode::kCall) ? Call(insts[i], Leading(insts.subspan(i + 1))) : Emit(insts[i]);
    if (const Operand place = insts[i]->rep != Rep::kNone ? PlaceOf(insts[i]) : Operand();
        place.isReg()) {
      saved_ &= ~SavedBit(place);
    }
  }
  saved_at_end_[block] = saved_;

  const Inst* last = block->last();
  if (last->Is(Opcode::kBranch)) return Branch(block, next);
  if (last->Is(Opcode::kSwitch)) return Switch(block);
  if (last->Is(Opcode::kReturn)) {
    Pass({last->inputs.data(), last->inputs.size()}, nullptr);
    a_.add(rsp, job_.frame.size);  // Clears the carry.
    a_.ret();
    return;
  }
  const Block* target = block->successors[0];
  Moves moves;
  for (const Inst* phi : target->phis) {
    const Inst* input = phi->inputs[target->PositionOf(block)];
    if (PlaceOf(phi) != PlaceOf(input)) moves.push_back({PlaceOf(phi), PlaceOf(input), input});
  }
  ParallelMove(moves);
  JumpTo(target, next);
}

void Emitter::JumpTo(const Block* block, const Block* next) {
  if (layout_.Destination(block) != next) a_.jmp(LabelOf(block));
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

void Emitter::Branch(const Block* block, const Block* next) {
  CondCode code = Compare(block->last());
  const Block* taken = block->successors[0];
  const Block* other = block->successors[1];
  if (layout_.Destination(taken) == next ||
      (layout_.Destination(other) != next && other->frequency > taken->frequency)) {
    std::swap(taken, other);
    code = negateCond(code);
  }
  a_.j(code, LabelOf(taken));
  JumpTo(other, next);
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

void Emitter::Check(const Inst* check) {
  a_.j(negateCond(Compare(check)), Failing(check->site, check));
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

Label Emitter::Failing(const Site* site, const Inst* check) {
  return OutOfLine([this, site, check] {
    if (check != nullptr && check->condition == kBelow) return FailWithInputs(check);
    a_.mov(rdi, site);
    a_.jmp(failed_);
  });
}

void Emitter::FailWithInputs(const Inst* inst) {
  Put(rdx, inst->inputs[1]);
  Put(rsi, inst->inputs[0]);
  if (inst->inputs[0]->rep == Rep::kI32) {
    a_.movsxd(rsi, esi);
    a_.movsxd(rdx, edx);
  }
  if (inst->Is(Opcode::kAdd) && inst->site->failure == Failure::kSubtractionOverflow) a_.neg(rdx);
  a_.mov(rdi, inst->site);
  a_.jmp(failed_);
}

void Emitter::Emit(const Inst* inst) {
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
    case kCopy: return Put(PlaceOf(inst), inst->inputs[0]);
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
    case kCheck: return Check(inst);
    default: return;  // Parameters and results have already been received.
  }
}

}  // namespace fw::jit::x64
