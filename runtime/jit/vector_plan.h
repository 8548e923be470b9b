// Finds out whether a counting loop does the same to each element of some arrays, and what.

#pragma once

#include <optional>

#include "runtime/jit/ir.h"

namespace fw::jit {

struct VectorPlan {
  // An access or a check whose index is the counter plus something that the loop does not change.
  struct Stream {
    const Inst* access;  // For a list of dyn, the Address of the item.
    Inst* offset;        // Null for none.
  };

  Inst* counter = nullptr;
  Inst* bound = nullptr;
  int64_t bound_slack = 0;  // The last turn's counter is the bound less this.
  Inst* sum = nullptr;
  Few<Stream> checks;
  Few<Stream> streams;
  Few<Inst*> invariants;
  Kernel kernel;
};

std::optional<VectorPlan> PlanVectors(Graph& graph, Block* header);

}  // namespace fw::jit
