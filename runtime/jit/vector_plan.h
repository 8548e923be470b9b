// Decides whether a loop can be vectorised, and translates its body into a Kernel's steps. In
// `least = min(least, a[i + k])`, the load is a stream, its bounds check is a limit, and `least` is
// the reduction.
//
// The body must be one block with no calls, an int counter that steps by 1 or -1, and elements of
// one size. It cannot gather or store references. It may carry one value, through an associative
// operation, which a sum that is checked for overflow is not.

#pragma once

#include <optional>

#include "runtime/jit/counter.h"

namespace fw::jit {

struct VectorPlan {
  // The index must be at least zero, and below `end`.
  struct Limit {
    Inst* index;
    Inst* end;
  };

  Counter counter{};
  Inst* carried = nullptr;  // The phi of the reduction.
  Few<Limit> limits;
  Few<const Inst*> streams;  // Loads and stores. Each index, as a limit's, is the counter shifted.
  Few<Inst*> invariants;
  Kernel kernel;
};

std::optional<VectorPlan> PlanVectors(Graph& graph, Block* header);

}  // namespace fw::jit
