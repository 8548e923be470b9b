// Units, loops, jumps, and the choice of translation for each instruction.

#include <bit>

#include "runtime/jit/builder.h"
#include "runtime/jit/runtime.h"
#include "runtime/vm/slow_paths.h"

namespace fw::jit {
namespace {

using bytecode::Since;

constexpr int64_t OffsetOfSlot(int32_t slot) { return slot * static_cast<int64_t>(sizeof(Slot)); }

}  // namespace

void Builder::BuildFunction() {
  const Function& function = unit_.function;
  int32_t slot = 0;
  for (const Rep rep : ParameterReps(function)) {
    slots_[slot] = Emit(Opcode::kParameter, rep, {});
    slots_[slot]->number = slot;
    ++slot;
  }
  if (function.is_closure) slots_[slot - 1]->is_never_null = true;
  if (function.is_method) slots_[0]->is_never_null = true;
  Translate(0, static_cast<int32_t>(function.code.size()));
}

// The slots from outside `loop` that it uses, with the kind of each.
std::map<int32_t, Kind> Builder::OuterSlots(const HotSpot& loop, bool only_written) {
  std::map<int32_t, Kind> slots;
  for (int32_t at = loop.start; at < loop.end; ++at) {
    ForEachAccess(frame_->function->code[at], frame_->function->type->results,
                  [&](const bytecode::Access& access) {
                    if (access.slot < loop.outer_slots && (access.is_write || !only_written))
                      slots[access.slot] = access.kind;
                  });
  }
  return slots;
}

void Builder::BuildLoop() {
  const HotSpot& loop = *unit_.loop;
  interpreter_frame_ = Emit(Opcode::kParameter, Rep::kI64, {});
  Label misfit;
  for (const auto [slot, kind] : OuterSlots(loop, false)) {
    LoadSlot(slot, kind == Kind::kI8 ? Kind::kI32 : kind,
             {Region::kConstant, interpreter_frame_, OffsetOfSlot(slot)});
    if (kind == Kind::kDyn && !loop.has_misfit) AssumeTag(slot, misfit);
  }
  TranslateLoop(loop);
  const auto leave = [&](int32_t next) {
    Terminate(graph_.New(Opcode::kReturn, Rep::kNone, {graph_.Int(next)}));
  };
  const std::map<int32_t, Kind> written = OuterSlots(loop, true);
  for (auto& [next, label] : frame_->labels) {
    Bind(label);
    if (!reachable()) continue;
    for (const auto [slot, kind] : written) {
      for (int32_t part = slot; part < slot + SlotCount(kind); ++part) {
        if (slots_[part] != nullptr)
          Store(slots_[part], {Region::kConstant, interpreter_frame_, OffsetOfSlot(part)});
      }
    }
    leave(next);
  }
  Bind(misfit);
  if (reachable()) leave(HotSpot::kMisfit);
}

// Makes the loop only for a dyn that is a whole number, or a decimal, as it is now.
void Builder::AssumeTag(int32_t slot, Label& misfit) {
  const Slot now = unit_.frame[slot];
  Inst*& tag = slots_[slot];
  if (now == static_cast<Slot>(Tag::kDeci) || now == static_cast<Slot>(Tag::kStr)) {
    GotoUnless(kEqual, tag, graph_.Word(static_cast<int64_t>(now)), misfit, Likely::kTrue);
    tag = graph_.Word(static_cast<int64_t>(now));
  } else if (now <= static_cast<Slot>(Tag::kBool)) {
    UnlessTagAtMost(tag, Tag::kBool, misfit, Likely::kTrue);
    tag = Emit(Opcode::kCopy, Rep::kI64, {tag});
    tag->tags = kWholeTags;
  }
}

void Builder::Translate(int32_t begin, int32_t end) {
  for (int32_t at = begin; at < end; ++at) {
    if (auto label = frame_->labels.extract(at)) Bind(label.mapped());
    if (!reachable()) continue;
    const Instruction& instruction = frame_->function->code[at];
    frame_->at = at;
    ++translated_;
    if (instruction.op() != Op::kHot) {
      Translate(instruction);
    } else if (const HotSpot& loop = *instruction.wide<HotSpot*>(); loop.is_loop()) {
      TranslateLoop(loop);
      at = loop.end - 1;
    }
  }
}

// With its first turn apart, whatever a loop checks or loads that does not change is known before
// the loop proper, and value numbering removes it there.
bool Builder::IsWorthPeeling(const HotSpot& loop) {
  constexpr int64_t kMaxSize = 160;
  constexpr size_t kMaxTranslated = 2500;
  for (int32_t at = loop.start + 1; at < loop.end; ++at) {
    const Instruction& each = frame_->function->code[at];
    if (each.op() == Op::kHot) return false;
    if (each.op() == Op::kCall && context_.effects.Of(*each.wide<Function*>()).has_loop)
      return false;
  }
  return SizeWithCallees(loop) <= kMaxSize && translated_ < kMaxTranslated && !block_->is_cold;
}

// All of them, for a small loop that counts a few steps between constants. Otherwise none.
int64_t Builder::TurnsToUnroll(const HotSpot& loop) {
  constexpr int64_t kMaxTurns = 9;
  constexpr int64_t kMaxSize = 128;
  constexpr size_t kMaxTranslated = 1200;
  const Instruction& last = frame_->function->code[loop.end - 1];
  if (last.op() != Op::kStep || translated_ > kMaxTranslated || block_->is_cold) return 0;
  const Inst* first = slots_[last.b];
  const Inst* bound = slots_[last.c];
  if (!first->IsConstant() || !bound->IsConstant()) return 0;
  const __int128_t turns = (__int128_t{bound->number} - first->number) / last.d + 1;
  return turns > 0 && turns <= kMaxTurns && turns * SizeWithCallees(loop) <= kMaxSize
             ? static_cast<int64_t>(turns)
             : 0;
}

int64_t Builder::SizeWithCallees(const HotSpot& loop) const {
  int64_t size = 0;
  for (const Instruction& each :
       std::span(frame_->function->code).subspan(loop.start, loop.end - loop.start)) {
    size += each.op() == Op::kCall ? std::ssize(each.wide<Function*>()->code) : 1;
  }
  return size;
}

// Ends at the jump back, if there is a way to it.
void Builder::TranslateTurn(const HotSpot& loop) {
  Translate(loop.start + 1, loop.end);
  Goto(frame_->labels[loop.end]);
  if (auto again = frame_->labels.extract(loop.start)) Bind(again.mapped());
}

void Builder::TranslateLoop(const HotSpot& loop) {
  ++loop_depth_;
  const int64_t unrolled = TurnsToUnroll(loop);
  for (int64_t turn = 0; turn < unrolled && reachable(); ++turn) TranslateTurn(loop);
  if (reachable() && IsWorthPeeling(loop)) TranslateTurn(loop);
  if (reachable()) {
    const std::vector<Carried> carried = OpenLoop(loop);
    Block* header = block_;
    TranslateTurn(loop);
    if (reachable()) CloseLoop(header, carried);
  }
  --loop_depth_;
}

// Starts the header, with a phi for each slot that the loop changes. A dyn is guessed to keep the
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
    uint16_t& guess = guesses_[{frame_->path, loop.start, slot}];
    first->tags = guess |= may_guess_ ? slots_[slot]->tags : kAnyTag;
    carried.back().guess = &guess;
    carry(slot + 1, (guess & ~kDecimalTags) == 0 ? Rep::kF64 : Rep::kI64);
  }
  Graph::Link(block_, header);
  Terminate(graph_.New(Opcode::kJump, Rep::kNone));
  Start(header);
  std::fill(slots_.begin() + loop.outer_slots, slots_.end(), nullptr);
  for (const auto& [slot, phi, guess] : carried) {
    slots_[slot] = std::has_single_bit(phi->tags)  ? graph_.Word(std::countr_zero(phi->tags))
                   : phi->rep != slots_[slot]->rep ? Emit(Opcode::kBitcast, Rep::kI64, {phi})
                                                   : phi;
  }
  return carried;
}

