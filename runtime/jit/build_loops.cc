// Loops: peeling, unrolling, and the phis for loop-carried values.

#include <algorithm>
#include <bit>

#include "runtime/jit/builder.h"

namespace fw::jit {

// The slots from outside `loop` that it uses, with the kind of each.
std::map<int32_t, Kind> Builder::OuterSlots(const HotSpot& loop, bool only_written) {
  std::map<int32_t, Kind> slots;
  for (const Instruction& each : CodeOf(loop)) {
    ForEachAccess(each, frame_->function->type->results, [&](const bytecode::Access& access) {
      if (access.slot < loop.outer_slots && (access.is_write || !only_written))
        slots[access.slot] = access.kind;
    });
  }
  return slots;
}

std::span<const Instruction> Builder::CodeOf(const HotSpot& loop) const {
  return std::span(frame_->function->code).subspan(loop.start, loop.end - loop.start);
}

// A peeled iteration does the loop's invariant loads and checks, so later ones can skip them.
bool Builder::IsWorthPeeling(const HotSpot& loop) {
  constexpr int64_t kMaxSize = 160;
  constexpr size_t kMaxTranslated = 2500;
  for (const Instruction& each : CodeOf(loop).subspan(1)) {
    if (each.op() == Op::kHot) return false;
    if (each.op() == Op::kCall && context_.effects.Of(*each.wide<Function*>()).has_loop)
      return false;
  }
  return SizeWithCallees(loop) <= kMaxSize && translated_ < kMaxTranslated && !block_->is_cold;
}

// Only a small loop with a constant trip count is unrolled, and then fully.
int64_t Builder::IterationsToUnroll(const HotSpot& loop) {
  constexpr int64_t kMaxIterations = 9;
  constexpr int64_t kMaxSize = 128;
  constexpr size_t kMaxTranslated = 1200;
  const Instruction& last = frame_->function->code[loop.end - 1];
  if (last.op() != Op::kStep || translated_ > kMaxTranslated || block_->is_cold) return 0;
  const Inst* first = slots_[last.b];
  const Inst* bound = slots_[last.c];
  if (!first->IsConstant() || !bound->IsConstant()) return 0;
  const __int128_t iterations = (__int128_t{bound->number} - first->number) / last.d + 1;
  return iterations > 0 && iterations <= kMaxIterations &&
                 iterations * SizeWithCallees(loop) <= kMaxSize
             ? static_cast<int64_t>(iterations)
             : 0;
}

int64_t Builder::SizeWithCallees(const HotSpot& loop) const {
  int64_t size = 0;
  for (const Instruction& each : CodeOf(loop)) {
    size += each.op() == Op::kCall ? std::ssize(each.wide<Function*>()->code) : 1;
  }
  return size;
}

// Ends at the back edge, if that is reachable.
void Builder::TranslateIteration(const HotSpot& loop) {
  Translate(loop.start + 1, loop.end);
  Goto(frame_->labels[loop.end]);
  if (auto again = frame_->labels.extract(loop.start)) Bind(again.mapped());
}

void Builder::TranslateLoop(const HotSpot& loop) {
  ++loop_depth_;
  const HotSpot* outer = std::exchange(frame_->spot, &loop);
  const int64_t unrolled = IterationsToUnroll(loop);
  for (int64_t iteration = 0; iteration < unrolled && reachable(); ++iteration)
    TranslateIteration(loop);
  const bool peels = reachable() && IsWorthPeeling(loop);
  if (peels && std::ranges::count(CodeOf(loop), Kind::kDyn, &Instruction::kind) > 0) {
    Repeat(loop, [&] { TranslateSpeculatively(loop); });
  } else {
    if (peels) TranslateIteration(loop);
    Repeat(loop, [&] { TranslateIteration(loop); });
  }
  frame_->spot = outer;
  --loop_depth_;
}

// Loops for as long as each dyn has the tags in its profile. A failed guard takes a side exit to
// the same instruction in a generic iteration, after which the speculative loop starts again.
void Builder::TranslateSpeculatively(const HotSpot& loop) {
  std::map<int32_t, Label> side_exits;
  frame_->side_exits = &side_exits;
  TranslateIteration(loop);
  Repeat(loop, [&] { TranslateIteration(loop); });
  frame_->side_exits = nullptr;
  frame_->labels.merge(side_exits);
  TranslateIteration(loop);
}

void Builder::Repeat(const HotSpot& loop, const std::function<void()>& iteration) {
  if (!reachable()) return;
  const std::vector<Carried> carried = OpenLoop(loop);
  Block* header = block_;
  ReenterAfterMajorCycle(loop);
  PollAfter(loop.start);
  iteration();
  if (reachable()) CloseLoop(header, carried);
}

// Starts the header, with a phi for each slot that the loop changes. A dyn is assumed to keep the
// tags that it has.
std::vector<Builder::Carried> Builder::OpenLoop(const HotSpot& loop) {
  Block* header = graph_.NewBlock();
  header->is_cold = block_->is_cold;
  std::vector<Carried> carried;
  const auto carry = [&](int32_t slot, Rep rep) {
    Inst* phi = graph_.NewPhi(header, rep);
    phi->inputs = {rep == slots_[slot]->rep ? slots_[slot]
                                            : Emit(Opcode::kBitcast, rep, {slots_[slot]})};
    return carried.emplace_back(slot, phi).phi;
  };
  for (const auto [slot, kind] : OuterSlots(loop, true)) {
    const auto holds = [&](int32_t part) {
      return slots_[part] != nullptr && slots_[part]->rep == RepOf(kind);
    };
    if (!holds(slot) || !holds(slot + SlotCount(kind) - 1)) continue;
    Inst* first = carry(slot, RepOf(kind));
    if (kind != Kind::kDyn) continue;
    uint16_t& assumed =
        assumptions_[{frame_->path, loop.start, frame_->side_exits != nullptr, slot}];
    first->tags = assumed |= may_assume_ ? slots_[slot]->tags : kAnyTag;
    carried.back().assumed = &assumed;
    carry(slot + 1, (assumed & ~kDecimalTags) == 0 ? Rep::kF64 : Rep::kI64);
  }
  Graph::Link(block_, header);
  Terminate(graph_.New(Opcode::kJump, Rep::kNone));
  Start(header);
  std::fill(slots_.begin() + loop.outer_slots, slots_.end(), nullptr);
  for (const auto& [slot, phi, assumed] : carried) {
    slots_[slot] = std::has_single_bit(phi->tags)  ? graph_.Word(std::countr_zero(phi->tags))
                   : phi->rep != slots_[slot]->rep ? Emit(Opcode::kBitcast, Rep::kI64, {phi})
                                                   : phi;
  }
  return carried;
}

void Builder::CloseLoop(Block* header, const std::vector<Carried>& carried) {
  for (const auto& [slot, phi, assumed] : carried) {
    Inst* value = slots_[slot] != nullptr ? slots_[slot] : phi;
    phi->inputs.push_back(value->rep == phi->rep ? value
                                                 : Emit(Opcode::kBitcast, phi->rep, {value}));
    if (assumed == nullptr || (value->tags & ~phi->tags) == 0) continue;
    *assumed |= value->tags;
    assumptions_held_ = false;
  }
  Graph::Link(block_, header);
  Terminate(graph_.New(Opcode::kJump, Rep::kNone));
}

// Tests before it adds, so that on the back edge the sum is known not to wrap.
void Builder::Step(const Instruction& i) {
  Inst* counter = slots_[i.b];
  Inst* bound = slots_[i.c];
  const bool rises = i.d > 0;
  const auto advanced = [&](bool never_wraps) {
    Inst* sum =
        graph_.New(Opcode::kAdd, counter->rep, {counter, graph_.Constant(counter->rep, i.d)});
    sum->never_wraps = never_wraps;
    return Emit(sum);
  };
  Label done;
  const auto go_on_if = [&](Condition condition, Inst* value) {
    const float chance = ChanceOfJump(i);
    Fork(condition, value, bound, false, done, Likely::kEither, chance != 0 ? 1 - chance : 0);
  };
  const Condition within = rises ? kLessEqual : kGreaterEqual;
  const bool is_by_one = i.d == 1 || i.d == -1;
  if (is_by_one) {
    go_on_if(rises ? kLess : kGreater, counter);
  } else {
    const int64_t highest = counter->rep == Rep::kI32 ? INT32_MAX : INT64_MAX;
    GotoUnless(within, counter, graph_.Constant(counter->rep, (rises ? highest : ~highest) - i.d),
               done, Likely::kTrue);
  }
  Inst* next = advanced(true);
  if (!is_by_one) go_on_if(within, next);
  slots_[i.b] = next;
  Goto(Target(i));
  Bind(done);
  slots_[i.b] = advanced(false);
}

}  // namespace fw::jit
