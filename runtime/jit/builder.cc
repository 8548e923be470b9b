// Values, blocks and the joins between them.

#include "runtime/jit/builder.h"

#include <algorithm>

#include "runtime/jit/passes.h"
#include "runtime/jit/runtime.h"

namespace fw::jit {

std::unique_ptr<Graph> Build(const Unit& unit, const BuildContext& context) {
  constexpr size_t kMaxInstructions = 8000;
  constexpr size_t kMaxSlotCopies = 20'000'000;
  constexpr int kMaxAttempts = 6;
  const size_t size =
      unit.loop != nullptr ? unit.loop->end - unit.loop->start : unit.function.code.size();
  if (size > kMaxInstructions || size * unit.function.frame_size > kMaxSlotCopies) return nullptr;
  TagAssumptions assumptions;
  for (int attempt = 1;; ++attempt) {
    auto graph = std::make_unique<Graph>(context.target);
    const Builder::Outcome outcome =
        Builder(unit, context, *graph, assumptions).Run(attempt < kMaxAttempts);
    if (outcome == Builder::Outcome::kInfeasible) return nullptr;
    if (outcome == Builder::Outcome::kBuilt) return graph;
  }
}

// A program may well go on differently from how it began, so nothing is taken as certain.
float ChanceOf(int count, int total) {
  constexpr int kFewestRuns = 8;
  constexpr float kLeast = 1.0F / 64;
  if (total < kFewestRuns) return 0;
  return std::clamp(static_cast<float>(count + 1) / static_cast<float>(total + 2), kLeast,
                    1 - kLeast);
}

float ChanceOfJump(const Instruction& jump) {
  const auto [jumped, went_on] = jump.outcomes(jump.variant());
  return ChanceOf(jumped, jumped + went_on);
}

Builder::Outcome Builder::Run(bool may_assume) {
  may_assume_ = may_assume;
  Frame frame{.function = &unit_.function};
  frame_ = &frame;
  slots_.assign(unit_.function.frame_size, nullptr);
  Start(graph_.NewBlock());
  unit_.loop != nullptr ? BuildLoop() : BuildFunction();
  frame_ = nullptr;
  if (!is_feasible_ || !CanPass(unit_.function.type)) return Outcome::kInfeasible;
  return assumptions_held_ ? Outcome::kBuilt : Outcome::kAssumptionsWidened;
}

// Where control cannot reach, an instruction is made but goes nowhere.
Inst* Builder::Emit(Inst* inst) {
  Inst* folded = Fold(graph_, inst);
  if (folded == inst && reachable()) {
    inst->block = block_;
    block_->insts.push_back(inst);
  }
  return folded;
}

Inst* Builder::Compare(Condition condition, Inst* left, Inst* right) {
  Inst* compare = graph_.New(Opcode::kCompare, Rep::kI32, {left, right});
  compare->condition = condition;
  return Emit(compare);
}

Inst* Builder::Select(Condition condition, Inst* left, Inst* right, Inst* if_true, Inst* if_false) {
  Inst* select = graph_.New(Opcode::kSelect, if_true->rep, {left, right, if_true, if_false});
  select->condition = condition;
  select->tags = if_true->tags | if_false->tags;
  return Emit(select);
}

void Builder::Check(Condition condition, Inst* left, Inst* right, Failure failure) {
  if (Decide(condition, left, right) == true) return;
  Inst* check = graph_.New(Opcode::kCheck, Rep::kNone, {left, right});
  check->condition = condition;
  check->site = Here(failure);
  Emit(check);
}

const Site* Builder::Here(Failure failure) {
  return context_.code_arena.New<Site>(
      CallSite{frame_->function, static_cast<uint32_t>(frame_->at)}, frame_->call, failure);
}

void Builder::Start(Block* block) {
  block->index = graph_.blocks.size();
  block_ = graph_.blocks.emplace_back(block);
}

void Builder::Terminate(Inst* last) {
  last->block = block_;
  std::exchange(block_, nullptr)->insts.push_back(last);
}

void Builder::Goto(Label& label) {
  if (!reachable()) return;
  label.edges.push_back({block_, slots_});
  Terminate(graph_.New(Opcode::kJump, Rep::kNone));
}

// `likely` is about the condition, and `chance` about going to the label.
void Builder::Fork(Condition condition, Inst* left, Inst* right, bool when, Label& label,
                   Likely likely, float chance) {
  if (!reachable()) return;
  Inst* branch = graph_.New(Opcode::kBranch, Rep::kNone, {left, right});
  branch->condition = condition;
  Fold(graph_, branch);
  if (const std::optional<bool> holds =
          Decide(branch->condition, branch->inputs[0], branch->inputs[1])) {
    if (holds == when) Goto(label);
    return;
  }
  Block* from = block_;
  Terminate(branch);
  for (const Likely side : {Likely::kTrue, Likely::kFalse}) {
    Graph::Link(from, graph_.NewBlock());
    from->successors.back()->is_cold =
        from->is_cold || (likely != Likely::kEither && likely != side);
  }
  Start(from->successors[when ? 0 : 1]);
  block_->chance = chance;
  Goto(label);
  Start(from->successors[when ? 1 : 0]);
  if (chance != 0) block_->chance = 1 - chance;
}

// Goes on from `label`, and from here if this is reachable.
void Builder::Bind(Label& label) {
  if (label.edges.empty()) return;
  Goto(label);
  Start(graph_.NewBlock());
  block_->is_cold =
      std::ranges::all_of(label.edges, [](const Label::Edge& edge) { return edge.from->is_cold; });
  for (const Label::Edge& edge : label.edges) Graph::Link(edge.from, block_);
  slots_.resize(label.edges[0].slots.size());
  for (size_t slot = 0; slot < slots_.size(); ++slot) slots_[slot] = Merge(label, slot);
  label.edges.clear();
}

Inst* Builder::Merge(const Label& label, size_t slot) {
  Inst* first = label.edges[0].slots[slot];
  bool are_same = true;
  bool are_decimals = true;  // A dyn's decimal stays in a floating-point register.
  bool are_constants = true;
  for (const Label::Edge& edge : label.edges) {
    const Inst* value = edge.slots[slot];
    if (value == nullptr || value->rep != first->rep) return nullptr;
    are_same &= value == first;
    are_decimals &= value->rep == Rep::kI64 && (value->Is(Opcode::kBitcast) || value->IsConstant());
    are_constants &= value->IsConstant();
  }
  if (are_same) return first;
  are_decimals &= !are_constants;
  Inst* phi = graph_.NewPhi(block_, are_decimals ? Rep::kF64 : first->rep);
  phi->tags = 0;
  phi->is_never_null = true;
  for (const Label::Edge& edge : label.edges) {
    Inst* value = edge.slots[slot];
    phi->inputs.push_back(!are_decimals         ? value
                          : value->IsConstant() ? graph_.Constant(Rep::kF64, value->number)
                                                : value->inputs[0]);
    phi->tags |= value->tags;
    phi->is_never_null &= value->is_never_null;
  }
  return are_decimals ? Emit(Opcode::kBitcast, Rep::kI64, {phi}) : phi;
}

// The value of `if_true` if `test` goes to its label, and else that of `otherwise`.
Inst* Builder::Choose(const std::function<void(Label&)>& test,
                      const std::function<Inst*()>& if_true,
                      const std::function<Inst*()>& otherwise) {
  const Slots outer = std::exchange(slots_, {graph_.Int(0)});
  Label holds;
  Label done;
  test(holds);
  if (reachable() || holds.edges.empty()) slots_[0] = otherwise();
  if (!holds.edges.empty()) {
    Goto(done);
    Bind(holds);
    slots_[0] = if_true();
    Bind(done);
  }
  return std::exchange(slots_, outer)[0];
}

}  // namespace fw::jit
