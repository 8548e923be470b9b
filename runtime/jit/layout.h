// The order in which blocks are laid out in machine code.

#pragma once

#include <span>
#include <vector>

#include "runtime/jit/allocator.h"

namespace fw::jit {

class Layout {
 public:
  Layout(const Graph& graph, const Allocation& allocation);

  // Rare blocks go last, and the block that ends a turn just before its header, so that a turn
  // takes only the jump that decides it. Blocks that do nothing are left out.
  [[nodiscard]] const std::vector<const Block*>& order() const { return order_; }

  // Where a jump to `block` really leads.
  [[nodiscard]] const Block* Destination(const Block* block) const {
    return destinations_[block->index];
  }

  // Whether a turn of a loop starts here, so that it is worth aligning.
  [[nodiscard]] bool StartsTurn(const Block* block) const { return starts_turn_[block->index]; }

 private:
  void PlaceWithin(const Block* loop, std::span<Block* const> blocks);

  std::vector<const Block*> order_;
  std::vector<const Block*> destinations_;
  std::vector<bool> starts_turn_;
};

}  // namespace fw::jit
