// Loop versioning. Guards ahead of a counting loop show that its bounds checks, and the overflow
// checks of its indices, cannot fail. The loop then loses them. If a guard fails, a copy of the
// loop runs that keeps them, and so raises any error at the right iteration.
//
//     for var i := 1 to n { sum += a[i - 1] }
//     =>   if 0 < length && n - 1 < length { unchecked loop } else { checked loop }
//
// An index must be linear in the counter, so that its first and last values bound it. A check that
// is behind a test of the counter stays, since it would often fail the guard.
//
// With no overflow left, the invariant part of an index moves into the base: `a[row + i]` becomes
// `(a + row)[i]`.

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "runtime/jit/counter.h"
#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

constexpr int kFewestIterations = 6;

class Versioner {
 public:
  Versioner(Graph& graph, Block* header) : graph_(graph), header_(header) {}

  bool Run() {
    if (!FindChecks()) return false;
    Block* entry = block_ = header_->predecessors[0];
    std::vector<Block*> slow_entry;
    slow_ = graph_.NewJumpBlock(slow_entry);
    const std::vector<Block*> rest = CopyLoop(graph_, header_, slow_);
    order_.assign(graph_.blocks.begin(), graph_.blocks.begin() + header_->index);
    entry->successors.clear();
    const Test bound = *counter_->bound;
    const int64_t gap = Holds(bound.condition.comparison, 0, 0) ? 0 : counter_->rises() ? 1 : -1;
    Inst* last = Emit(kAdd, Widen(bound.right), graph_.Word(-gap));
    Inst* first = Widen(counter_->start());
    if (header_->frequency < kFewestIterations * entry->frequency) {
      // The profile is only of how the program began, as with the first rows of a triangle.
      Inst* span = counter_->rises() ? Emit(kSubtract, last, first) : Emit(kSubtract, first, last);
      Require(kGreaterEqual, span, graph_.Word((kFewestIterations - 1) * std::abs(counter_->step)),
              0.5F);
      counter_->ExpectIterations(3 * kFewestIterations);
    }
    for (Inst* end : {first, last}) {
      for (Inst* check : checks_) Guard(check, end);
    }
    RebaseAccesses(counter_->rises() ? first : last);
    block_->successors = {header_};
    header_->predecessors[0] = block_;
    for (Inst* check : checks_) {
      check->site = nullptr;
      check->inputs.resize(2);
      if (check->Is(kCheck)) std::erase(check->block->insts, check);
    }
    order_.push_back(slow_);
    order_.insert(order_.end(), rest.begin(), rest.end());
    graph_.blocks = std::move(order_);
    return true;
  }

 private:
  // Only where the branches saved are a fair share of an iteration.
  bool FindChecks() {
    constexpr size_t kMaxSize = 160;
    constexpr size_t kMaxSizePerCheck = 40;
    for (Inst* phi : header_->phis) {
      const std::optional<Counter> each = phi->rep == Rep::kI32 ? Counter::Of(phi) : std::nullopt;
      if (each && each->bound && IsInvariant(each->bound->right, header_) &&
          (each->next()->never_wraps || each->next()->IsChecked()))
        counter_ = each;
    }
    if (!counter_) return false;
    size_t size = 0;
    const bool tests_counter = std::ranges::any_of(
        graph_.BlocksOfLoop(header_), [&](const Block* block) { return ForksOnCounter(block); });
    for (const Block* block : graph_.BlocksOfLoop(header_)) {
      if (block != header_ && block->IsLoopHeader()) return false;
      if (block->loop != header_) continue;
      size += block->insts.size();
      for (Inst* inst : block->insts) {
        may_collect_ |= inst->Is(kCall) || inst->Is(kAllocate) || inst->Is(kPoll);
        if (IsWorthRebasing(inst)) accesses_.push_back(inst);
      }
      const bool always_runs = block->Dominates(header_->predecessors[1]);
      if (!always_runs && (tests_counter || block->frequency < header_->frequency / 8)) continue;
      for (Inst* inst : block->insts) {
        if (always_runs && inst->Is(kCall) &&
            inst->callee->convention == Callee::Convention::kScript)
          return false;
        if (CanGuard(inst)) checks_.push_back(inst);
      }
    }
    return size <= std::min(kMaxSize, kMaxSizePerCheck * checks_.size());
  }

  [[nodiscard]] bool ForksOnCounter(const Block* block) const {
    const auto stays = [&](const Block* next) { return next->loop == header_; };
    const auto counts = [&](const Inst* value) {
      return !IsInvariant(value, header_) && IsLinear(value);
    };
    return std::ranges::all_of(block->successors, stays) &&
           std::ranges::any_of(block->last()->inputs, counts);
  }

  [[nodiscard]] bool CanGuard(const Inst* inst) const {
    if (inst->IsChecked()) return IsLinear(inst);
    return inst->Is(kCheck) && inst->condition == kBelow && IsLinear(inst->inputs[0]) &&
           IsInvariant(inst->inputs[1], header_);
  }

