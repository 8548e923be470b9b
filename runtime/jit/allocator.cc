#include "runtime/jit/allocator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "runtime/jit/lifetimes.h"
#include "runtime/jit/runtime.h"

namespace fw::jit {
namespace {

// The cost of a save and a restore, where one access to a spilled value costs 1.
constexpr double kSavingCost = 1.6;

bool Clobbers(const Inst* call, const RegisterClass& registers, int32_t number) {
  return call->callee->convention == Callee::Convention::kScript ||
         (registers.callee_saved >> number & 1) == 0;
}

class Allocator {
 public:
  explicit Allocator(const Graph& graph)
      : graph_(graph),
        lifetimes_(FindLifetimes(graph)),
        places_(lifetimes_.bundles.size()),
        hints_(lifetimes_.bundles.size()) {}

  Allocation Run() && {
    for (const Block* block : graph_.blocks)
      block->ForEachInst([&](const Inst* inst) { CollectHints(inst); });
    for (const int32_t bundle : ByDensity()) Place(bundle);
    result_.locations.resize(graph_.value_count());
    for (size_t id = 0; id < graph_.value_count(); ++id) {
      if (const int32_t bundle = lifetimes_.bundle_of[id]; bundle >= 0)
        result_.locations[id] = places_[bundle];
    }
    result_.slot_count = static_cast<int32_t>(slots_.size());
    return std::move(result_);
  }

 private:
  // The bundles and registers that a bundle would share a register with, to save a move.
  struct Hints {
    Few<int32_t> bundles;
    Few<int32_t> registers;
  };

  [[nodiscard]] const RegisterClass& ClassOf(Rep rep) const {
    return IsFloat(rep) ? graph_.target.floats : graph_.target.integers;
  }

  void HintSameRegister(const Inst* a, const Inst* b) {
    const int32_t first = lifetimes_.bundle_of[a->id];
    const int32_t second = lifetimes_.bundle_of[b->id];
    if (first < 0 || second < 0 || first == second || IsFloat(a->rep) != IsFloat(b->rep)) return;
    hints_[first].bundles.push_back(second);
    hints_[second].bundles.push_back(first);
  }

  void HintPassingRegister(const Inst* value, Passing& passing) {
    const int place = passing.Next(value->rep);
    const int32_t bundle = lifetimes_.bundle_of[value->id];
    if (bundle >= 0 && place < Passing::kRegisters)
      hints_[bundle].registers.push_back(ClassOf(value->rep).passing[place]);
  }

  void CollectHints(const Inst* inst) {
    Passing passing;
    if (inst->Is(Opcode::kParameter) || inst->Is(Opcode::kResult)) {
      // This is wrong if both classes are passed, but it is only a hint.
      passing.integers = passing.floats = static_cast<int>(inst->number);
      HintPassingRegister(inst, passing);
    } else if (inst->Is(Opcode::kReturn) ||
               (inst->Is(Opcode::kCall) &&
                inst->callee->convention != Callee::Convention::kSlots)) {
      for (const Inst* input : inst->inputs) HintPassingRegister(input, passing);
    } else if (inst->Is(Opcode::kPhi) || inst->Is(Opcode::kSelect)) {
      for (const Inst* input : std::span(inst->inputs.data(), inst->inputs.size())
                                   .subspan(inst->Is(Opcode::kPhi) ? 0 : 2)) {
        HintSameRegister(inst, input);
      }
    } else if (inst->IsPure() && !inst->Is(Opcode::kCompare) &&
               (graph_.target.is_two_address || inst->inputs.size() == 1)) {
      HintSameRegister(inst, inst->inputs[0]);
    }
  }

  [[nodiscard]] std::vector<int32_t> ByDensity() const {
    std::vector<int32_t> order;
    std::vector<double> density(lifetimes_.bundles.size());
    for (int32_t index = 0; index < std::ssize(lifetimes_.bundles); ++index) {
      const Bundle& bundle = lifetimes_.bundles[index];
      if (bundle.values.empty()) continue;
      double length = 0;
      for (const Lifetime::Interval& interval : bundle.lifetime.intervals())
        length += interval.end - interval.start;
      // The root keeps a short value in a cold block from going before a loop's own variables.
      density[order.emplace_back(index)] = bundle.weight / std::sqrt(length);
    }
    std::ranges::stable_sort(order, [&](int32_t a, int32_t b) { return density[a] > density[b]; });
    return order;
  }

