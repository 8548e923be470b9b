// If-conversion: both sides of a branch run, and selects pick their results. The more often the
// profile says that the branch would be mispredicted, the more work its sides may hold.
//
//     if a < b { m = a } else { m = b }   =>   m = Select < a b a b
//
// A side may load only fields of an object that is known to be there. It may store only integers,
// into elements that were just loaded, and then stores the old value if it is not taken. It may not
// call, check an index, or work on decimals.

#include <algorithm>
#include <ranges>
#include <span>

#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

// Costs are in simple instructions.
constexpr double kImpossible = 1e6;
constexpr double kSelectCost = 1;
constexpr double kMissCost = 45;
constexpr double kAlwaysAffordable = 4;

std::span<Inst* const> WorkOf(const Block* side) {
  return std::span(side->insts).first(side->insts.size() - 1);
}

bool Stores(const Block* side) {
  return std::ranges::any_of(side->insts, [](const Inst* inst) { return inst->Is(kStore); });
}

double ChanceOf(const Block* side) { return side->chance != 0 ? side->chance : 0.5; }

// Whether `value` would be `other` if it added or subtracted zero.
bool IsStepFrom(const Inst* value, const Block* side, const Inst* other) {
  return value->IsChecked() && value->block == side && !value->Is(kMultiply) &&
         value->inputs[0] == other;
}

class Converter {
 public:
  explicit Converter(Graph& graph) : graph_(graph), field_reads_(graph.value_count()) {
    for (const Block* block : graph.blocks) {
      for (const Inst* inst : block->insts) {
        if (IsFieldRead(inst)) field_reads_[inst->base()->id].push_back(block);
      }
    }
  }

  // Inner branches come later, so they go first.
  bool Run() {
    bool has_changed = false;
    for (Block* block : std::views::reverse(graph_.blocks)) {
      while (!block->insts.empty() && block->last()->Is(kBranch) && Convert(block))
        has_changed = true;
    }
    return has_changed;
  }

 private:
  static bool IsFieldRead(const Inst* inst) {
    return inst->Is(kLoad) && inst->index() == nullptr && inst->region > Region::kCell &&
           !IsOfElements(inst->region) && inst->number < static_cast<int64_t>(gc::kPageBytes);
  }

  // The load that gives what `store` would replace, if that is unchanged at the end of `block`.
  static Inst* OldValueOf(const Inst* store, const Block* block) {
    if (store->needs_barrier || IsFloat(store->access_rep()) || !IsOfElements(store->region) ||
        store->region == Region::kStringBytes)
      return nullptr;
    for (Inst* inst : std::views::reverse(block->insts)) {
      UpdateInputs(inst);
      if (inst->Is(kLoad) && inst->IsSamePlace(store)) return inst;
      if (inst->Is(kStore) || inst->Is(kCall)) break;
    }
    return nullptr;
  }

  // Of running `inst` at the end of `block`. A page past any cell of the heap can be read.
  [[nodiscard]] double CostOf(const Inst* inst, const Block* block) const {
    if (IsFieldRead(inst)) {
      const auto dominates = [&](const Block* other) { return other->Dominates(block); };
      const bool is_there = inst->base()->id < field_reads_.size() &&
                            std::ranges::any_of(field_reads_[inst->base()->id], dominates);
      return is_there ? 1 : kImpossible;
    }
    if (inst->Is(kStore)) return OldValueOf(inst, block) != nullptr ? 1 + kSelectCost : kImpossible;
    if (!inst->IsPure() || IsFloat(inst->rep) || inst->Is(kConvert) || inst->Is(kStringBytes))
      return kImpossible;
    if (!inst->Is(kQuotient) && !inst->Is(kRemainder)) return 1;
    return inst->inputs[1]->IsConstant() && inst->inputs[1]->number > 0 ? 3 : kImpossible;
  }

  // The work that is wasted, on average, if `side` always runs.
  [[nodiscard]] double WasteOf(const Block* side) const {
    double cost = side->is_cold ? kImpossible : 0;
    for (Inst* inst : WorkOf(side)) {
      UpdateInputs(inst);
      cost += CostOf(inst, side->predecessors[0]);
    }
    return cost * (1 - ChanceOf(side));
  }

