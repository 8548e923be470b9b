// Gives every value one place for its whole life: a register, or a slot in the machine's frame.
// The most densely used choose first. A register that a call would destroy is saved around it.

#pragma once

#include <unordered_map>
#include <vector>

#include "runtime/jit/ir.h"

namespace fw::jit {

struct Location {
  static constexpr int32_t kNone = -1;

  [[nodiscard]] bool is_register() const { return number != kNone; }

  int32_t number = kNone;  // Of the register.
  int32_t slot = kNone;    // Where it lives, or where its register is saved.
};

struct Allocation {
  std::vector<Location> locations;                                    // By value.
  std::unordered_map<const Inst*, std::vector<const Inst*>> to_save;  // By call.
  int32_t slot_count = 0;
};

// May add copies to the graph, so that a value can have a register just within a loop.
Allocation AllocateRegisters(Graph& graph);

}  // namespace fw::jit
