#include "runtime/jit/ir.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <ranges>

namespace fw::jit {
namespace {

constexpr double kUsualIterations = 8;
constexpr double kMaxIterations = 256;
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
      assert(block->index <= header->predecessors[1]->index);
      if (std::exchange(block->loop, header) == header) continue;
      pending.insert(pending.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }
}

// How likely `from` is to go to `to`, beside its other successors.
double Weight(const Block* from, const Block* to) {
  if (to->is_cold && !from->is_cold) return kColdShare;
  if (to->chance != 0) return to->chance;
  return to->loop != from->loop ? 1 / (kUsualIterations - 1) : 1;
}

// Gives each block its frequency for one run of the first. `iterations` is by loop header.
void Spread(std::span<Block* const> blocks, const std::vector<double>& iterations) {
  for (Block* block : blocks) block->frequency = block == blocks[0] ? 1 : 0;
  for (Block* block : blocks) {
    block->frequency *= iterations[block->index];
    double total = 0;
    for (const Block* next : block->successors) total += Weight(block, next);
    for (Block* next : block->successors) {
      if (next->index > block->index)
        next->frequency += block->frequency * Weight(block, next) / total;
    }
  }
}

// How often an iteration reaches the back edge tells how many there are. Inner loops go first.
void EstimateFrequencies(const Graph& graph) {
  std::vector<double> iterations(graph.blocks.size(), 1);
  for (const Block* header : std::views::reverse(graph.blocks)) {
    if (!header->IsLoopHeader()) continue;
    Spread(graph.BlocksOfLoop(header), iterations);
    iterations[header->index] =
        1 / std::max(1 - header->predecessors[1]->frequency, 1 / kMaxIterations);
  }
  Spread(graph.blocks, iterations);
}

}  // namespace

size_t Block::PositionOf(const Block* predecessor) const {
  return std::ranges::find(predecessors, predecessor) - predecessors.begin();
}

bool Block::IsEntered() const {
  return std::ranges::any_of(predecessors,
                             [&](const Block* other) { return other->index < index; });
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

Inst* Graph::Clone(const Inst* inst) {
  Inst& copy = insts_.emplace_back(*inst);
  copy.id = insts_.size() - 1;
  return &copy;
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

Regions ChangesOf(const Inst* inst) {
  if (inst->Is(Opcode::kStore)) return ChangedBy(inst->region);
  const bool has_cell = std::ranges::any_of(
      inst->inputs, [](Inst* input) { return Current(input)->Is(Opcode::kCell); });
  return has_cell ? inst->callee->changes | ChangedBy(Region::kCell) : inst->callee->changes;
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

void Graph::Absorb(Block* block) {
  while (block->successors.size() == 1 && block->successors[0]->predecessors.size() == 1) {
    Block* next = block->successors[0];
    for (Inst* phi : std::exchange(next->phis, {})) phi->replacement = phi->inputs[0];
    block->insts.pop_back();
    block->is_cold |= next->is_cold && block->insts.empty();
    for (Inst* inst : std::exchange(next->insts, {}))
      block->insts.emplace_back(inst)->block = block;
    block->successors = std::exchange(next->successors, {});
    for (Block* after : block->successors) after->predecessors[after->PositionOf(next)] = block;
    next->predecessors.clear();
    // A loop's last block must not move above the last block of a loop inside it.
    const auto jumps_above = [&](const Block* last) {
      return last->successors.size() == 1 && last->successors[0]->index <= block->index;
    };
    if (jumps_above(block) &&
        std::any_of(&blocks[block->index] + 1, &blocks[next->index], jumps_above)) {
      std::swap(blocks[block->index], blocks[next->index]);
      std::swap(block->index, next->index);
    }
  }
}

std::vector<uint32_t> Graph::CountUses() const {
  std::vector<uint32_t> uses(value_count());
  for (const Block* block : blocks) {
    block->ForEachInst([&](const Inst* inst) {
      for (const Inst* input : inst->inputs) ++uses[input->id];
    });
  }
  return uses;
}

std::span<Block* const> Graph::BlocksOfLoop(const Block* header) const {
  return std::span(blocks).first(header->predecessors[1]->index + 1).subspan(header->index);
}

void Graph::NumberBlocks() {
  for (uint32_t i = 0; i < blocks.size(); ++i) blocks[i]->index = i;
}

void Graph::Analyze() {
  NumberBlocks();
  FindDominators(blocks);
  FindLoops(blocks);
  EstimateFrequencies(*this);
}

}  // namespace fw::jit
