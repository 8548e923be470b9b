#include "runtime/jit/emit/frame.h"

#include <algorithm>

namespace fw::jit::emit {

Frame::Frame(const Graph& graph, const Allocation& allocation) {
  int64_t scratch = 0;
  for (const Block* block : graph.blocks) {
    for (const Inst* inst : block->insts) {
      if (!inst->Is(Opcode::kCall)) continue;
      scratch = std::max(scratch, inst->number);
      calls_scripts |= inst->callee->convention == Callee::Convention::kScript;
    }
  }
  size = static_cast<int32_t>(scratch) * kWord;
  for (const Block* block : graph.blocks) {
    for (const Inst* inst : block->insts) {
      if (inst->Is(Opcode::kStringBytes)) cells[inst] = (size += 2 * kWord) - kWord;
      for (const Inst* input : inst->inputs) {
        if (input->Is(Opcode::kCell) && cells.try_emplace(input, size).second) size += 2 * kWord;
      }
    }
  }
  values = size;
  size = (size + allocation.slot_count * kWord) | kWord;
}

}  // namespace fw::jit::emit
