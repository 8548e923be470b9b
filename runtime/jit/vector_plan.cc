#include "runtime/jit/vector_plan.h"

#include <algorithm>
#include <map>

#include "runtime/jit/associative.h"

namespace fw::jit {
namespace {

using enum Opcode;
using Step = Kernel::Step;

// Gives how many it took.
int AssignRegisters(Kernel& kernel) {
  std::vector<Step>& steps = kernel.steps;
  std::vector<size_t> last_use(steps.size());
  for (size_t at = 0; at < steps.size(); ++at) {
    last_use[at] = at;
    for (const int input : steps[at].inputs) last_use[input] = at;
  }
  if (kernel.reduction) {
    for (const int input : kernel.reduction->inputs) last_use[input] = steps.size();
  }
  const auto lasts = [](const Step& step) { return step.op == kParameter || step.op == kPhi; };
  std::vector<size_t> busy_until;  // By register.
  for (Step& step : steps) {
    if (!lasts(step)) continue;
    step.place = static_cast<int>(busy_until.size());
    busy_until.push_back(steps.size());
  }
  for (size_t at = 0; at < steps.size(); ++at) {
    if (lasts(steps[at])) continue;
    const auto free = std::ranges::find_if(busy_until, [&](size_t end) { return end < at; });
    steps[at].place = static_cast<int>(free - busy_until.begin());
    (free != busy_until.end() ? *free : busy_until.emplace_back()) = last_use[at];
  }
  return static_cast<int>(busy_until.size());
}

class Planner : VectorPlan {
 public:
  Planner(Graph& graph, Block* header) : graph_(graph), header_(header) {}

  std::optional<VectorPlan> Run() && {
    if (!FindCounter()) return std::nullopt;
    for (Inst* inst : std::span(header_->insts).first(header_->insts.size() - 1)) Admit(inst);
    for (Inst* phi : header_->phis) {
      if (phi != counter.phi) AdmitReduction(phi);
    }
    kernel.steps.insert(kernel.steps.end(), stores_.begin(), stores_.end());
    if (!is_possible_ || streams.empty() || std::ssize(streams) > graph_.target.vector_streams ||
        AssignRegisters(kernel) > graph_.target.vector_registers) {
      return std::nullopt;
    }
    kernel.stream_count = static_cast<int>(streams.size());
    kernel.descends = !counter.rises();
    return std::move(static_cast<VectorPlan&>(*this));
  }

 private:
  [[nodiscard]] bool IsInvariant(const Inst* value) const {
    return jit::IsInvariant(value, header_);
  }

  // The loop must be one block, and a latch that only steps the counter.
  bool FindCounter() {
    constexpr size_t kMaxSize = 80;
    const Block* latch = header_->predecessors[1];
    if (header_->is_cold || header_->insts.size() > kMaxSize || header_->phis.size() > 2 ||
        std::ranges::count(header_->successors, latch) == 0)
      return false;
    for (Inst* phi : header_->phis) {
      if (const std::optional<Counter> each = Counter::Of(phi); each && each->bound)
        counter = *each;
    }
    return counter.bound && std::abs(counter.step) == 1 && counter.phi->rep == Rep::kI32 &&
           IsInvariant(counter.bound->right) &&
           std::ranges::all_of(latch->insts, [&](const Inst* inst) {
             return inst->Is(kJump) || inst == counter.next();
           });
  }

  void Require(bool holds) { is_possible_ &= holds; }

  // Every lane is of one size. Bytes are only loaded and stored.
  void RequireLanes(int bytes) {
    if (kernel.lane_bytes == 0) kernel.lane_bytes = bytes;
    Require(kernel.lane_bytes == bytes);
  }

  int Add(const Step& step) {
    kernel.steps.push_back(step);
    return static_cast<int>(kernel.steps.size()) - 1;
  }

  int AddInput(Opcode op, Inst* value) {
    invariants.push_back(value);
    return Add({.op = op, .rep = value->rep, .number = std::ssize(invariants) - 1});
  }

