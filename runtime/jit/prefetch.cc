// Where a loop walks a list and reads the objects in it, this prefetches one that is further on.
// Objects lie apart, so the processor cannot tell which will be wanted next.
//
//     loop { sum += orders[i].price }   =>   loop { Prefetch orders[i + 8];  sum += ... }
//
// It reads past the end of the list, since a page past any cell of the heap can be read.

#include <algorithm>

#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

// The shorter an iteration, the more of them pass while memory answers.
int64_t ItemsAhead(const Graph& graph, const Block* header) {
  constexpr int64_t kInstructionsPerMiss = 512;
  int64_t size = 0;
  for (const Block* block : graph.BlocksOfLoop(header))
    size += block->is_cold ? 0 : std::ssize(block->insts);
  return std::clamp<int64_t>(kInstructionsPerMiss / (size + 1), 8, 32);
}

// Whether `value` is `phi` after zero or more small steps up, as in a count or a merge.
bool Advances(const Inst* value, const Inst* phi, int depth = 0) {
  constexpr int kMaxDepth = 3;
  if (value == phi) return true;
  if (depth == kMaxDepth || value->block == nullptr || value->block->loop != phi->block)
    return false;
  const auto advances = [&](const Inst* input) { return Advances(input, phi, depth + 1); };
  if (value->Is(kPhi)) return std::ranges::all_of(value->inputs, advances);
  return value->Is(kAdd) && advances(value->inputs[0]) &&
         (value->inputs[1]->IsConstant(1) || !value->inputs[1]->IsConstant());
}

bool WalksObjects(const Inst* load) {
  if (!load->Is(kLoad) || load->region != ItemRegion(Kind::kRef) || load->index() == nullptr)
    return false;
  const Inst* index = load->index();
  return index->Is(kPhi) && index->block == load->block->loop && Advances(index->inputs[1], index);
}

}  // namespace

bool Prefetch(Graph& graph) {
  std::vector<Inst*> items;
  for (const Block* block : graph.blocks) {
    for (const Inst* inst : block->insts) {
      if (inst->Is(kLoad) && !block->is_cold && WalksObjects(inst->base()) &&
          std::ranges::count(items, inst->base()) == 0)
        items.push_back(inst->base());
    }
  }
  for (const Inst* item : items) {
    Inst* later = graph.Clone(item);
    later->number += ItemsAhead(graph, item->block->loop) << item->scale;
    Inst* prefetch = graph.New(kPrefetch, Rep::kNone, {later});
    prefetch->block = item->block;
    std::vector<Inst*>& insts = item->block->insts;
    insts.insert(std::ranges::find(insts, item), {later, prefetch});
  }
  return false;
}

}  // namespace fw::jit
