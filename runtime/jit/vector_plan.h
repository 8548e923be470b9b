// Decides whether a loop can be vectorised, and translates its body into a Kernel's steps. In
// `a[i] = b[i + k] * 2.0`, `a` and `b` are streams, `b` has the offset `k`, and each bounds check
// is a limit.
//
// The body must be one block with no calls, an int counter that steps by 1, and elements of one
// size. It cannot gather, choose between values, store references, carry a value such as a sum, or
// check an element's arithmetic for overflow.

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
  int64_t bound_slack = 0;  // The last iteration's counter is the bound less this.
  Few<Limit> limits;
  Few<Stream> streams;
  Few<Inst*> invariants;
  Kernel kernel;
};

std::optional<VectorPlan> PlanVectors(Graph& graph, Block* header);

}  // namespace fw::jit
