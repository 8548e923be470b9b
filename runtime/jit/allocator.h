// Priority-based register allocation. Each bundle (lifetimes.h) gets one register or one spill slot
// for life, the most densely used first. A register that a call clobbers is saved around it.
//
//     v1 = Parameter;  loop { v2 = Phi ...;  Add v2 v2 };  Return v1
//
// With one register left, `v2` gets it and `v1` is spilled. It cannot split a live range, so a
// spilled value stays in memory even where a register is free.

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

Allocation AllocateRegisters(const Graph& graph);

}  // namespace fw::jit
