// Units, jumps, and the choice of translation for each instruction.

#include <algorithm>

#include "runtime/jit/builder.h"
#include "runtime/jit/runtime.h"

namespace fw::jit {

using bytecode::Since;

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
  PollAfter(0);
  Translate(0, static_cast<int32_t>(function.code.size()));
}

// On-stack replacement: loads the interpreter's slots, and writes them back at each exit.
void Builder::BuildLoop() {
  const HotSpot& loop = *unit_.loop;
  interpreter_frame_ = Emit(Opcode::kParameter, Rep::kI64, {});
  Label guard_failed;
  for (const auto [slot, kind] : OuterSlots(loop, false)) {
    LoadSlot(slot, kind == Kind::kI8 ? Kind::kI32 : kind, InterpreterSlot(slot));
    if (kind == Kind::kDyn && !loop.has_failed_guard) GuardOnEntry(slot, guard_failed);
  }
  // The interpreter's copy of a variable would keep its first value alive while the loop runs.
  const std::map<int32_t, Kind> written = OuterSlots(loop, true);
  for (const auto [slot, kind] : written) {
    if (IsTraced(kind))
      Store(graph_.Constant(Rep::kI64, 0), InterpreterSlot(slot + SlotCount(kind) - 1));
  }
  if (std::ranges::any_of(CodeOf(loop), [&](const Instruction& each) {
        return context_.effects.MayMakeObject(each);
      }))
    major_cycles_on_entry_ = CountMajorCycles();
  TranslateLoop(loop);
  frame_->labels[loop.start] = std::move(reentry_);
  const auto leave = [&](int32_t next) {
    Terminate(graph_.New(Opcode::kReturn, Rep::kNone, {graph_.Int(next)}));
  };
  for (auto& [next, label] : frame_->labels) {
    Bind(label);
    if (!reachable()) continue;
    for (const auto [slot, kind] : written) {
      for (int32_t part = slot; part < slot + SlotCount(kind); ++part) {
        if (slots_[part] != nullptr) Store(slots_[part], InterpreterSlot(part));
      }
    }
    leave(next);
  }
  Bind(guard_failed);
  if (reachable()) leave(HotSpot::kGuardFailed);
}

// A path that has stopped running leaves stale references in the frame and the registers. So after
// each major cycle, a loop that makes objects goes back to the interpreter and is entered afresh.
void Builder::ReenterAfterMajorCycle(const HotSpot& loop) {
  if (major_cycles_on_entry_ != nullptr && &loop == unit_.loop && frame_->caller == nullptr)
    GotoIf(kNotEqual, CountMajorCycles(), major_cycles_on_entry_, reentry_, Likely::kFalse);
}

Inst* Builder::CountMajorCycles() {
  return Load(Rep::kI64, {Region::kVolatile, graph_.Pointer(&gc::fast.major_cycles)});
}

Builder::Place Builder::InterpreterSlot(int32_t slot) const {
  return {Region::kVolatile, interpreter_frame_, slot * static_cast<int64_t>(sizeof(Slot))};
}

// Specialises the loop for the tag that the dyn has in the running frame, behind an entry guard.
void Builder::GuardOnEntry(int32_t slot, Label& guard_failed) {
  const auto now = static_cast<Tag>(unit_.frame[slot]);
  if (now == Tag::kDeci || now == Tag::kStr) GuardTags(slot, TagBit(now), guard_failed);
  if (now <= Tag::kBool) GuardTags(slot, kIntegerTags, guard_failed);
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
    } else {
      frame_->spot = &loop;
    }
  }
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
  const auto jumps = std::span(frame_->function->code).subspan(first, i.d + 1);
  int runs = 0;
  for (const Instruction& jump : jumps) runs += jump.outcomes(false).jumped;
  for (int64_t each = 0; each <= i.d; ++each) {
    Start(graph_.NewBlock());
    block_->chance = ChanceOf(jumps[each].outcomes(false).jumped, runs);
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
      Store(results[slot], InterpreterSlot(slot));
    }
    last->inputs = {graph_.Int(HotSpot::kReturned)};
  }
  Terminate(last);
}

// The call always fails, so the block's end is never reached.
void Builder::Fail(const Instruction& i) {
  Perform(i);
  block_->is_cold = true;
  Terminate(graph_.New(Opcode::kReturn, Rep::kNone));
}

// For the Hot instruction at `start`, if a Poll follows it. Only a function's own entry and the
// header of a loop need one: what is inlined or unrolled ends soon by itself.
void Builder::PollAfter(int32_t start) {
  if (frame_->function->code[start + 1].op() != Op::kPoll) return;
  frame_->at = start + 1;
  Emit(Opcode::kPoll, Rep::kNone, {})->site = Here();
}

void Builder::Translate(const Instruction& i) {
  const Op op = i.op();
  const Kind kind = i.kind();
  if (op >= Op::kAdd && op <= Op::kShiftRight) return Calculate(i, Since<Arithmetic>(Op::kAdd, op));
  if (op >= Op::kWrappingAdd && op <= Op::kWrappingMultiply)
    return Calculate(i, Since<Arithmetic>(Op::kWrappingAdd, op));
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
    case Op::kInterpolate:
    case Op::kToStr: return ToStr(i);
    case Op::kConcat: return Concat(i);
    case Op::kCaseOf: return CaseOf(i);
    case Op::kShare:
    case Op::kLend:
    case Op::kReclaim: return Share(i);
    case Op::kLoadByte: return LoadByte(i);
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
    case Op::kEncodeKey: return EncodeKey(i);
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
    case Op::kFail: return Fail(i);
    case Op::kPoll: return;
    default: return Perform(i);
  }
}

}  // namespace fw::jit
