#include "runtime/jit/vector_plan.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

namespace fw::jit {
namespace {

using enum Opcode;
using Step = Kernel::Step;

constexpr int kNone = Kernel::kNone;

// A step's register is none of its inputs'. False if there are too few.
bool AssignRegisters(std::vector<Step>& steps, int available) {
  const auto lasts = [](const Step& step) { return step.op == kParameter || step.op == kPhi; };
  std::vector<size_t> last_use(steps.size());
  for (size_t at = 0; at < steps.size(); ++at) {
    last_use[at] = at;
    const int checked = steps[at].op == kCheck ? static_cast<int>(steps[at].number) : kNone;
    for (const int input : {steps[at].left, steps[at].right, steps[at].mask, checked}) {
      if (input != kNone) last_use[input] = at;
    }
  }
  uint64_t taken = 0;
  const auto take = [&](Step& step) {
    step.place = std::countr_one(taken);
    taken |= uint64_t{1} << step.place;
    return step.place < available;
  };
  if (!std::ranges::all_of(steps, [&](Step& step) { return !lasts(step) || take(step); }))
    return false;
  for (size_t at = 0; at < steps.size(); ++at) {
    if (!lasts(steps[at]) && !take(steps[at])) return false;
    for (size_t each = 0; each <= at; ++each) {
      if (last_use[each] == at && !lasts(steps[each])) taken &= ~(uint64_t{1} << steps[each].place);
    }
  }
  return true;
}

class Planner : VectorPlan {
 public:
  Planner(Graph& graph, Block* header) : graph_(graph), header_(header) {}

  std::optional<VectorPlan> Run() && {
    if (!FindCounter()) return std::nullopt;
    for (Inst* phi : header_->phis) {
      if (phi != counter && std::exchange(sum, phi) != nullptr) return std::nullopt;
    }
    for (Inst* inst : std::span(header_->insts).first(header_->insts.size() - 1)) Admit(inst);
    if (sum != nullptr) AdmitSum();
    kernel.steps.insert(kernel.steps.end(), stores_.begin(), stores_.end());
    if (!is_possible_ || streams.empty() || std::ssize(streams) > graph_.target.vector_streams ||
        !AssignRegisters(kernel.steps, graph_.target.vector_registers)) {
      return std::nullopt;
    }
    kernel.stream_count = static_cast<int>(streams.size());
    return std::move(static_cast<VectorPlan&>(*this));
  }

 private:
  [[nodiscard]] bool IsInvariant(const Inst* value) const {
    return value->block == nullptr || value->block->index < header_->index;
  }

  // The loop must be one block, and a latch that only steps the counter.
  bool FindCounter() {
    constexpr size_t kMaxSize = 80;
    const Block* latch = header_->predecessors[1];
    const Inst* branch = header_->last();
    if (header_->is_cold || !branch->Is(kBranch) || header_->insts.size() > kMaxSize ||
        std::ranges::count(header_->successors, latch) == 0)
      return false;
    const Condition goes_on =
        header_->successors[0] == latch ? branch->condition : branch->condition.Negated();
    Inst* tested = branch->inputs[0];
    bound = branch->inputs[1];
    counter = tested->Is(kAdd) ? tested->inputs[0] : tested;
    if (!counter->Is(kPhi) || counter->block != header_ || counter->rep != Rep::kI32 ||
        !IsInvariant(bound))
      return false;
    const Inst* next = counter->inputs[1];
    const auto is_only_a_step = [&](const Inst* inst) { return inst->Is(kJump) || inst == next; };
    if (!next->Is(kAdd) || next->inputs[0] != counter || !next->inputs[1]->IsConstant(1) ||
        !std::ranges::all_of(latch->insts, is_only_a_step))
      return false;
    bound_slack = tested == next && goes_on == kLess ? 1 : 0;
    return tested == counter ? goes_on == kLess
                             : tested == next && (goes_on == kLess || goes_on == kLessEqual);
  }

  void Require(bool holds) { is_possible_ &= holds; }

  // Every lane is of one size. Bytes are only loaded and stored.
  void RequireLanes(int bytes) {
    if (kernel.lane_bytes == 0) kernel.lane_bytes = bytes;
    Require(kernel.lane_bytes == bytes);
  }

  // An int that is only chosen and summed may lie in the low half of a wider lane.
  void RequireRoom(Rep rep) { Require(BytesOf(rep) <= kernel.lane_bytes); }

  Inst* OffsetFromCounter(const Inst* index) {
    for (size_t side = 0; index != nullptr && index->Is(kAdd) && side < 2; ++side) {
      if (index->inputs[side] == counter && IsInvariant(index->inputs[1 - side]))
        return index->inputs[1 - side];
    }
    Require(index == counter);
    return nullptr;
  }

  int Add(const Step& step) {
    kernel.steps.push_back(step);
    return static_cast<int>(kernel.steps.size()) - 1;
  }

  int64_t Input(Inst* invariant) {
    invariants.push_back(invariant);
    return std::ssize(invariants) - 1;
  }

  // What is pure becomes a step when something needs it.
  void Admit(Inst* inst) {
    if (inst->Is(kCheck)) {
      limits.push_back({OffsetFromCounter(inst->inputs[0]), inst->inputs[1]});
      Require(inst->condition == kBelow && IsInvariant(inst->inputs[1]));
    } else if (inst->Is(kLoad) || inst->Is(kStore)) {
      AdmitAccess(inst);
    } else if (inst->IsChecked()) {
      AdmitChecked(inst);
    } else {
      Require(inst->IsPure() || inst->Is(kPoll));
    }
  }