void Builder::CloseLoop(Block* header, const std::vector<Carried>& carried) {
  for (const auto& [slot, phi, guess] : carried) {
    Inst* value = slots_[slot] != nullptr ? slots_[slot] : phi;
    phi->inputs.push_back(value->rep == phi->rep ? value
                                                 : Emit(Opcode::kBitcast, phi->rep, {value}));
    if (guess == nullptr || (value->tags & ~phi->tags) == 0) continue;
    *guess |= value->tags;
    guesses_held_ = false;
  }
  Graph::Link(block_, header);
  Terminate(graph_.New(Opcode::kJump, Rep::kNone));
}

// Tests before it adds, so that on the way round the sum is known not to wrap.
void Builder::Step(const Instruction& i) {
  Inst* counter = slots_[i.b];
  Inst* bound = slots_[i.c];
  const bool rises = i.d > 0;
  const auto advance = [&](bool never_wraps) {
    Inst* sum =
        graph_.New(Opcode::kAdd, counter->rep, {counter, graph_.Constant(counter->rep, i.d)});
    sum->never_wraps = never_wraps;
    slots_[i.b] = Emit(sum);
  };
  Label done;
  GotoUnless(rises ? kLess : kGreater, counter, bound, done);
  if (i.d != 1 && i.d != -1) {
    Inst* room = rises ? Binary(Opcode::kSubtract, bound, counter)
                       : Binary(Opcode::kSubtract, counter, bound);
    GotoIf(kBelow, room, graph_.Constant(room->rep, std::abs(int64_t{i.d})), done);
  }
  advance(true);
  Goto(Target(i));
  Bind(done);
  advance(false);
}

