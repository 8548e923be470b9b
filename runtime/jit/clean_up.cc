// Dead-code elimination and simplification of the control-flow graph. It folds constant branches,
// drops unreachable blocks and trivial phis, merges chains of blocks, and removes unused values.
//
//     v1 = Allocate;  Store x v1 [8];  Return x   =>   Return x
//
// So an object goes once value numbering has forwarded all its loads. Checked arithmetic stays, as
// it may fail.

#include <algorithm>

#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

void RemoveUnreachable(Graph& graph) {
  graph.NumberBlocks();
  std::erase_if(graph.blocks, [&](Block* block) {
    if (block->index == 0 || block->IsEntered()) {
      FoldTerminator(graph, block);
      return false;
    }
    while (!block->successors.empty()) Graph::Unlink(block, block->successors.back());
    return true;
  });
}

// A phi of one value, and perhaps of itself, is that value.
void RemoveTrivialPhis(Graph& graph) {
  const auto is_trivial = [](Inst* phi) {
    UpdateInputs(phi);
    Inst* only = nullptr;
    for (Inst* input : phi->inputs) {
      if (input != phi && only != nullptr && input != only) return false;
      if (input != phi) only = input;
    }
    phi->replacement = only;
    return true;
  };
  for (size_t removed = 1; removed > 0;) {
    removed = 0;
    for (Block* block : graph.blocks) removed += std::erase_if(block->phis, is_trivial);
  }
}

void JoinBlocks(Graph& graph) {
  graph.NumberBlocks();
  for (Block* block : graph.blocks) graph.Absorb(block);
  std::erase_if(graph.blocks, [](const Block* block) { return block->insts.empty(); });
}

// A store to an object of our own matters only if something else needs the object.
class Liveness {
 public:
  explicit Liveness(const Graph& graph)
      : is_live_(graph.value_count()), next_needed_(graph.value_count()) {
    for (const Block* block : graph.blocks) {
      Inst* call = nullptr;
      block->ForEachInst([&](Inst* inst) {
        UpdateInputs(inst);
        if (inst->Is(Opcode::kCall)) call = inst;
        if (inst->Is(Opcode::kResult)) next_needed_[inst->id] = call;
        if (inst->Is(Opcode::kStore) && inst->base()->IsObject()) {
          next_needed_[inst->id] = std::exchange(next_needed_[inst->base()->id], inst);
        } else if (inst->IsChecked() ||
                   (inst->op >= Opcode::kStore &&
                    !(inst->Is(Opcode::kCall) && inst->callee->is_removable))) {
          Mark(inst);
        }
      });
    }
    while (!pending_.empty()) {
      const Inst* inst = pending_.back();
      pending_.pop_back();
      for (const Inst* input : inst->inputs) Mark(input);
      if (next_needed_[inst->id] != nullptr) Mark(next_needed_[inst->id]);
    }
  }

  [[nodiscard]] bool IsDead(const Inst* inst) const { return is_live_[inst->id] == 0; }

 private:
  void Mark(const Inst* inst) {
    if (std::exchange(is_live_[inst->id], 1) == 0) pending_.push_back(inst);
  }

  std::vector<uint8_t> is_live_;
  std::vector<Inst*> next_needed_;  // A result's call; or the next of an object's stores.
  std::vector<const Inst*> pending_;
};

}  // namespace

void FoldTerminator(Graph& graph, Block* block) {
  Inst* last = block->last();
  UpdateInputs(last);
  if (last->Is(Opcode::kSwitch) && last->inputs[0]->IsConstant()) {
    Graph::AlwaysGoTo(block, std::min<size_t>(static_cast<uint32_t>(last->inputs[0]->number),
                                              block->successors.size() - 1));
  }
  if (!last->Is(Opcode::kBranch)) return;
  Fold(graph, last);
  if (const auto holds = Decide(last->condition, last->inputs[0], last->inputs[1]))
    Graph::AlwaysGoTo(block, *holds ? 0 : 1);
}

void CleanUp(Graph& graph) {
  RemoveUnreachable(graph);
  RemoveTrivialPhis(graph);
  JoinBlocks(graph);
  const Liveness liveness(graph);
  const auto is_dead = [&](const Inst* inst) { return liveness.IsDead(inst); };
  for (Block* block : graph.blocks) {
    std::erase_if(block->phis, is_dead);
    std::erase_if(block->insts, is_dead);
  }
  graph.Analyze();
}

}  // namespace fw::jit