  [[nodiscard]] bool IsLinear(const Inst* value, int depth = 0) const {
    constexpr int kMaxDepth = 4;
    if (value->rep != Rep::kI32 || depth > kMaxDepth) return false;
    if (value == counter_->phi || IsInvariant(value, header_)) return true;
    if (!Scales(value) && !value->Is(kAdd) && !value->Is(kSubtract)) return false;
    if (value->Is(kShiftLeft) && !value->inputs[1]->IsConstant()) return false;
    const size_t varying = VaryingInput(value);
    const Inst* operand = value->inputs[varying];
    // What is multiplied must fit in 32 bits, or the product could overflow in 64.
    return IsInvariant(value->inputs[1 - varying], header_) && IsLinear(operand, depth + 1) &&
           (!Scales(value) || counter_->IsShiftedIn(operand));
  }

  static bool Scales(const Inst* value) { return value->Is(kMultiply) || value->Is(kShiftLeft); }

  [[nodiscard]] size_t VaryingInput(const Inst* value) const {
    return IsInvariant(value->inputs[1], header_) ? 0 : 1;
  }

  [[nodiscard]] bool IsWorthRebasing(const Inst* inst) const {
    return (inst->Is(kLoad) || inst->Is(kStore)) && inst->index() != nullptr &&
           inst->index() != counter_->phi && IsLinear(inst->index()) &&
           counter_->IsShiftedIn(inst->index()) && IsInvariant(inst->base(), header_);
  }

  // The new base may lie outside its cell, where the collector would not recognise it.
  void RebaseAccesses(Inst* lowest_counter) {
    if (may_collect_ || accesses_.empty()) return;
    Require(kGreaterEqual, lowest_counter, graph_.Word(0));
    for (Inst* access : accesses_) {
      Inst* shift = Evaluate(access->index(), graph_.Word(0));
      Inst* bytes = Emit(kShiftLeft, shift, graph_.Word(access->scale));
      access->inputs[access->base_position()] = Emit(kAdd, access->base(), bytes);
      access->inputs.back() = counter_->phi;
    }
  }

  Inst* Emit(Opcode op, Inst* left, Inst* right) {
    Inst*& value = emitted_[{op, left, right}];
    if (value == nullptr)
      value = AppendFolded(graph_, block_, graph_.New(op, Rep::kI64, {left, right}));
    return value;
  }

  Inst* Widen(Inst* value) { return Emit(kSignExtend, value, nullptr); }

  // What `value` would be, with no wrapping, were the counter `counter`.
  Inst* Evaluate(Inst* value, Inst* counter) {
    if (value == counter_->phi) return counter;
    if (IsInvariant(value, header_)) return Widen(value);
    Inst* left = Evaluate(value->inputs[0], counter);
    return Emit(value->op, left, Evaluate(value->inputs[1], counter));
  }

  void Guard(Inst* check, Inst* counter) {
    if (!check->Is(kCheck)) return GuardRange(check, counter);
    GuardOperands(check->inputs[0], counter);
    Require(kBelow, Evaluate(check->inputs[0], counter), Widen(check->inputs[1]));
  }

  void GuardRange(Inst* value, Inst* counter) {
    if (value == counter_->phi || IsInvariant(value, header_) || IsGuardedIndex(value) ||
        !in_range_.emplace(value, counter).second)
      return;
    GuardOperands(value, counter);
    Require(kBelowEqual, Emit(kAdd, Evaluate(value, counter), graph_.Word(-int64_t{INT32_MIN})),
            graph_.Word(UINT32_MAX));
  }

  // An operand that wrapped would not be what Evaluate gives.
  void GuardOperands(const Inst* value, Inst* counter) {
    if (value != counter_->phi && !IsInvariant(value, header_))
      GuardRange(value->inputs[VaryingInput(value)], counter);
  }

  // Its bounds then show that it does not overflow.
  [[nodiscard]] bool IsGuardedIndex(const Inst* value) const {
    return std::ranges::any_of(
        checks_, [&](const Inst* check) { return check->Is(kCheck) && check->inputs[0] == value; });
  }

  void Require(Condition condition, Inst* left, Inst* right, float chance_of_failing = 1.0F / 256) {
    Inst* branch = block_->last();
    branch->op = kBranch;
    branch->condition = condition;
    branch->inputs = {left, right};
    Block* failed = graph_.NewJumpBlock(order_);
    Block* passed = graph_.NewJumpBlock(order_);
    failed->chance = chance_of_failing;
    passed->chance = 1 - chance_of_failing;
    Graph::Link(block_, passed);
    Graph::Link(block_, failed);
    Graph::Link(failed, slow_);
    block_ = passed;
  }

  Graph& graph_;
  Block* header_;
  std::optional<Counter> counter_;
  std::vector<Inst*> checks_;
  std::vector<Inst*> accesses_;
  bool may_collect_ = false;
  std::map<std::tuple<Opcode, const Inst*, const Inst*>, Inst*> emitted_;
  std::set<std::pair<const Inst*, const Inst*>> in_range_;  // Values, each at an end of the loop.
  std::vector<Block*> order_;
  Block* block_ = nullptr;  // Where guards go.
  Block* slow_ = nullptr;   // Where they lead if they fail.
};

}  // namespace

bool VersionLoops(Graph& graph) {
  constexpr int kMaxLoops = 12;
  std::vector<Block*> headers;
  std::ranges::copy_if(graph.blocks, std::back_inserter(headers),
                       [](const Block* block) { return block->IsLoopHeader() && !block->is_cold; });
  int versioned = 0;
  for (Block* header : headers) {
    if (versioned == kMaxLoops || !Versioner(graph, header).Run()) continue;
    ++versioned;
    graph.Analyze();
  }
  return versioned > 0;
}

}  // namespace fw::jit
