#include "runtime/jit/layout.h"

#include <algorithm>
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

}  // namespace

Layout::Layout(const Graph& graph, const Allocation& allocation)
    : destinations_(graph.blocks.begin(), graph.blocks.end()), starts_turn_(graph.blocks.size()) {
  for (const Block* block : std::views::reverse(graph.blocks)) {
    if (DoesNothing(block, allocation))
      destinations_[block->index] = Destination(block->successors[0]);
  }
  std::vector<bool> is_placed(graph.blocks.size());
  const auto place = [&](const Block* block) {
    if (Destination(block) == block && !is_placed[block->index]) order_.push_back(block);
    is_placed[block->index] = true;
  };
  place(graph.blocks[0]);
  for (const bool cold : {false, true}) {
    for (const Block* block : graph.blocks) {
      if (block->is_cold != cold) continue;
      if (block->IsLoopHeader()) {
        const Block* latch = block->predecessors[1];
        const bool rotates =
            latch->predecessors.size() == 1 && Destination(latch) == latch && !latch->is_cold;
        starts_turn_[(rotates ? latch : block)->index] = !cold;
        if (rotates) place(latch);
      }
      place(block);
    }
  }
}

}  // namespace fw::jit