  void AdmitChecked(Inst* inst) {
    if (sum != nullptr && inst == sum->inputs[1] && inst->Is(kAdd)) {
      is_sum_checked = true;
    } else if (inst->Is(kAdd) && std::ranges::count(inst->inputs, counter) > 0) {
      limits.push_back({OffsetFromCounter(inst), graph_.Int(INT32_MAX)});
    } else if (const int result = StepOf(inst); is_possible_) {
      kernel.steps[result].is_checked = true;
      const Step step = kernel.steps[result];
      Add({.op = kCheck,
           .rep = step.rep,
           .left = step.left,
           .right = step.right,
           .number = result});
    }
  }

  // A vector that ends early is done again by the loop itself, so its stores wait until its end.
  void AdmitAccess(Inst* access) {
    const Rep rep = access->access_rep();
    const int bytes = access->width == Width::kFull ? BytesOf(rep) : 1;
    Require(IsInvariant(access->base()) && !access->needs_barrier && bytes == 1 << access->scale);
    RequireLanes(bytes);
    const Stream stream{access, OffsetFromCounter(access->index())};
    Step step{.op = access->op, .rep = rep, .number = std::ssize(streams)};
    if (access->Is(kStore)) {
      step.left = StepOf(access->inputs[0]);
      stores_.push_back(step);
    } else {
      for (const Step& store : stores_) Require(!streams[store.number].IsSame(stream));
      steps_[access] = Add(step);
    }
    streams.push_back(stream);
  }

  // Adding decimals in another order would round them differently.
  void AdmitSum() {
    const int term = TermOf(sum->inputs[1]);
    RequireRoom(sum->rep);
    Require(!IsFloat(sum->rep));
    Inst* start = is_sum_checked
                      ? graph_.Constant(sum->rep, int64_t{1} << Kernel::BiasBit(sum->rep))
                      : sum->inputs[0];
    if (is_sum_checked)
      Add({.op = kCheck, .rep = sum->rep, .left = term, .number = std::ssize(kernel.steps) + 1});
    Add({.op = kPhi,
         .rep = sum->rep,
         .left = term,
         .number = Input(start),
         .is_checked = is_sum_checked});
  }

  // The step that gives how much more `value` is than the sum.
  int TermOf(Inst* value) {
    if (!terms_.contains(value)) terms_.emplace(value, NewTerm(value));
    return terms_.at(value);
  }

  int NewTerm(Inst* value) {
    if (value->Is(kAdd) && std::ranges::count(value->inputs, sum) == 1)
      return StepOf(value->inputs[value->inputs[0] == sum ? 1 : 0]);
    Require(value == sum || (value->Is(kSelect) && !IsInvariant(value)));
    if (value == sum || !is_possible_) return StepOf(graph_.Constant(sum->rep, 0));
    return Choose(value->rep, value, {TermOf(value->inputs[2]), TermOf(value->inputs[3])});
  }

  // A select on the comparison that `test` makes. Selects on the same one share its mask.
  int Choose(Rep rep, const Inst* test, std::pair<int, int> if_true_and_if_false) {
    auto [if_set, if_clear] = if_true_and_if_false;
    const Rep compared = test->inputs[0]->rep;
    Require(!test->condition.is_unsigned);
    RequireLanes(BytesOf(compared));
    RequireRoom(rep);
    Comparison comparison = test->condition.comparison;
    if (!IsFloat(compared) && Holds(comparison, 0, 0) != (comparison <= Comparison::kNotEqual)) {
      comparison = Negated(comparison);
      std::swap(if_set, if_clear);
    }
    const int left = StepOf(test->inputs[0]);
    const int right = StepOf(test->inputs[1]);
    const auto [mask, is_new] = masks_.try_emplace({comparison, left, right});
    if (is_new) mask->second = Add({kCompare, compared, left, right, kNone, 0, comparison});
    return Add({kSelect, rep, if_set, if_clear, mask->second});
  }

  int StepOf(Inst* value) {
    if (!steps_.contains(value)) steps_.emplace(value, NewStep(value));
    return steps_.at(value);
  }

  int NewStep(Inst* value) {
    if (IsInvariant(value))
      return Add({.op = kParameter, .rep = value->rep, .number = Input(value)});
    if (value->Is(kSelect))
      return Choose(value->rep, value, {StepOf(value->inputs[2]), StepOf(value->inputs[3])});
    if (const Inst* test = value->Is(kSignExtend) ? value->inputs[0] : value; test->Is(kCompare)) {
      const auto constant = [&](int64_t bits) { return StepOf(graph_.Constant(value->rep, bits)); };
      return Choose(value->rep, test, {constant(1), constant(0)});
    }
    RequireLanes(BytesOf(value->rep));
    Require(graph_.target.has_vector_form(value));
    if (!is_possible_) return kNone;
    const int left = StepOf(value->inputs[0]);
    if (value->Is(kShiftLeft) || value->Is(kShiftRight))
      return Add(
          {.op = value->op, .rep = value->rep, .left = left, .number = value->inputs[1]->number});
    return Add({value->op, value->rep, left, StepOf(value->inputs.back())});
  }

  Graph& graph_;
  Block* header_;
  std::vector<Step> stores_;
  std::map<const Inst*, int> steps_;
  std::map<const Inst*, int> terms_;
  std::map<std::tuple<Comparison, int, int>, int> masks_;
  bool is_possible_ = true;
};

}  // namespace

std::optional<VectorPlan> PlanVectors(Graph& graph, Block* header) {
  return Planner(graph, header).Run();
}

}  // namespace fw::jit
