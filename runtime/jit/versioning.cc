// Loop versioning. Guards ahead of a counting loop show that its bounds checks, and the overflow
// checks of its indices, cannot fail. The loop then loses them. If a guard fails, a copy of the
// loop runs that keeps them, and so raises any error at the right iteration.
//
//     for var i := 1 to n { sum += a[i - 1] }
//     =>   if 0 < length && n - 1 < length { unchecked loop } else { checked loop }
//
// An index must be linear in the counter, so that its first and last values bound it. The check
// must be made in every iteration, since one that is behind a test would often fail the guard.

#include <algorithm>
#include <iterator>

#include "runtime/jit/counter.h"
#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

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
    for (Inst* end : {Widen(counter_->start()), last}) {
      for (Inst* check : checks_) Guard(check, end);
    }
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
  // Only where the branches saved are a fair share of an iteration, and there are enough of those.
  bool FindChecks() {
    constexpr size_t kMaxSize = 160;
    constexpr size_t kMaxSizePerCheck = 40;
    constexpr double kFewestIterations = 7.5;
    if (header_->frequency < kFewestIterations * header_->predecessors[0]->frequency) return false;
    for (Inst* phi : header_->phis) {
      const std::optional<Counter> each = phi->rep == Rep::kI32 ? Counter::Of(phi) : std::nullopt;
      if (each && each->bound && IsInvariant(each->bound->right, header_) &&
          (each->next()->never_wraps || each->next()->IsChecked()))
        counter_ = each;
    }
    if (!counter_) return false;
    size_t size = 0;
    for (const Block* block : graph_.BlocksOfLoop(header_)) {
      if (block != header_ && block->IsLoopHeader()) return false;
      if (block->loop != header_) continue;
      size += block->insts.size();
      if (!block->Dominates(header_->predecessors[1])) continue;
      for (Inst* inst : block->insts) {
        if (inst->Is(kCall) && inst->callee->convention == Callee::Convention::kScript)
          return false;
        if (CanGuard(inst)) checks_.push_back(inst);
      }
    }
    return size <= std::min(kMaxSize, kMaxSizePerCheck * checks_.size());
  }

  [[nodiscard]] bool CanGuard(const Inst* inst) const {
    if (inst->IsChecked()) return IsLinear(inst);
    return inst->Is(kCheck) && inst->condition == kBelow && IsLinear(inst->inputs[0]) &&
           IsInvariant(inst->inputs[1], header_);
  }

  // Only the counter itself is multiplied, so that it cannot overflow in 64 bits.
  [[nodiscard]] bool IsLinear(const Inst* value, int depth = 0) const {
    constexpr int kMaxDepth = 4;
    if (value->rep != Rep::kI32 || depth > kMaxDepth) return false;
    if (value == counter_->phi || IsInvariant(value, header_)) return true;
    const bool scales = value->Is(kMultiply) || value->Is(kShiftLeft);
    if (!scales && !value->Is(kAdd) && !value->Is(kSubtract)) return false;
    if (value->Is(kShiftLeft) && !value->inputs[1]->IsConstant()) return false;
    const size_t varying = IsInvariant(value->inputs[1], header_) ? 0 : 1;
    const Inst* operand = value->inputs[varying];
    return IsInvariant(value->inputs[1 - varying], header_) &&
           (scales ? operand == counter_->phi : IsLinear(operand, depth + 1));
  }

  Inst* Emit(Opcode op, Inst* left, Inst* right) {
    return AppendFolded(graph_, block_, graph_.New(op, Rep::kI64, {left, right}));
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
    if (check->Is(kCheck)) {
      Inst* index = Evaluate(check->inputs[0], counter);
      return Require(kBelow, index, Widen(check->inputs[1]));
    }
    // An operand that wrapped would not be what Evaluate gives.
    for (Inst* operand : {check->inputs[0], check->inputs[1]}) {
      if (operand != counter_->phi && !IsInvariant(operand, header_) && !operand->IsChecked())
        Guard(operand, counter);
    }
    Require(kBelowEqual, Emit(kAdd, Evaluate(check, counter), graph_.Word(-int64_t{INT32_MIN})),
            graph_.Word(UINT32_MAX));
  }

  void Require(Condition condition, Inst* left, Inst* right) {
    constexpr float kChanceOfFailing = 1.0F / 256;
    Inst* branch = block_->last();
    branch->op = kBranch;
    branch->condition = condition;
    branch->inputs = {left, right};
    Block* failed = graph_.NewJumpBlock(order_);
    Block* passed = graph_.NewJumpBlock(order_);
    failed->chance = kChanceOfFailing;
    passed->chance = 1 - kChanceOfFailing;
    Graph::Link(block_, passed);
    Graph::Link(block_, failed);
    Graph::Link(failed, slow_);
    block_ = passed;
  }

  Graph& graph_;
  Block* header_;
  std::optional<Counter> counter_;
  std::vector<Inst*> checks_;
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
