// Liveness analysis, and the coalescing of phis with their inputs.
//
// Invariant: instructions take positions in block order, reading at an even one and writing at the
// next. So a result may take the register of an input that is not needed again.

#pragma once

#include <vector>

#include "runtime/jit/ir.h"

namespace fw::jit {

// A live range: sorted intervals of positions that neither overlap nor touch.
class Lifetime {
 public:
  struct Interval {
    uint32_t start;
    uint32_t end;
  };

  [[nodiscard]] const Few<Interval, 2>& intervals() const { return intervals_; }
  [[nodiscard]] bool Overlaps(const Lifetime& other) const;
  void Add(const Lifetime& other);

  // For building from the last position to the first, then Finish.
  void Prepend(Interval interval);
  void StartAt(uint32_t position);
  void Finish();

 private:
  Few<Interval, 2> intervals_;
};

// A value, with the phis and phi inputs that are coalesced with it.
struct Bundle {
  Lifetime lifetime;
  Few<const Inst*, 2> values;  // Empty once merged into another.
  double weight = 0;           // How often it is read or written.
};

struct Lifetimes {
  struct CallPosition {
    const Inst* call;
    uint32_t position;  // Where it reads.
  };

  std::vector<Bundle> bundles;
  std::vector<int32_t> bundle_of;  // By value; -1 for a constant or a cell.
  std::vector<CallPosition> calls;
};

Lifetimes FindLifetimes(const Graph& graph);

}  // namespace fw::jit
