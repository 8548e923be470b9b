// Block layout. Cold blocks go last, and empty ones are left out. A loop is rotated, so that an
// iteration takes one jump:
//
//     header: ...; exit unless c;  latch: i += 1; jump header
//     =>   jump header;  latch: i += 1;  header: ...; jump to latch if c
//
// A block that the profile shows to be unlikely follows the likely ones. Otherwise blocks keep the
// order in which they were built.

#pragma once

#include <span>
#include <vector>

#include "runtime/jit/allocator.h"

namespace fw::jit {

class Layout {
 public:
  Layout(const Graph& graph, const Allocation& allocation);

  [[nodiscard]] const std::vector<const Block*>& order() const { return order_; }

  // Where a jump to `block` really leads.
  [[nodiscard]] const Block* Destination(const Block* block) const {
    return destinations_[block->index];
  }

  // Whether an iteration of a loop starts here, so that it is worth aligning.
  [[nodiscard]] bool StartsIteration(const Block* block) const {
    return starts_iteration_[block->index];
  }

 private:
  void PlaceWithin(const Block* loop, std::span<Block* const> blocks);

  std::vector<const Block*> order_;
  std::vector<const Block*> destinations_;
  std::vector<bool> starts_iteration_;
};

}  // namespace fw::jit