void Builder::Switch(const Instruction& i) {
  const int32_t first = frame_->at + 1;
  const auto target = [&](int64_t choice) -> Label& {
    return frame_
        ->labels[static_cast<int32_t>(first + choice + frame_->function->code[first + choice].a)];
  };
  Inst* choice = Binary(Opcode::kSubtract, slots_[i.b], i.c);
  if (choice->IsConstant()) return Goto(target(std::min<uint32_t>(choice->number, i.d)));
  Block* from = block_;
  Terminate(graph_.New(Opcode::kSwitch, Rep::kNone, {choice}));
  for (int64_t each = 0; each <= i.d; ++each) {
    Start(graph_.NewBlock());
    block_->is_cold = from->is_cold;
    Graph::Link(from, block_);
    Goto(target(each));
  }
}

void Builder::Return(const Instruction& i) {
  const auto first = slots_.begin() + i.b;
  Slots results(first, first + ResultSlots(frame_->function->type));
  if (frame_->caller != nullptr) {
    std::swap(slots_, results);
    Goto(frame_->returned);
    return std::swap(slots_, results);
  }
  Inst* last = graph_.New(Opcode::kReturn, Rep::kNone);
  if (unit_.loop == nullptr) {
    last->inputs.assign(results.begin(), results.end());
  } else {
    for (int32_t slot = 0; slot < std::ssize(results); ++slot) {
      Store(results[slot], {Region::kConstant, interpreter_frame_, OffsetOfSlot(slot)});
    }
    last->inputs = {graph_.Int(HotSpot::kReturned)};
  }
  Terminate(last);
}

void Builder::Poll(const Instruction& i) {
  Label slow;
  Label done;
  Inst* flag = Load(
      Rep::kI32, {Region::kVolatile, graph_.Word(reinterpret_cast<intptr_t>(&vm::is_interrupted))});
  GotoIf(kNotEqual, flag, graph_.Int(0), slow, Likely::kFalse);
  PerformAt(slow, done, i);
}