  [[nodiscard]] Few<const Inst*> CallsWithin(const Lifetime& lifetime) const {
    Few<const Inst*> calls;
    for (const Lifetime::Interval& interval : lifetime.intervals()) {
      auto each = std::ranges::lower_bound(lifetimes_.calls, interval.start, {},
                                           &Lifetimes::CallPosition::position);
      for (; each != lifetimes_.calls.end() && each->position + 1 < interval.end; ++each)
        calls.push_back(each->call);
    }
    return calls;
  }

  // The free register that costs least, if that is less than spilling.
  int32_t ChooseRegister(int32_t index, const Few<const Inst*>& calls) {
    const Bundle& bundle = lifetimes_.bundles[index];
    const Rep rep = bundle.values[0]->rep;
    const RegisterClass& registers = ClassOf(rep);
    double costs[2] = {};  // For a caller-saved register, and for a callee-saved one.
    for (const Inst* call : calls) {
      costs[0] += kSavingCost * call->block->frequency;
      if (call->callee->convention == Callee::Convention::kScript)
        costs[1] += kSavingCost * call->block->frequency;
    }
    Few<int32_t, 24> candidates;
    for (const int32_t other : hints_[index].bundles) {
      if (places_[other].is_register()) candidates.push_back(places_[other].number);
    }
    candidates.insert(candidates.end(), hints_[index].registers.begin(),
                      hints_[index].registers.end());
    candidates.insert(candidates.end(), registers.usable.begin(), registers.usable.end());
    int32_t best = Location::kNone;
    double least = bundle.weight;
    for (const int32_t number : candidates) {
      const double cost = costs[registers.callee_saved >> number & 1];
      if (cost >= least || occupied_[IsFloat(rep) ? 1 : 0][number].Overlaps(bundle.lifetime))
        continue;
      best = number;
      least = cost;
    }
    return best;
  }

  void Place(int32_t index) {
    const Bundle& bundle = lifetimes_.bundles[index];
    const Inst* value = bundle.values[0];
    const Few<const Inst*> calls = CallsWithin(bundle.lifetime);
    Location& place = places_[index];
    place.number = ChooseRegister(index, calls);
    bool needs_slot = !place.is_register();
    if (place.is_register()) {
      occupied_[IsFloat(value->rep) ? 1 : 0][place.number].Add(bundle.lifetime);
      for (const Inst* call : calls) {
        if (!Clobbers(call, ClassOf(value->rep), place.number)) continue;
        result_.to_save[call].push_back(value);
        needs_slot = true;
      }
    }
    if (!needs_slot) return;
    const auto free = std::ranges::find_if(
        slots_, [&](const Lifetime& slot) { return !slot.Overlaps(bundle.lifetime); });
    place.slot = static_cast<int32_t>(free - slots_.begin());
    (free != slots_.end() ? *free : slots_.emplace_back()).Add(bundle.lifetime);
  }

  const Graph& graph_;
  Lifetimes lifetimes_;
  std::vector<Location> places_;  // By bundle.
  std::vector<Hints> hints_;
  std::array<Lifetime, 8 * sizeof(RegisterClass::callee_saved)> occupied_[2];  // By class.
  std::vector<Lifetime> slots_;
  Allocation result_;
};

// Gives each loop its own copy of the spilled values that it uses from outside.
bool CopyIntoLoops(Graph& graph, const Allocation& allocation) {
  std::map<std::pair<const Block*, const Inst*>, Inst*> copies;
  for (const Block* block : graph.blocks) {
    if (block->loop == nullptr || block->is_cold) continue;
    for (Inst* inst : block->insts) {
      for (Inst*& input : inst->inputs) {
        if (input->block == nullptr || input->block->index >= block->loop->index ||
            inst->Is(Opcode::kCopy) || allocation.locations[input->id].is_register() ||
            (input->Is(Opcode::kCopy) && input->block == block->loop->predecessors[0])) {
          continue;
        }
        Inst*& copy = copies[{block->loop, input}];
        if (copy == nullptr)
          Graph::Append(block->loop->predecessors[0],
                        copy = graph.New(Opcode::kCopy, input->rep, {input}));
        input = copy;
      }
    }
  }
  return !copies.empty();
}

}  // namespace

Allocation AllocateRegisters(Graph& graph) {
  constexpr int kMaxRetries = 2;  // The copies may themselves push other values out.
  Allocation allocation = Allocator(graph).Run();
  for (int i = 0; i < kMaxRetries && CopyIntoLoops(graph, allocation); ++i)
    allocation = Allocator(graph).Run();
  return allocation;
}

}  // namespace fw::jit
