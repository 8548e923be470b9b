// Priority-based register allocation. Each bundle (lifetimes.h) gets one register or one spill slot
// for life, the most densely used first. A register that a call clobbers is saved around it.
//
// It cannot split a live range. Instead a spilled value is copied before each loop that uses it,
// and allocation runs once more, so that the copy can win a register:
//
//     v1 = Parameter;  ...;  loop { Add v1 v2 }   =>   ...;  v9 = Copy v1;  loop { Add v9 v2 }

#pragma once

#include <unordered_map>
#include <vector>

#include "runtime/jit/ir.h"

namespace fw::jit {

// A value's register, its spill slot, or both if it is saved around a call.
struct Location {
  static constexpr int32_t kNone = -1;

  [[nodiscard]] bool is_register() const { return number != kNone; }

  int32_t number = kNone;
  int32_t slot = kNone;
};

struct Allocation {
  std::vector<Location> locations;                                    // By value.
  std::unordered_map<const Inst*, std::vector<const Inst*>> to_save;  // By call.
  int32_t slot_count = 0;
};

Allocation AllocateRegisters(Graph& graph);

}  // namespace fw::jit
