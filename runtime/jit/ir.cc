#include "runtime/jit/ir.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace fw::jit {
namespace {

constexpr double kIterationsPerLoop = 8;
constexpr double kColdShare = 1.0 / 1024;

void FindDominators(const std::vector<Block*>& blocks) {
  for (Block* block : blocks) {
    block->dominator = nullptr;
    block->tree_size = 1;
    for (Block* other : block->predecessors) {
      if (other->index >= block->index) continue;
      Block* common = block->dominator != nullptr ? block->dominator : other;
      while (common != other) {
        Block*& later = common->index > other->index ? common : other;
        later = later->dominator;
      }
      block->dominator = common;
    }
  }
  for (size_t i = blocks.size() - 1; i > 0; --i)
    blocks[i]->dominator->tree_size += blocks[i]->tree_size;
  std::vector<uint32_t> next_start(blocks.size());
  for (Block* block : blocks) {
    uint32_t& start = next_start[block->dominator != nullptr ? block->dominator->index : 0];
    block->tree_start = start;
    start += block->tree_size;
    next_start[block->index] = block->tree_start + 1;
  }
}

// Inner loops come later, so claim their blocks last.
void FindLoops(const std::vector<Block*>& blocks) {
  for (Block* block : blocks) block->loop = nullptr;
  for (Block* header : blocks) {
    if (!header->IsLoopHeader()) continue;
    header->loop = header;
    for (std::vector<Block*> pending = {header->predecessors[1]}; !pending.empty();) {
      Block* block = pending.back();
      pending.pop_back();
      if (std::exchange(block->loop, header) == header) continue;
      pending.insert(pending.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }
}

// How likely `from` is to go to `to`, beside its other successors.
double Weight(const Block* from, const Block* to) {
  if (to->is_cold && !from->is_cold) return kColdShare;
  return to->loop != from->loop ? 1 / (kIterationsPerLoop - 1) : 1;
}

void EstimateFrequencies(const std::vector<Block*>& blocks) {
  for (Block* block : blocks) block->frequency = 0;
  blocks[0]->frequency = 1;
  for (Block* block : blocks) {
    if (block->IsLoopHeader()) block->frequency *= kIterationsPerLoop;
    double total = 0;
    for (const Block* next : block->successors) total += Weight(block, next);
    for (Block* next : block->successors) {
      if (next->index > block->index)
        next->frequency += block->frequency * Weight(block, next) / total;
    }
  }
}

}  // namespace

size_t Block::PositionOf(const Block* predecessor) const {
  return std::ranges::find(predecessors, predecessor) - predecessors.begin();
}

bool Block::Dominates(const Block* other) const {
  return other->tree_start - tree_start < tree_size;
}

Inst* Graph::New(Opcode op, Rep rep, std::initializer_list<Inst*> inputs) {
  Inst& inst = insts_.emplace_back();
  inst.op = op;
  inst.rep = rep;
  inst.id = insts_.size() - 1;
  for (Inst* input : inputs) {
    if (input != nullptr) inst.inputs.push_back(input);
  }
  return &inst;
}

Inst* Graph::Constant(Rep rep, int64_t bits) {
  if (rep == Rep::kI32 || rep == Rep::kF32) bits = static_cast<int32_t>(bits);
  Inst*& constant = constants_[static_cast<int>(rep)][bits];
  if (constant == nullptr) {
    constant = New(Opcode::kConstant, rep);
    constant->number = bits;
    constant->is_never_null = bits != 0;
    if (bits >= 0 && bits < 16) constant->tags = 1 << bits;
  }
  return constant;
}

Inst* Graph::Float(Rep rep, double value) {
  return Constant(rep, rep == Rep::kF32 ? std::bit_cast<int32_t>(static_cast<float>(value))
                                        : std::bit_cast<int64_t>(value));
}

double FloatValue(const Inst* constant) {
  return constant->rep == Rep::kF32 ? std::bit_cast<float>(static_cast<int32_t>(constant->number))
                                    : std::bit_cast<double>(constant->number);
}

Block* Graph::NewJumpBlock(std::vector<Block*>& order) {
  Block* block = order.emplace_back(NewBlock());
  block->insts.emplace_back(New(Opcode::kJump, Rep::kNone))->block = block;
  return block;
}

Inst* Graph::NewPhi(Block* block, Rep rep) {
  Inst* phi = block->phis.emplace_back(New(Opcode::kPhi, rep));
  phi->block = block;
  return phi;
}

void Graph::Link(Block* from, Block* to) {
  from->successors.push_back(to);
  to->predecessors.push_back(from);
}

void Graph::Unlink(Block* from, Block* to) {
  const auto position = static_cast<ptrdiff_t>(to->PositionOf(from));
  to->predecessors.erase(to->predecessors.begin() + position);
  for (Inst* phi : to->phis) phi->inputs.erase(phi->inputs.begin() + position);
  from->successors.erase(std::ranges::find(from->successors, to));
}

void Graph::Append(Block* block, Inst* inst) {
  inst->block = block;
  block->insts.insert(block->insts.end() - 1, inst);
}

void Graph::AlwaysGoTo(Block* block, size_t successor) {
  const Few<Block*, 2> all = block->successors;
  for (Block* other : all) {
    if (other != all[successor]) Unlink(block, other);
  }
  block->last()->op = Opcode::kJump;
  block->last()->inputs.clear();
}

void Graph::Analyze() {
  for (uint32_t i = 0; i < blocks.size(); ++i) blocks[i]->index = i;
  FindDominators(blocks);
  FindLoops(blocks);
  EstimateFrequencies(blocks);
}

}  // namespace fw::jit
