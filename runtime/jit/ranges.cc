// Range analysis. It removes the bounds, null and overflow checks that cannot fail, and decides
// branches. It visits each block once, keeping an interval for each integer, and the facts that
// dominating branches and checks establish.
//
//     for var i := 0 to xs.length() - 1 { xs[i] = i + 1 }
//
// Here `i` starts at 0 and rises only while `i < length - 1`, so it lies in [0, length - 1]. Then
// `xs[i]` needs no bounds check, and `i + 1` no overflow check.
//
// It does not chain facts, so `a < b` and `b < c` do not prove `a < c`. It does not iterate to a
// fixed point, so of a loop's phis it bounds only list lengths and counters with a constant step.

#include <algorithm>
#include <bit>
#include <optional>

#include "runtime/jit/counter.h"
#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;
using Wide = __int128_t;  // So that no bound of an int64 overflows.

// The signed values that an integer may have, with both ends included.
struct Range {
  Wide low;
  Wide high;
};

Range Limits(Rep rep) {
  return rep == Rep::kI32 ? Range{INT32_MIN, INT32_MAX} : Range{INT64_MIN, INT64_MAX};
}
bool Fits(Range range, Rep rep) {
  return range.low >= Limits(rep).low && range.high <= Limits(rep).high;
}
Range Hull(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }
Range Clamp(Range range, Range limits) {
  return {std::clamp(range.low, limits.low, limits.high),
          std::clamp(range.high, limits.low, limits.high)};
}
Wide Magnitude(Range range) { return std::max(-range.low, range.high); }

Range Product(Range a, Range b) {
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high};
}

bool NeverWraps(const Inst* inst) { return inst->never_wraps || inst->IsChecked(); }

// The range before any wrapping, or nothing if no useful one is known.
std::optional<Range> RangeOfOperation(Opcode op, Rep rep, Range a, Range b) {
  const bool is_shift_known = b.low == b.high && b.low >= 0 && b.low < (rep == Rep::kI32 ? 32 : 64);
  switch (op) {
    case kAdd: return Range{a.low + b.low, a.high + b.high};
    case kSubtract: return Range{a.low - b.high, a.high - b.low};
    case kMultiply: return Product(a, b);
    case kQuotient:
      if (b.low <= 0) break;
      return Range{a.low / (a.low < 0 ? b.low : b.high), a.high / (a.high < 0 ? b.high : b.low)};
    case kRemainder: {
      const Wide most = std::max<Wide>(Magnitude(b) - 1, 0);
      return Range{std::clamp<Wide>(a.low, -most, 0), std::clamp<Wide>(a.high, 0, most)};
    }
    case kAnd:
      if (a.low < 0 && b.low < 0) break;
      return Range{0, a.low < 0 ? b.high : b.low < 0 ? a.high : std::min(a.high, b.high)};
    case kOr:
    case kXor:
      if (a.low < 0 || b.low < 0) break;
      return Range{0, (Wide{1} << std::bit_width(static_cast<uint64_t>(a.high | b.high))) - 1};
    case kShiftLeft:
      if (!is_shift_known) break;
      return Product(a, {Wide{1} << b.low, Wide{1} << b.low});
    case kShiftRight:
      return is_shift_known ? Range{a.low >> b.low, a.high >> b.low} : Hull(a, {0, 0});
    case kShiftRightUnsigned:
      if (a.low >= 0) return RangeOfOperation(kShiftRight, rep, a, b);
      if (!is_shift_known || b.low == 0) break;
      return Range{0, Limits(rep).high >> (b.low - 1)};
    default: break;
  }
  return std::nullopt;
}

class Ranges {
 public:
  explicit Ranges(Graph& graph)
      : graph_(graph), ranges_(graph.value_count()), facts_(graph.value_count()) {}

  void Run() {
    for (Block* block : graph_.blocks) {
      block_ = block;
      if (const std::optional<Test> test = TestLeadingTo(block)) Learn(*test);
      for (Inst* phi : block->phis) {
        if (!IsFloat(phi->rep))
          ranges_[phi->id] = block->IsLoopHeader() ? OfLoopPhi(phi) : OfJoin(phi);
      }
      std::erase_if(block->insts, [&](Inst* inst) { return !Simplify(inst); });
    }
  }

 private:
  // Records that `value condition other` holds wherever `block` dominates.
  struct Fact {
    Condition condition;
    const Inst* other;
    const Block* block;
  };

  // A value plus a constant, without wrapping.
  struct Sum {
    const Inst* value;
    Wide offset;
  };

  void Learn(const Test& test) {
    const auto add = [&](const Inst* value, Condition condition, const Inst* other) {
      if (!value->IsConstant()) facts_[value->id].push_back({condition, other, block_});
    };
    add(test.left, test.condition, test.right);
    add(test.right, test.condition.Mirrored(), test.left);
  }

