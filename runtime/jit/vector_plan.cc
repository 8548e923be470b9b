#include "runtime/jit/vector_plan.h"

#include <algorithm>
#include <map>

#include "runtime/jit/counter.h"

namespace fw::jit {
namespace {

using enum Opcode;
using Step = Kernel::Step;

constexpr int kNone = Kernel::kNone;

class Planner : VectorPlan {
 public:
  Planner(Graph& graph, Block* header) : graph_(graph), header_(header) {}

  std::optional<VectorPlan> Run() && {
    if (header_->phis.size() != 1 || !FindCounter()) return std::nullopt;
    for (Inst* inst : std::span(header_->insts).first(header_->insts.size() - 1)) Admit(inst);
    if (!is_possible_ || streams.empty() || std::ssize(streams) > graph_.target.vector_streams ||
        std::ssize(kernel.steps) > graph_.target.vector_registers) {
      return std::nullopt;
    }
    kernel.stream_count = static_cast<int>(streams.size());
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
    if (header_->is_cold || header_->insts.size() > kMaxSize ||
        std::ranges::count(header_->successors, latch) == 0)
      return false;
    counter = header_->phis[0];
    const std::optional<Counter> found = Counter::Of(counter);
    if (!found || !found->bound || found->step != 1 || counter->rep != Rep::kI32) return false;
    bound = found->bound->right;
    bound_slack = found->bound->condition == kLess ? 1 : 0;
    return IsInvariant(bound) && std::ranges::all_of(latch->insts, [&](const Inst* inst) {
             return inst->Is(kJump) || inst == found->next();
           });
  }

  void Require(bool holds) { is_possible_ &= holds; }

  // Every lane is of one size. Bytes are only loaded and stored.
  void RequireLanes(int bytes) {
    if (kernel.lane_bytes == 0) kernel.lane_bytes = bytes;
    Require(kernel.lane_bytes == bytes);
  }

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

  // What is pure becomes a step when something needs it.
  void Admit(Inst* inst) {
    if (inst->Is(kCheck)) {
      limits.push_back({OffsetFromCounter(inst->inputs[0]), inst->inputs[1]});
      Require(inst->condition == kBelow && IsInvariant(inst->inputs[1]));
    } else if (inst->Is(kLoad) || inst->Is(kStore)) {
      AdmitAccess(inst);
    } else if (inst->IsChecked()) {
      limits.push_back({OffsetFromCounter(inst), graph_.Int(INT32_MAX)});
      Require(inst->Is(kAdd));
    } else {
      Require(inst->IsPure() || inst->Is(kPoll));
    }
  }

  void AdmitAccess(Inst* access) {
    const Rep rep = access->access_rep();
    const int bytes = access->width == Width::kFull ? BytesOf(rep) : 1;
    Require(IsInvariant(access->base()) && !access->needs_barrier && bytes == 1 << access->scale);
    RequireLanes(bytes);
    const int stored = access->Is(kStore) ? StepOf(access->inputs[0]) : kNone;
    steps_[access] =
        Add({.op = access->op, .rep = rep, .left = stored, .number = std::ssize(streams)});
    streams.push_back({access, OffsetFromCounter(access->index())});
  }

  int StepOf(Inst* value) {
    if (!steps_.contains(value)) steps_.emplace(value, NewStep(value));
    return steps_.at(value);
  }

  int NewStep(Inst* value) {
    if (IsInvariant(value)) {
      invariants.push_back(value);
      return Add({.op = kParameter, .rep = value->rep, .number = std::ssize(invariants) - 1});
    }
    RequireLanes(BytesOf(value->rep));
    Require(graph_.target.has_vector_form(value));
    if (!is_possible_) return kNone;
    const int left = StepOf(value->inputs[0]);
    return Add({value->op, value->rep, left, StepOf(value->inputs[1])});
  }

  Graph& graph_;
  Block* header_;
  std::map<const Inst*, int> steps_;
  bool is_possible_ = true;
};

}  // namespace

std::optional<VectorPlan> PlanVectors(Graph& graph, Block* header) {
  return Planner(graph, header).Run();
}

}  // namespace fw::jit
