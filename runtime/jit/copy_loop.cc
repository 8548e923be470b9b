// Copies an innermost loop. Each exit of the copy joins that of the loop, and phis there give what
// follows the values of whichever ran.

#include <algorithm>
#include <map>
#include <unordered_map>

#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

class LoopCopier {
 public:
  LoopCopier(Graph& graph, Block* header) : graph_(graph), header_(header) {
    for (Block* block : graph.BlocksOfLoop(header)) {
      if (block->loop == header) body_.push_back(block);
    }
  }

  std::vector<Block*> Run(Block* entry) {
    std::vector<Block*> order;
    for (const Block* block : body_) CopyBlock(block, *order.emplace_back(graph_.NewBlock()));
    blocks_[header_->predecessors[0]] = entry;
    entry->successors = {blocks_[header_]};
    for (Block* block : body_) Connect(block, order);
    const auto rest = std::span(graph_.blocks).subspan(header_->index);
    for (const Block* block : rest) RepairUses(block);
    for (Block* block : rest) {
      if (block->loop != header_ && block->dominator->loop == header_ && blocks_.contains(block))
        JoinExits(block, order);
      order.push_back(block);
    }
    return order;
  }

 private:
  void CopyBlock(const Block* block, Block& copy) {
    blocks_[block] = &copy;
    copy.is_cold = block->is_cold;
    copy.chance = block->chance;
    block->ForEachInst([&](const Inst* inst) {
      Inst* twin = values_[inst] = graph_.Clone(inst);
      twin->block = &copy;
      (inst->Is(kPhi) ? copy.phis : copy.insts).push_back(twin);
    });
  }

  void Connect(const Block* block, std::vector<Block*>& order) {
    Block* copy = blocks_[block];
    copy->ForEachInst([&](Inst* inst) {
      for (Inst*& input : inst->inputs) input = values_.contains(input) ? values_[input] : input;
    });
    for (const Block* from : block->predecessors) copy->predecessors.push_back(blocks_[from]);
    for (const Block* next : block->successors) {
      if (next->loop != header_) blocks_[next] = NewExit(copy, next, order);
      copy->successors.push_back(blocks_[next]);
    }
  }

  Block* NewExit(Block* from, const Block* like, std::vector<Block*>& order) {
    Block* exit = graph_.NewJumpBlock(order);
    exit->is_cold = like->is_cold;
    exit->chance = like->chance;
    exit->predecessors = {from};
    return exit;
  }

  void JoinExits(Block* join, std::vector<Block*>& order) {
    Block* from = join->predecessors[0];
    Block* exit = *std::ranges::find(from->successors, join) = NewExit(from, join, order);
    join->predecessors.clear();
    Graph::Link(exit, join);
    Graph::Link(blocks_[join], join);
  }

  void RepairUses(const Block* block) {
    for (size_t i = 0; i < block->successors.size(); ++i) {
      const Block* next = block->successors[i];
      // Repairs add phis, whose inputs are already right.
      for (size_t each = 0; block->loop != header_ && each < next->phis.size(); ++each) {
        Inst* phi = next->phis[each];
        if (phi->id < first_new_) Repair(phi->inputs[next->PositionOf(block)], block);
      }
    }
    if (block->loop == header_) return;
    for (Inst* inst : block->insts) {
      for (Inst*& input : inst->inputs) Repair(input, block);
    }
  }

  void Repair(Inst*& input, const Block* block) {
    if (values_.contains(input)) input = ValueIn(graph_.blocks[block->index], input);
  }

  Inst* ValueIn(Block* block, Inst* value) {
    while (block->dominator->loop != header_) block = block->dominator;
    Inst*& phi = joined_[{block, value}];
    if (phi != nullptr) return phi;
    Few<Inst*> inputs;
    if (blocks_.contains(block)) {
      inputs = {value, values_[value]};
    } else {
      for (Block* from : block->predecessors) inputs.push_back(ValueIn(from, value));
    }
    phi = graph_.NewPhi(block, value->rep);
    phi->inputs = inputs;
    return phi;
  }

  Graph& graph_;
  Block* header_;
  const size_t first_new_ = graph_.value_count();
  std::vector<Block*> body_;
  std::unordered_map<const Block*, Block*> blocks_;  // The copies of its blocks and its exits.
  std::unordered_map<const Inst*, Inst*> values_;
  std::map<std::pair<const Block*, const Inst*>, Inst*> joined_;
};

}  // namespace

std::vector<Block*> CopyLoop(Graph& graph, Block* header, Block* entry) {
  return LoopCopier(graph, header).Run(entry);
}

}  // namespace fw::jit
