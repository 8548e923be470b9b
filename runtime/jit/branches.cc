// Jump threading: where a block only branches on its phi, and some input of the phi is constant,
// each predecessor gets a copy of the branch. After `f` is inlined in `if f(x)`, its `return true`
// then jumps straight to the body. A block that does anything else is not copied.
//
// If-conversion: a branch whose sides are a few pure instructions becomes a select.
//
//     if a < b { m = a } else { m = b }   =>   m = Select < a b a b
//
// It does not speculate loads, divisions or arithmetic on decimals, and leaves a cold side alone.

#include <algorithm>

#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

std::vector<uint32_t> CountUses(const Graph& graph) {
  std::vector<uint32_t> uses(graph.value_count());
  for (const Block* block : graph.blocks) {
    block->ForEachInst([&](const Inst* inst) {
      for (const Inst* input : inst->inputs) ++uses[input->id];
    });
  }
  return uses;
}

bool OnlyTestsItsPhi(const Block* block, const std::vector<uint32_t>& uses) {
  if (block->phis.size() != 1 || block->insts.size() != 1 || block->IsLoopHeader()) return false;
  const Inst* phi = block->phis[0];
  const Inst* last = block->last();
  return last->Is(kBranch) && last->inputs[0] == phi && last->inputs[1]->IsConstant() &&
         uses[phi->id] == 1 &&
         std::ranges::any_of(phi->inputs, [](const Inst* input) { return input->IsConstant(); });
}

// Gives each predecessor its own copy of the branch, and adds the blocks for its edges to `order`.
void CopyBranchUpwards(Graph& graph, Block* join, std::vector<Block*>& order) {
  const Few<Block*, 2> targets = join->successors;
  for (Block* target : targets) Graph::Unlink(join, target);
  for (size_t i = 0; i < join->predecessors.size(); ++i) {
    Block* from = join->predecessors[i];
    Inst* branch = from->last();
    branch->op = kBranch;
    branch->condition = join->last()->condition;
    branch->inputs = {join->phis[0]->inputs[i], join->last()->inputs[1]};
    from->successors.clear();
    for (Block* target : targets) {
      Block* edge = graph.NewJumpBlock(order);
      edge->is_cold = from->is_cold || target->is_cold;
      Graph::Link(from, edge);
      Graph::Link(edge, target);
    }
  }
}

// Whether a side of a branch can as well run always.
bool IsCheap(const Block* side) {
  constexpr size_t kMaxInsts = 2;
  const auto is_cheap = [](const Inst* inst) {
    return inst->Is(kJump) ||
           (inst->IsPure() && !IsFloat(inst->rep) && !inst->Is(kQuotient) &&
            !inst->Is(kRemainder) && !inst->Is(kConvert) && !inst->Is(kStringBytes));
  };
  return !side->is_cold && side->insts.size() <= kMaxInsts + 1 &&
         std::ranges::all_of(side->insts, is_cheap);
}

// An instruction for `branch ? a : b`, or null if there is none without a jump.
Inst* NewChoice(Graph& graph, const Inst* branch, Inst* a, Inst* b) {
  if (IsFloat(a->rep)) return nullptr;
  Inst* select = graph.New(kSelect, a->rep, {branch->inputs[0], branch->inputs[1], a, b});
  select->condition = branch->condition;
  return select;
}

// Lets checked arithmetic from one side of `branch` run on both, by giving it a right input of zero
// on the other. So `if (c) n += 1` becomes `n += c ? 1 : 0`, and needs no further choice.
void Predicate(Graph& graph, Block* block, Inst* checked, bool is_true_side) {
  Inst* zero = graph.Constant(checked->rep, 0);
  Inst*& right = checked->inputs[1];
  right = NewChoice(graph, block->last(), is_true_side ? right : zero, is_true_side ? zero : right);
  Graph::Append(block, right);
}

// Whether `value` is `other` once Predicate has made it add or subtract zero.
bool IsPredicatedTo(const Inst* value, const Block* side, const Inst* other) {
  return value->IsChecked() && value->block == side && !value->Is(kMultiply) &&
         value->inputs[0] == other;
}

void ConvertBranch(Graph& graph, Block* block) {
  constexpr size_t kMaxChoices = 2;
  Block* if_true = block->successors[0];
  Block* if_false = block->successors[1];
  if (!IsCheap(if_true) || !IsCheap(if_false) || if_true->successors != if_false->successors)
    return;
  Block* join = if_true->successors[0];
  const size_t true_position = join->PositionOf(if_true);
  const size_t false_position = join->PositionOf(if_false);
  Few<std::pair<Inst*, Inst*>> choices;
  for (Inst* phi : join->phis) {
    Inst* a = phi->inputs[true_position];
    Inst* b = phi->inputs[false_position];
    if (a == b) continue;
    choices.emplace_back(phi, IsPredicatedTo(a, if_true, b) ? a
                              : IsPredicatedTo(b, if_false, a)
                                  ? b
                                  : NewChoice(graph, block->last(), a, b));
    if (choices.back().second == nullptr || choices.size() > kMaxChoices) return;
  }
  for (Block* side : block->successors) {
    for (Inst* inst : std::span(side->insts).first(side->insts.size() - 1)) {
      if (inst->IsChecked()) Predicate(graph, block, inst, side == if_true);
      Graph::Append(block, inst);
    }
    side->insts.erase(side->insts.begin(), side->insts.end() - 1);
  }
  for (const auto& [phi, choice] : choices) {
    if (choice->block == nullptr) Graph::Append(block, choice);
    phi->inputs[true_position] = choice;
  }
  Graph::AlwaysGoTo(block, 0);
}

}  // namespace

void ThreadJumps(Graph& graph) {
  const std::vector<uint32_t> uses = CountUses(graph);
  std::vector<Block*> order;
  for (Block* block : graph.blocks) {
    OnlyTestsItsPhi(block, uses) ? CopyBranchUpwards(graph, block, order) : order.push_back(block);
  }
  graph.blocks = std::move(order);
}

void ConvertBranches(Graph& graph) {
  for (Block* block : graph.blocks) {
    if (block->last()->Is(kBranch)) ConvertBranch(graph, block);
  }
}

}  // namespace fw::jit