void Builder::Translate(const Instruction& i) {
  const Op op = i.op();
  const Kind kind = i.kind();
  if (op >= Op::kAdd && op <= Op::kShiftRight) return Calculate(i);
  if (op >= Op::kEqual && op <= Op::kGreaterEqual) return Materialize(i);
  if (op >= Op::kJumpIfEqual && op <= Op::kJumpIfGreaterEqual) {
    return JumpIf(i, Since<Comparison>(Op::kJumpIfEqual, op), true, Target(i));
  }
  if (op >= Op::kJumpUnlessLess && op <= Op::kJumpUnlessGreaterEqual) {
    const int comparison =
        Since<int>(Op::kJumpUnlessLess, op) + static_cast<int>(Comparison::kLess);
    return JumpIf(i, static_cast<Comparison>(comparison), false, Target(i));
  }
  if (op >= Op::kToInt8 && op <= Op::kToDeci) return ConvertNumber(i);
  switch (op) {
    case Op::kConstant:
      if (kind == Kind::kDyn)
        return SetDyn(i.a, static_cast<Tag>(i.b), graph_.Word(i.wide<int64_t>()));
      return Set(i.a, graph_.Constant(RepOf(kind), i.wide<int64_t>()));
    case Op::kMove:
      return static_cast<void>(std::copy_n(&slots_[i.b], SlotCount(kind), &slots_[i.a]));
    case Op::kNegate:
    case Op::kComplement: return Invert(i);
    case Op::kToDyn: return ToDyn(i);
    case Op::kFromDyn: return FromDyn(i);
    case Op::kToStr: return ToStr(i);
    case Op::kShare: return Share(i);
    case Op::kLoadByte:
      return Set(i.a, StringByte(slots_[i.b], CheckedIndex(i, StringLength(slots_[i.b]),
                                                           Failure::kStringBounds)));
    case Op::kWithByte: return WithByte(i);
    case Op::kNextChar: return NextChar(i);
    case Op::kLength: return Length(i);
    case Op::kLoad:
    case Op::kLoadElement:
    case Op::kLoadItem: return LoadSlot(i.a, kind, Locate(i));
    case Op::kStore:
    case Op::kStoreElement:
    case Op::kStoreItem: return StoreSlot(i.a, kind, Locate(i));
    case Op::kFieldAddress: return Set(i.a, Address(NotNull(slots_[i.b]), i.c));
    case Op::kCheckNull: return static_cast<void>(NotNull(slots_[i.b]));
    case Op::kElementAddress:
      return Set(i.a, Address(slots_[i.b], 0,
                              CheckedIndex(i, graph_.Int(i.d), Failure::kArrayBounds), i.e));
    case Op::kLoadGlobal: return LoadGlobal(i);
    case Op::kStoreGlobal: return i.variant() ? Perform(i) : StoreSlot(i.a, kind, Locate(i), false);
    case Op::kGlobalAddress: return Set(i.a, graph_.Pointer(i.wide<Global*>()->value));
    case Op::kSlotAddress: return SlotAddress(i);
    case Op::kReload: return LoadSlot(i.a, kind, {Region::kCell, frame_->cells.at(i.a)});
    case Op::kNew: return New(i);
    case Op::kOverwrite:
    case Op::kClone: return CopyAggregate(i);
    case Op::kSameContents: return SameContents(i);
    case Op::kNewList: return NewList(i);
    case Op::kPush: return Push(i);
    case Op::kPop: return Pop(i);
    case Op::kMapGet:
    case Op::kMapGetOr: return MapGet(i);
    case Op::kMapHas: return Set(i.a, Compare(kNotEqual, FindInMap(i), graph_.Word(0)));
    case Op::kMapSet: return MapSet(i);
    case Op::kJump: return Goto(Target(i));
    case Op::kStep: return Step(i);
    case Op::kSwitch: return Switch(i);
    case Op::kCall: return CallKnown(i, *i.wide<Function*>(), Arguments(i));
    case Op::kCallMethod:
    case Op::kCallValue: return CallDynamic(i);
    case Op::kCallNative: return CallNative(i);
    case Op::kCallForeign: return CallForeign(i);
    case Op::kReturn:
    case Op::kReturnMany: return Return(i);
    case Op::kPoll: return Poll(i);
    default: return Perform(i);
  }
}

}  // namespace fw::jit
