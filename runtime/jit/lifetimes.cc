#include "runtime/jit/lifetimes.h"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <ranges>

namespace fw::jit {

bool Lifetime::Overlaps(const Lifetime& other) const {
  if (intervals_.size() > other.intervals_.size()) return other.Overlaps(*this);
  auto next = other.intervals_.begin();
  for (const Interval& interval : intervals_) {
    next =
        std::ranges::upper_bound(next, other.intervals_.end(), interval.start, {}, &Interval::end);
    if (next == other.intervals_.end()) return false;
    if (next->start < interval.end) return true;
  }
  return false;
}

void Lifetime::Add(const Lifetime& other) {
  for (const Interval& interval : other.intervals_)
    intervals_.insert(std::ranges::upper_bound(intervals_, interval.start, {}, &Interval::start),
                      interval);
}

void Lifetime::Prepend(Interval interval) {
  if (intervals_.empty() || interval.end < intervals_.back().start)
    return intervals_.push_back(interval);
  intervals_.back().start = std::min(intervals_.back().start, interval.start);
}

// A value that nothing reads is still written.
void Lifetime::StartAt(uint32_t position) {
  if (intervals_.empty() || intervals_.back().start > position)
    return intervals_.push_back({position, position + 1});
  intervals_.back().start = position;
}

void Lifetime::Finish() { std::ranges::reverse(intervals_); }

namespace {

using Set = boost::dynamic_bitset<>;

class Analysis {
 public:
  explicit Analysis(const Graph& graph) : graph_(graph), positions_(graph.value_count()) {}

  Lifetimes Run() && {
    Number();
    live_in_.assign(graph_.blocks.size(), Set(result_.bundles.size()));
    for (bool changed = true; changed;) {
      changed = false;
      for (const Block* block : std::views::reverse(graph_.blocks)) changed |= UpdateLiveIn(block);
    }
    for (const Block* block : std::views::reverse(graph_.blocks)) AddIntervals(block);
    for (Bundle& bundle : result_.bundles) bundle.lifetime.Finish();
    MergePhis();
    return std::move(result_);
  }

 private:
  // Parameters and results arrive together, with the start or their call.
  void Number() {
    result_.bundle_of.assign(graph_.value_count(), -1);
    uint32_t position = 0;
    for (const Block* block : graph_.blocks) {
      starts_.push_back(position += 2);
      block->ForEachInst([&](const Inst* inst) {
        if (inst->op > Opcode::kPhi) position += 2;
        positions_[inst->id] = position;
        if (inst->Is(Opcode::kCall)) result_.calls.push_back({inst, position});
        if (inst->rep == Rep::kNone) return;
        result_.bundle_of[inst->id] = static_cast<int32_t>(result_.bundles.size());
        result_.bundles.push_back({.values = {inst}});
      });
    }
    starts_.push_back(position + 2);
  }

  template <class Visit>
  void ForEachInput(const Inst* inst, Visit visit) const {
    for (const Inst* input : inst->inputs) {
      if (input->block != nullptr) visit(result_.bundle_of[input->id]);
    }
  }

  [[nodiscard]] Set LiveOut(const Block* block) const {
    Set live(result_.bundles.size());
    for (const Block* next : block->successors) {
      live |= live_in_[next->index];
      for (const Inst* phi : next->phis) {
        const Inst* input = phi->inputs[next->PositionOf(block)];
        if (input->block != nullptr) live.set(result_.bundle_of[input->id]);
      }
    }
    return live;
  }

  bool UpdateLiveIn(const Block* block) {
    Set live = LiveOut(block);
    for (const Inst* inst : std::views::reverse(block->insts)) {
      if (inst->rep != Rep::kNone) live.reset(result_.bundle_of[inst->id]);
      ForEachInput(inst, [&](int32_t bundle) { live.set(bundle); });
    }
    for (const Inst* phi : block->phis) live.reset(result_.bundle_of[phi->id]);
    live.swap(live_in_[block->index]);
    return live != live_in_[block->index];
  }

  void AddIntervals(const Block* block) {
    const uint32_t start = starts_[block->index];
    const Set live = LiveOut(block);
    for (size_t each = live.find_first(); each != Set::npos; each = live.find_next(each)) {
      result_.bundles[each].lifetime.Prepend({start, starts_[block->index + 1]});
    }
    for (const Inst* inst : std::views::reverse(block->insts)) {
      const uint32_t position = positions_[inst->id];
      if (inst->rep != Rep::kNone) {
        BundleOf(inst).lifetime.StartAt(position + 1);
        BundleOf(inst).weight += block->frequency;
      }
      // An overflow error shows the factors, so the product is better kept out of their registers.
      const uint32_t end = position + (inst->IsChecked() && inst->Is(Opcode::kMultiply) ? 2 : 1);
      ForEachInput(inst, [&](int32_t bundle) {
        result_.bundles[bundle].lifetime.Prepend({start, end});
        result_.bundles[bundle].weight += block->frequency;
      });
    }
  }

  // The most frequent moves are coalesced first.
  void MergePhis() {
    struct Move {
      const Inst* phi;
      const Inst* input;
      double frequency;
    };
    std::vector<Move> moves;
    for (const Block* block : graph_.blocks) {
      for (const Inst* phi : block->phis) {
        for (size_t i = 0; i < phi->inputs.size(); ++i)
          moves.push_back({phi, phi->inputs[i], block->predecessors[i]->frequency});
      }
    }
    std::ranges::stable_sort(moves, std::greater(), &Move::frequency);
    for (const auto [phi, input, frequency] : moves) {
      Bundle& kept = BundleOf(phi);
      if (input->block != nullptr && &kept == &BundleOf(input)) continue;
      if (input->block == nullptr || kept.lifetime.Overlaps(BundleOf(input).lifetime)) {
        kept.weight += frequency;
        continue;
      }
      const Bundle merged = std::exchange(BundleOf(input), {});
      kept.lifetime.Add(merged.lifetime);
      kept.weight += merged.weight;
      for (const Inst* value : merged.values)
        result_.bundle_of[kept.values.emplace_back(value)->id] = result_.bundle_of[phi->id];
    }
  }

  Bundle& BundleOf(const Inst* value) { return result_.bundles[result_.bundle_of[value->id]]; }

  const Graph& graph_;
  Lifetimes result_;
  std::vector<uint32_t> positions_;
  std::vector<uint32_t> starts_;
  std::vector<Set> live_in_;
};

}  // namespace

Lifetimes FindLifetimes(const Graph& graph) { return Analysis(graph).Run(); }

}  // namespace fw::jit
