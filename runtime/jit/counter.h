// Finds the induction variable of a loop, and the test that bounds it.

#pragma once

#include <optional>

#include "runtime/jit/ir.h"

namespace fw::jit {

// A comparison of integers.
struct Test {
  Condition condition;
  Inst* left;
  Inst* right;
};

// What holds on entry to a block that only one branch leads to.
std::optional<Test> TestLeadingTo(const Block* block);

// A phi of a loop's header that changes by a constant.
struct Counter {
  static std::optional<Counter> Of(Inst* phi);

  [[nodiscard]] Inst* start() const { return phi->inputs[0]; }
  [[nodiscard]] Inst* next() const { return phi->inputs[1]; }
  [[nodiscard]] bool rises() const { return step > 0; }
  // Whether `value` is the counter plus or minus invariants, with no wrapping.
  [[nodiscard]] bool IsShiftedIn(const Inst* value) const;
  // Corrects the profile, for a loop that a pass has given only some of the runs.
  void ExpectIterations(int count) const;

  Inst* phi;
  int64_t step;
  std::optional<Test> bound;  // The phi passes it in every iteration after the first.
};

// Whether `value` is defined before the loop.
inline bool IsInvariant(const Inst* value, const Block* header) {
  return value->block == nullptr || value->block->index < header->index;
}

}  // namespace fw::jit
