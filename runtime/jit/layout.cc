#include "runtime/jit/layout.h"

#include <algorithm>
#include <climits>
#include <ranges>

namespace fw::jit {
namespace {

bool DoesNothing(const Block* block, const Allocation& allocation) {
  if (block->index == 0 || block->IsLoopHeader() || block->insts.size() > 1 ||
      !block->last()->Is(Opcode::kJump))
    return false;
  const Block* next = block->successors[0];
  return std::ranges::all_of(next->phis, [&](const Inst* phi) {
    const Inst* input = phi->inputs[next->PositionOf(block)];
    const Location from = allocation.locations[input->id];
    const Location to = allocation.locations[phi->id];
    return input->block != nullptr && from.number == to.number && from.slot == to.slot;
  });
}

// For each block, how many unlikely turns it takes to get there. Leaving a loop does not count.
std::vector<int> RaritiesOf(const Graph& graph) {
  constexpr float kUnlikely = 0.3;
  std::vector<int> rarities(graph.blocks.size(), INT_MAX);
  rarities[0] = 0;
  for (const Block* block : graph.blocks) {
    for (const Block* next : block->successors) {
      const bool is_unlikely =
          next->is_cold ||
          (block->last()->Is(Opcode::kBranch) && next->chance != 0 && next->chance < kUnlikely &&
           next->loop == block->loop &&
           std::ranges::all_of(
               block->successors, [&](const Block* side) { return side->loop == block->loop; }));
      rarities[next->index] =
          std::min(rarities[next->index], rarities[block->index] + (is_unlikely ? 1 : 0));
    }
  }
  return rarities;
}

}  // namespace

Layout::Layout(const Graph& graph, const Allocation& allocation)
    : destinations_(graph.blocks.begin(), graph.blocks.end()),
      starts_iteration_(graph.blocks.size()) {
  for (const Block* block : std::views::reverse(graph.blocks)) {
    if (DoesNothing(block, allocation))
      destinations_[block->index] = Destination(block->successors[0]);
  }
  PlaceWithin(nullptr, graph.blocks);
  const std::vector<int> rarities = RaritiesOf(graph);
  std::ranges::stable_sort(order_.begin() + 1, order_.end(), {}, [&](const Block* block) {
    return block->is_cold ? INT_MAX : rarities[block->index];
  });
}

// Places the blocks that lie within `loop` and the loops among them, but not its exits.
void Layout::PlaceWithin(const Block* loop, std::span<Block* const> blocks) {
  const auto place = [&](const Block* block) {
    if (Destination(block) == block) order_.push_back(block);
  };
  const Block* first = loop;
  if (loop != nullptr) {
    const Block* latch = loop->predecessors[1];
    if (latch->predecessors.size() == 1 && Destination(latch) == latch && !latch->is_cold)
      place(first = latch);
    starts_iteration_[first->index] = !loop->is_cold;
  }
  for (size_t i = 0; i < blocks.size(); ++i) {
    const Block* block = blocks[i];
    if (block != loop && block->IsLoopHeader() && block->predecessors[0]->loop == loop) {
      PlaceWithin(block, blocks.subspan(i, block->predecessors[1]->index - block->index + 1));
    } else if (block->loop == loop && (block != first || first == loop)) {
      place(block);
    }
  }
}

}  // namespace fw::jit
