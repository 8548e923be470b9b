// Finds out whether a counting loop does the same to each element of some arrays, and what.

#pragma once

#include <optional>

#include "runtime/jit/ir.h"

namespace fw::jit {

struct VectorPlan {
  // An access whose index is the counter plus something that the loop does not change.
  struct Stream {
    [[nodiscard]] bool IsSame(const Stream& other) const {
      return access->base() == other.access->base() && offset == other.offset &&
             access->number == other.access->number;
    }

    const Inst* access;
    Inst* offset;  // Null for none.
  };

  // The counter plus `offset` must be at least zero, and below `end`.
  struct Limit {
    Inst* offset;
    Inst* end;
  };

  Inst* counter = nullptr;
  Inst* bound = nullptr;
  int64_t bound_slack = 0;  // The last turn's counter is the bound less this.
  Inst* sum = nullptr;
  bool is_sum_checked = false;
  Few<Limit> limits;
  Few<Stream> streams;
  Few<Inst*> invariants;
  Kernel kernel;
};

std::optional<VectorPlan> PlanVectors(Graph& graph, Block* header);

}  // namespace fw::jit
