#include "runtime/jit/passes.h"

namespace fw::jit {

// A store into the most recently allocated object needs no write barrier.
static void ElideBarriers(Graph& graph) {
  std::vector<const Inst*> newest_at_end(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    const Inst* newest =
        block->predecessors.size() == 1 ? newest_at_end[block->predecessors[0]->index] : nullptr;
    for (Inst* inst : block->insts) {
      if (inst->Is(Opcode::kAllocate)) newest = inst;
      if (inst->Is(Opcode::kCall)) newest = nullptr;
      if (inst->Is(Opcode::kStore) && inst->base() == newest) inst->needs_barrier = false;
    }
    newest_at_end[block->index] = newest;
  }
}

void Optimize(Graph& graph) {
  CleanUp(graph);
  for (const auto pass :
       {ThreadJumps, NumberValues, SinkAllocations, HoistInvariants, CarryRecurrences,
        PropagateRanges, ConvertBranches, Vectorize, VersionLoops, Combine, Prefetch}) {
    if (pass(graph)) CleanUp(graph);
  }
  ElideBarriers(graph);
}

}  // namespace fw::jit