  // Only the latest few, which keeps the pass linear.
  template <class Visit>
  void ForEachFact(const Inst* value, Visit visit) const {
    constexpr size_t kMaxFacts = 16;
    if (value->IsConstant()) return;
    const std::vector<Fact>& facts = facts_[value->id];
    for (const Fact& fact : std::span(facts).last(std::min(facts.size(), kMaxFacts))) {
      if (fact.block->Dominates(block_)) visit(fact);
    }
  }

  [[nodiscard]] Range GlobalRange(const Inst* value) const {
    return value->IsConstant() ? Range{value->number, value->number}
                               : ranges_[value->id].value_or(Limits(value->rep));
  }

  [[nodiscard]] Range RangeHere(const Inst* value) const {
    Range range = GlobalRange(value);
    ForEachFact(value, [&](const Fact& fact) {
      const Range other = GlobalRange(fact.other);
      const Comparison comparison = fact.condition.comparison;
      const bool is_below = comparison == Comparison::kLess || comparison == Comparison::kLessEqual;
      // An unsigned test means the same as a signed one if its larger side is not negative.
      if (fact.condition.is_unsigned && (is_below ? other.low : range.low) < 0) return;
      if (fact.condition.is_unsigned && is_below) range.low = std::max<Wide>(range.low, 0);
      if (comparison == Comparison::kNotEqual) {
        if (other.low == other.high && range.low == other.low) ++range.low;
        return;
      }
      const Wide gap = Holds(comparison, 0, 0) ? 0 : 1;
      if (!Holds(comparison, 1, 0)) range.high = std::min(range.high, other.high - gap);
      if (!Holds(comparison, 0, 1)) range.low = std::max(range.low, other.low + gap);
    });
    return range.low <= range.high ? range : GlobalRange(value);
  }

  [[nodiscard]] Sum AsSum(const Inst* value) const {
    if (!value->Is(kAdd) || !value->inputs[1]->IsConstant()) return {value, 0};
    const Wide offset = value->inputs[1]->number;
    const Range range = RangeHere(value->inputs[0]);
    const bool is_exact =
        NeverWraps(value) || Fits({range.low + offset, range.high + offset}, value->rep);
    return is_exact ? Sum{value->inputs[0], offset} : Sum{value, 0};
  }

  // The most that `a - b` can be.
  [[nodiscard]] Wide MaxDifference(const Inst* a, const Inst* b) const {
    Wide most = RangeHere(a).high - RangeHere(b).low;
    const Sum right = AsSum(b);
    for (const Sum left : {Sum{a, 0}, AsSum(a)}) {
      if (left.value == right.value) most = std::min(most, left.offset - right.offset);
      ForEachFact(left.value, [&](const Fact& fact) {
        const Comparison comparison = fact.condition.comparison;
        if (Holds(comparison, 1, 0) ||
            (fact.condition.is_unsigned && GlobalRange(fact.other).low < 0))
          return;
        const Wide above_other = left.offset - (comparison == Comparison::kLess ? 1 : 0);
        if (fact.other == b) most = std::min(most, above_other);
        if (const Sum other = AsSum(fact.other); other.value == right.value) {
          most = std::min(most, above_other + other.offset - right.offset);
        }
      });
    }
    return most;
  }

  [[nodiscard]] bool Proves(Condition condition, const Inst* left, const Inst* right) const {
    bool is_known = Decide(condition, left, right) == true;
    ForEachFact(left, [&](const Fact& fact) {
      is_known |= fact.other == right && fact.condition == condition;
    });
    if (is_known ||
        (condition.is_unsigned && (RangeHere(left).low < 0 || RangeHere(right).low < 0)))
      return is_known;
    switch (condition.comparison) {
      case Comparison::kLess: return MaxDifference(left, right) < 0;
      case Comparison::kLessEqual: return MaxDifference(left, right) <= 0;
      case Comparison::kGreater: return MaxDifference(right, left) < 0;
      case Comparison::kGreaterEqual: return MaxDifference(right, left) <= 0;
      case Comparison::kNotEqual:
        return MaxDifference(left, right) < 0 || MaxDifference(right, left) < 0;
      default: return MaxDifference(left, right) <= 0 && MaxDifference(right, left) <= 0;
    }
  }

  [[nodiscard]] Range OfJoin(const Inst* phi) const {
    Range range = GlobalRange(phi->inputs[0]);
    for (const Inst* input : phi->inputs) range = Hull(range, GlobalRange(input));
    return range;
  }

