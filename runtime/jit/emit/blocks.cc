// The walk over the blocks, and the code that is out of line.

#include <algorithm>
#include <utility>

#include "runtime/jit/emit/emitter.h"

namespace fw::jit::emit {
namespace {

// The parameters or results that start `insts`.
std::span<Inst* const> Leading(std::span<Inst* const> insts) {
  return {insts.begin(),
          std::ranges::find_if(insts, [](const Inst* inst) { return inst->op > Opcode::kResult; })};
}

}  // namespace

Emitter::Emitter(asmjit::BaseAssembler& assembler, const Job& job)
    : job_(job),
      assembler_(assembler),
      layout_(job.graph, job.allocation),
      failed_(assembler.newLabel()) {
  labels_.resize(job.graph.blocks.size());
  for (const Block* block : layout_.order()) labels_[block->index] = assembler.newLabel();
}

void Emitter::Run() {
  const Label unwind = assembler_.newLabel();
  assembler_.bind(job_.body);
  OpenFrame();
  if (job_.frame.calls_scripts) {
    JumpIfStackIsFull(OutOfLine([&] {
      CallAddress(reinterpret_cast<const void*>(FailWithStackOverflow));
      Jump(unwind);
    }));
  }
  Receive(Leading(job_.graph.blocks[0]->insts),
          job_.function != nullptr ? ParameterReps(*job_.function) : Few<Rep, 8>{Rep::kI64});
  const std::vector<const Block*>& order = layout_.order();
  const auto first_cold = std::ranges::find(order.begin() + 1, order.end(), true, &Block::is_cold);
  Emit({order.begin(), first_cold});
  assembler_.section(job_.cold);
  Emit({first_cold, order.end()});
  while (!out_of_line_.empty()) {
    for (const auto& [label, emit] : std::exchange(out_of_line_, {})) {
      assembler_.bind(label);
      emit();
    }
  }
  assembler_.bind(failed_);
  CallAddress(reinterpret_cast<const void*>(FailAt));
  assembler_.bind(unwind);
  Return(true);
  assembler_.section(assembler_.code()->textSection());
}

void Emitter::Emit(std::span<const Block* const> blocks) {
  for (size_t i = 0; i < blocks.size(); ++i)
    Emit(blocks[i], i + 1 < blocks.size() ? blocks[i + 1] : nullptr);
}

void Emitter::Emit(const Block* block, const Block* next) {
  if (layout_.StartsIteration(block)) AlignLoop();
  assembler_.bind(labels_[block->index]);
  saved_ = block->predecessors.size() == 1 ? saved_at_end_[block->predecessors[0]] : 0;
  const Values insts = block->insts;
  for (size_t i = 0; i + 1 < insts.size(); ++i) {
    const Inst* inst = insts[i];
    switch (inst->op) {
      case Opcode::kParameter:
      case Opcode::kResult: break;  // They have already been received.
      case Opcode::kCopy: Put(PlaceOf(inst), inst->inputs[0]); break;
      case Opcode::kCheck: Check(inst); break;
      case Opcode::kCall: Call(inst, Leading(insts.subspan(i + 1))); break;
      default: Compute(inst);
    }
    if (saved_ == 0 || inst->rep == Rep::kNone) continue;
    if (const Operand place = PlaceOf(inst); place.isReg()) saved_ &= ~SavedBit(place);
  }
  saved_at_end_[block] = saved_;
  Leave(block, next);
}

void Emitter::Leave(const Block* block, const Block* next) {
  const Inst* last = block->last();
  if (last->Is(Opcode::kBranch)) return Branch(block, next);
  if (last->Is(Opcode::kSwitch)) return Switch(block);
  if (last->Is(Opcode::kReturn)) {
    Pass({last->inputs.data(), last->inputs.size()});
    return Return(false);
  }
  const Block* target = block->successors[0];
  Moves moves;
  for (const Inst* phi : target->phis) {
    const Inst* input = phi->inputs[target->PositionOf(block)];
    const Move move{PlaceOf(phi), PlaceOf(input), input};
    if (move.to != move.from) moves.push_back(move);
  }
  ParallelMove(moves);
  JumpTo(target, next);
}

void Emitter::JumpTo(const Block* block, const Block* next) {
  if (layout_.Destination(block) != next) Jump(LabelOf(block));
}

void Emitter::Branch(const Block* block, const Block* next) {
  const Block* taken = block->successors[0];
  const Block* other = block->successors[1];
  const bool is_inverted =
      layout_.Destination(taken) == next ||
      (layout_.Destination(other) != next && other->frequency > taken->frequency);
  if (is_inverted) std::swap(taken, other);
  JumpIf(!is_inverted, block->last(), 0, LabelOf(taken));
  JumpTo(other, next);
}

void Emitter::Check(const Inst* check) {
  JumpIf(false, check, 0,
         check->condition == kBelow ? OutOfLine([this, check] { FailWithInputs(check); })
                                    : Failing(check->site));
}

Label Emitter::OutOfLine(std::function<void()> emit) {
  return out_of_line_.emplace_back(assembler_.newLabel(), std::move(emit)).first;
}

Label Emitter::Failing(const Site* site) {
  return OutOfLine([this, site] { Fail(site); });
}

void Emitter::FailWithInputs(const Inst* inst) {
  PassInputs(inst, inst->Is(Opcode::kAdd) && inst->site->failure == Failure::kSubtractionOverflow);
  Fail(inst->site);
}

void Emitter::Fail(const Site* site) {
  PassSite(site);
  Jump(failed_);
}

}  // namespace fw::jit::emit