  // What is pure, and cannot fail, becomes a step only when something needs it.
  void Admit(Inst* inst) {
    if (inst->Is(kCheck)) {
      limits.push_back({inst->inputs[0], inst->inputs[1]});
      Require(inst->condition == kBelow && counter.IsShiftedIn(inst->inputs[0]) &&
              IsInvariant(inst->inputs[1]));
    } else if (inst->Is(kLoad) || inst->Is(kStore)) {
      AdmitAccess(inst);
    } else if (!inst->IsChecked()) {
      Require(inst->IsPure() || inst->Is(kPoll));
    } else if (counter.IsShiftedIn(inst)) {
      limits.push_back({inst, graph_.Int(INT32_MAX)});
    } else {
      StepOf(inst);
    }
  }

  void AdmitAccess(Inst* access) {
    const Rep rep = access->access_rep();
    const int bytes = access->width == Width::kFull ? BytesOf(rep) : 1;
    Require(IsInvariant(access->base()) && !access->needs_barrier && bytes == 1 << access->scale &&
            access->index() != nullptr && counter.IsShiftedIn(access->index()));
    RequireLanes(bytes);
    Step step{.op = access->op, .rep = rep, .number = std::ssize(streams)};
    if (access->Is(kStore)) {
      step.inputs = {StepOf(access->inputs[0])};
      stores_.push_back(step);
    } else {
      for (const Step& store : stores_) Require(!streams[store.number]->IsSamePlace(access));
      steps_[access] = Add(step);
    }
    for (const Inst* other : streams) Require(!is_possible_ || !AlwaysOverlap(access, other));
    streams.push_back(access);
  }

  // In bytes from the element at the counter, if that is a constant.
  [[nodiscard]] std::optional<int64_t> OffsetOf(const Inst* access) const {
    const Inst* index = access->index();
    if (index == counter.phi) return access->number;
    if (!index->Is(kAdd) || index->inputs[0] != counter.phi || !index->inputs[1]->IsConstant())
      return std::nullopt;
    return access->number + index->inputs[1]->number * kernel.lane_bytes;
  }

  // Such a kernel would be set up each time, and never run.
  [[nodiscard]] bool AlwaysOverlap(const Inst* a, const Inst* b) const {
    const std::optional<int64_t> first = OffsetOf(a);
    const std::optional<int64_t> second = OffsetOf(b);
    return (a->Is(kStore) || b->Is(kStore)) && a->base() == b->base() && first && second &&
           *first != *second && std::abs(*first - *second) < graph_.target.vector_bytes;
  }

  // The phi becomes a step last, so any other use of it is refused.
  void AdmitReduction(Inst* phi) {
    Inst* next = phi->inputs[1];
    Require(!IsInvariant(next) && OperatorOf(next) != Operator::kNone);
    if (!is_possible_) return;
    const size_t own = next->inputs[0] == phi ? 0 : 1;
    Require(next->inputs[own] == phi);
    StepOf(next->inputs[1 - own]);
    steps_[phi] = AddInput(kPhi, phi->inputs[0]);
    kernel.reduction = Translate(next);
    carried = phi;
  }

  int StepOf(Inst* value) {
    if (!steps_.contains(value))
      steps_.emplace(value,
                     IsInvariant(value) ? AddInput(kParameter, value) : Add(Translate(value)));
    return steps_.at(value);
  }

  // Arithmetic that is predicated is checked in every lane, which at worst stops the kernel.
  Step Translate(const Inst* value) {
    Step step{.op = value->op,
              .rep = value->rep,
              .condition = value->condition,
              .is_checked = value->IsChecked()};
    RequireLanes(BytesOf(value->rep));
    Require(graph_.target.has_vector_form(value));
    if (!is_possible_) return step;
    const bool shifts = value->op >= kShiftLeft && value->op <= kRotateRight;
    if (shifts) step.number = value->inputs[1]->number & (8 * BytesOf(value->rep) - 1);
    const size_t operands = shifts ? 1 : value->Is(kSelect) ? 4 : 2;
    for (size_t i = 0; i < operands; ++i) step.inputs.push_back(StepOf(value->inputs[i]));
    return step;
  }

  Graph& graph_;
  Block* header_;
  std::map<const Inst*, int> steps_;
  std::vector<Step> stores_;
  bool is_possible_ = true;
};

}  // namespace

std::optional<VectorPlan> PlanVectors(Graph& graph, Block* header) {
  return Planner(graph, header).Run();
}

}  // namespace fw::jit
