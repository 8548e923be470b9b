// Loop-invariant code motion, for what peeling leaves behind: outer loops, and the parts of a body
// that do not always run. It hoists pure instructions, and loads that the loop cannot change.
//
//     loop { if a[i] { n += self.rows[i] } }   =>   rows = self.rows;  loop { ... n += rows[i] }
//
// A load may then run where it would not have. It stays behind any check or branch that could be
// what makes its address valid, so this pass must come before range analysis removes those.

#include <algorithm>
#include <ranges>

#include "runtime/jit/counter.h"
#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

class Hoister {
 public:
  Hoister(Graph& graph, Block* header) : header_(header), blocks_(graph.BlocksOfLoop(header)) {
    for (const Block* block : blocks_) {
      for (const Inst* inst : block->insts) {
        if (inst->Is(kStore) || inst->Is(kCall)) changes_ |= ChangesOf(inst);
        is_futile_ |= inst->Is(kCall) && IsFrequent(block) &&
                      inst->callee->convention == Callee::Convention::kScript;
      }
    }
  }

  void Run() {
    for (Block* block : blocks_) {
      if (block->loop != header_ || !IsFrequent(block) || IsBehindInvariantBranch(block)) continue;
      is_first_to_fail_ = block == header_;
      std::erase_if(block->insts, [&](Inst* inst) { return Hoist(inst); });
    }
  }

 private:
  // A value that is hoisted takes a register, or a slot, for the whole loop.
  [[nodiscard]] bool IsFrequent(const Block* block) const {
    return !block->is_cold && block->frequency >= header_->frequency / 4;
  }

  [[nodiscard]] bool HasInvariantInputs(const Inst* inst) const {
    return std::ranges::all_of(inst->inputs,
                               [&](const Inst* input) { return IsInvariant(input, header_); });
  }

  // Such a branch may test the type of an object, or the tag of a dyn.
  [[nodiscard]] bool IsBehindInvariantBranch(const Block* block) const {
    for (; block != header_; block = block->dominator) {
      const Block* above = block->dominator;
      if (above->loop != header_ || !IsFrequent(above) ||
          (block->predecessors.size() == 1 && HasInvariantInputs(above->last())))
        return true;
    }
    return false;
  }

  [[nodiscard]] bool CanRunEarly(const Inst* inst) const {
    if (inst->Is(kCheck) || inst->IsChecked()) return is_first_to_fail_;
    if (inst->Is(kQuotient) || inst->Is(kRemainder))
      return inst->inputs[1]->IsConstant() && !inst->inputs[1]->IsConstant(0);
    if (inst->Is(kAddress) && inst->index() != nullptr) return is_first_to_fail_;
    if (inst->IsPure() && !inst->Is(kStringBytes)) return true;
    const auto is_checked = [&](const Inst* input) {
      return std::ranges::count(checked_, input) > 0;
    };
    if (std::ranges::any_of(inst->inputs, is_checked)) return false;
    // The check of an element's index need not mention the load's own inputs.
    return inst->Is(kStringBytes) || (inst->Is(kLoad) && inst->region != Region::kVolatile &&
                                      !changes_[static_cast<size_t>(inst->region)] &&
                                      (is_first_to_fail_ || !IsOfElements(inst->region)));
  }

  bool Hoist(Inst* inst) {
    if (!is_futile_ && HasInvariantInputs(inst) && CanRunEarly(inst)) {
      Graph::Append(header_->predecessors[0], inst);
      return true;
    }
    if (inst->Is(kCheck)) {
      checked_.push_back(inst->inputs[0]);
      is_futile_ |= Decide(inst->condition, inst->inputs[0], inst->inputs[1]) == false;
    }
    if (inst->IsChecked() || inst->op >= kAllocate) is_first_to_fail_ = false;
    return false;
  }

  Block* header_;
  std::span<Block* const> blocks_;
  Regions changes_;
  // The loop calls a script, which every value must be saved around, or has a check that must fail.
  bool is_futile_ = false;
  bool is_first_to_fail_ = false;  // Nothing before it in an iteration can fail or has an effect.
  std::vector<const Inst*> checked_;  // By checks that stay in the loop.
};

}  // namespace

bool HoistInvariants(Graph& graph) {
  for (Block* block : std::views::reverse(graph.blocks)) {
    if (block->IsLoopHeader() && !block->is_cold) Hoister(graph, block).Run();
  }
  return false;
}

}  // namespace fw::jit