  // An induction variable that is tested against a bound before the back edge stays between its
  // start and that bound.
  Range OfLoopPhi(Inst* phi) {
    Range range = Limits(phi->rep);
    if (phi->region == Region::kListLength) return {0, INT32_MAX};
    const std::optional<Counter> counter = Counter::Of(phi);
    if (!counter) return range;
    const Inst* start = counter->start();
    const Wide step = counter->step;
    const bool rises = counter->rises();
    const Range first = RangeHere(start);
    if (const std::optional<Test>& bound = counter->bound) {
      const Range limit = RangeHere(bound->right);
      const Wide gap = Holds(bound->condition.comparison, 0, 0) ? 0 : 1;
      rises ? range.high = std::max(first.high, limit.high - gap)
            : range.low = std::min(first.low, limit.low + gap);
      if (IsInvariant(bound->right, block_) && Proves(bound->condition, start, bound->right))
        Learn(*bound);
    }
    const bool may_wrap =
        rises ? range.high + step > Limits(phi->rep).high : range.low + step < Limits(phi->rep).low;
    if (NeverWraps(counter->next()) || !may_wrap)
      rises ? range.low = first.low : range.high = first.high;
    return range;
  }

  [[nodiscard]] std::optional<Range> Compute(const Inst* inst) const {
    switch (inst->op) {
      case kCompare: return Range{0, 1};
      case kExtendByte: return Range{INT8_MIN, INT8_MAX};
      case kSelect: return Hull(RangeHere(inst->inputs[2]), RangeHere(inst->inputs[3]));
      case kSignExtend:
      case kTruncate: return RangeHere(inst->inputs[0]);
      case kZeroExtend:
        return RangeHere(inst->inputs[0]).low >= 0 ? RangeHere(inst->inputs[0])
                                                   : Range{0, UINT32_MAX};
      case kLoad:
        if (inst->region == Region::kListLength) return Range{0, INT32_MAX};
        if (inst->width == Width::kFull) return std::nullopt;
        return inst->width == Width::kSignedByte ? Range{INT8_MIN, INT8_MAX} : Range{0, UINT8_MAX};
      default:
        if (inst->op < kAdd || inst->op > kShiftRightUnsigned) return std::nullopt;
        return RangeOfOperation(inst->op, inst->rep, RangeHere(inst->inputs[0]),
                                RangeHere(inst->inputs[1]));
    }
  }

  // The result is still known not to wrap, and a multiplication may now become a shift.
  void RemoveOverflowCheck(Inst* inst) {
    inst->site = nullptr;
    inst->never_wraps = true;
    Fold(graph_, inst);
  }

  // `a[i + 1]` needs no sum of its own if `i` can serve as the index.
  void MoveIndexToOffset(Inst* access) const {
    constexpr Wide kFarthest = 1 << 20;
    const Sum index = AsSum(access->index());
    if (index.offset == 0 || Magnitude({index.offset, index.offset}) > kFarthest ||
        RangeHere(index.value).low < 0)
      return;
    access->inputs.back() = access->index()->inputs[0];
    access->number += static_cast<int64_t>(index.offset) * (1 << access->scale);
  }

  // Gives false for a check that cannot fail.
  bool Simplify(Inst* inst) {
    if ((inst->Is(kLoad) || inst->Is(kStore)) && inst->index() != nullptr) MoveIndexToOffset(inst);
    if (inst->Is(kCheck)) {
      if (Proves(inst->condition, inst->inputs[0], inst->inputs[1])) return false;
      Learn({inst->condition, inst->inputs[0], inst->inputs[1]});
    } else if (inst->Is(kBranch) && !IsFloat(inst->inputs[0]->rep)) {
      const bool holds = Proves(inst->condition, inst->inputs[0], inst->inputs[1]);
      if (holds || Proves(inst->condition.Negated(), inst->inputs[0], inst->inputs[1])) {
        inst->condition = holds ? kEqual : kNotEqual;
        inst->inputs = {graph_.Int(0), graph_.Int(0)};
      }
    } else if (inst->rep == Rep::kI32 || inst->rep == Rep::kI64) {
      const std::optional<Range> range = Compute(inst);
      if (range && Fits(*range, inst->rep)) {
        ranges_[inst->id] = range;
        if (inst->IsChecked()) RemoveOverflowCheck(inst);
        if (inst->Is(kAdd)) inst->never_wraps = true;
      } else if (range && inst->IsChecked()) {
        ranges_[inst->id] = Clamp(*range, Limits(inst->rep));
      } else if (inst->IsChecked() && RangeHere(inst->inputs[0]).low > Limits(inst->rep).low) {
        RemoveOverflowCheck(inst);  // Of a quotient.
      }
      const bool uses_sign = inst->Is(kQuotient) || inst->Is(kRemainder) || inst->Is(kSignExtend);
      if (uses_sign && RangeHere(inst->inputs[0]).low >= 0) inst->sign = Inst::Sign::kNeverNegative;
    }
    return true;
  }

  Graph& graph_;
  const Block* block_ = nullptr;
  std::vector<std::optional<Range>> ranges_;
  std::vector<std::vector<Fact>> facts_;
};

}  // namespace

bool PropagateRanges(Graph& graph) {
  Ranges(graph).Run();
  return true;
}

}  // namespace fw::jit