  Inst* Choose(Block* block, Inst* if_true, Inst* if_false) {
    const Inst* branch = block->last();
    Inst* select = graph_.New(kSelect, if_true->rep,
                              {branch->inputs[0], branch->inputs[1], if_true, if_false});
    select->condition = branch->condition;
    return AppendFolded(graph_, block, select);
  }

  // Checked arithmetic must not fail on the side that was not taken. Either it is told the test,
  // or it is given a right input of zero there. Then `if c { n += 1 }` needs no further select.
  void Speculate(Block* side, const Few<Inst*>& steps) {
    Block* block = side->predecessors[0];
    const Inst* branch = block->last();
    const bool is_true_side = side == block->successors[0];
    const auto unless_taken = [&](Inst*& input, Inst* otherwise) {
      input = is_true_side ? Choose(block, input, otherwise) : Choose(block, otherwise, input);
    };
    Few<Inst*> old_values;
    for (const Inst* inst : std::views::reverse(WorkOf(side))) {
      if (inst->Is(kStore)) old_values.push_back(OldValueOf(inst, block));
    }
    for (Inst* inst : WorkOf(side)) {
      if (inst->Is(kStore)) {
        unless_taken(inst->inputs[0], old_values.back());
        old_values.pop_back();
      } else if (inst->IsChecked() && (inst->IsPredicated() || IsFloat(branch->inputs[0]->rep) ||
                                       std::ranges::count(steps, inst) > 0)) {
        unless_taken(inst->inputs[1], graph_.Constant(inst->rep, 0));
      } else if (inst->IsChecked()) {
        inst->inputs.insert(inst->inputs.end(), branch->inputs.begin(), branch->inputs.end());
        inst->condition = is_true_side ? branch->condition : branch->condition.Negated();
      }
      Graph::Append(block, inst);
    }
    side->insts.erase(side->insts.begin(), side->insts.end() - 1);
  }

  bool Convert(Block* block) {
    Block* if_true = block->successors[0];
    Block* if_false = block->successors[1];
    if (!if_true->last()->Is(kJump) || if_true->successors != if_false->successors) return false;
    // One side's old values would undo the other's stores.
    if (Stores(if_true) && Stores(if_false)) return false;
    Block* join = if_true->successors[0];
    const size_t true_position = join->PositionOf(if_true);
    const size_t false_position = join->PositionOf(if_false);
    double waste = WasteOf(if_true) + WasteOf(if_false);
    Few<Inst*> steps;
    for (Inst* phi : join->phis) {
      UpdateInputs(phi);
      Inst* a = phi->inputs[true_position];
      Inst* b = phi->inputs[false_position];
      if (a != b) waste += IsFloat(phi->rep) ? kImpossible : kSelectCost;
      if (IsStepFrom(a, if_true, b)) steps.push_back(a);
      if (IsStepFrom(b, if_false, a)) steps.push_back(b);
    }
    const double misses = std::min(ChanceOf(if_true), ChanceOf(if_false));
    if (waste > std::max(kAlwaysAffordable, misses * kMissCost)) return false;
    UpdateInputs(block->last());
    Speculate(if_true, steps);
    Speculate(if_false, steps);
    for (Inst* phi : join->phis) {
      Inst*& a = phi->inputs[true_position];
      Inst* b = phi->inputs[false_position];
      const auto is_step = [&](const Inst* value, const Inst* from) {
        return std::ranges::count(steps, value) > 0 && value->inputs[0] == from;
      };
      if (!is_step(a, b)) a = is_step(b, a) ? b : Choose(block, a, b);
    }
    Graph::AlwaysGoTo(block, 0);
    Graph::Unlink(if_false, join);
    graph_.Absorb(block);
    return true;
  }

  Graph& graph_;
  std::vector<Few<const Block*, 2>> field_reads_;  // By object.
};

}  // namespace

bool ConvertBranches(Graph& graph) { return Converter(graph).Run(); }

}  // namespace fw::jit
