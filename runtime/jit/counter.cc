#include "runtime/jit/counter.h"

namespace fw::jit {
namespace {

// It looks among the tests that lead straight to the back edge.
std::optional<Test> BoundOf(const Counter& counter) {
  const Condition strict = counter.rises() ? kLess : kGreater;
  const Condition inclusive = counter.rises() ? kLessEqual : kGreaterEqual;
  const Block* block = counter.phi->block->predecessors[1];
  for (std::optional<Test> test; (test = TestLeadingTo(block)); block = block->predecessors[0]) {
    if (test->right == counter.next()) test = {test->condition.Mirrored(), test->right, test->left};
    if (test->left == counter.next() && (test->condition == strict || test->condition == inclusive))
      return Test{test->condition, counter.phi, test->right};
    if (test->left == counter.phi && test->condition == strict &&
        (counter.step == 1 || counter.step == -1))
      return Test{inclusive, counter.phi, test->right};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Test> TestLeadingTo(const Block* block) {
  if (block->predecessors.size() != 1) return std::nullopt;
  const Block* from = block->predecessors[0];
  const Inst* branch = from->last();
  if (!branch->Is(Opcode::kBranch) || IsFloat(branch->inputs[0]->rep)) return std::nullopt;
  return Test{from->successors[0] == block ? branch->condition : branch->condition.Negated(),
              branch->inputs[0], branch->inputs[1]};
}

std::optional<Counter> Counter::Of(Inst* phi) {
  const Inst* next = phi->inputs[1];
  if (IsFloat(phi->rep) || !next->Is(Opcode::kAdd) || next->inputs[0] != phi ||
      !next->inputs[1]->IsConstant())
    return std::nullopt;
  Counter counter{phi, next->inputs[1]->number};
  counter.bound = BoundOf(counter);
  return counter;
}

void Counter::ExpectIterations(int count) const {
  const Block* latch = phi->block->predecessors[1];
  const float leaving = 1.0F / static_cast<float>(count);
  for (Block* next : latch->predecessors[0]->successors)
    next->chance = next == latch ? 1 - leaving : leaving;
}

bool Counter::IsShiftedIn(const Inst* value) const {
  if (value == phi) return true;
  const bool adds = value->Is(Opcode::kAdd);
  if (!(adds || value->Is(Opcode::kSubtract)) || !(value->never_wraps || value->IsChecked()))
    return false;
  if (IsInvariant(value->inputs[1], phi->block))
    return !IsInvariant(value, phi->block) && IsShiftedIn(value->inputs[0]);
  return adds && IsInvariant(value->inputs[0], phi->block) && IsShiftedIn(value->inputs[1]);
}

}  // namespace fw::jit
