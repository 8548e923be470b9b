// Jump threading: where a block only branches on its phi, and some input of the phi is constant,
// each predecessor gets a copy of the branch. After `f` is inlined in `if f(x)`, its `return true`
// then jumps straight to the body. A block that does anything else is not copied.

#include <algorithm>

#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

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
      edge->chance = target->chance;
      Graph::Link(from, edge);
      Graph::Link(edge, target);
    }
  }
}

}  // namespace

bool ThreadJumps(Graph& graph) {
  const std::vector<uint32_t> uses = graph.CountUses();
  std::vector<Block*> order;
  for (Block* block : graph.blocks) {
    OnlyTestsItsPhi(block, uses) ? CopyBranchUpwards(graph, block, order) : order.push_back(block);
  }
  return std::exchange(graph.blocks, order) != order;
}

}  // namespace fw::jit
