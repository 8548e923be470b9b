#include "runtime/vm/interpreter.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/object/native.h"
#include "runtime/sched/scheduler.h"
#include "runtime/sched/task_end.h"
#include "runtime/vm/executor.h"
#include "runtime/vm/state.h"

// Handlers keep nothing in callee-saved registers. Calls to such functions crash under clang 19's
// AddressSanitizer.
#if __has_feature(address_sanitizer)
#define FW_HANDLER
#else
#define FW_HANDLER __attribute__((preserve_none))
#endif

#define FW_DISPATCH(next) [[clang::musttail]] return kHandlers[(next)->code](cx, r, (next))
#define FW_FAIL(flow) [[clang::musttail]] return (static_cast<void>(flow), Unwind)(cx, r, pc)

namespace fw::vm {
namespace {

using bytecode::Instruction;
using bytecode::Op;
using Handler = Status(FW_HANDLER*)(Context&, Slot*, const Instruction*);

extern const std::array<Handler, Instruction::kCodeCount> kHandlers;

// What a frame that the interpreter was entered with returns to.
constexpr Instruction kEntry[] = {
    {.code = Instruction::Code(Op::kCall, Kind::kRef, false), .b = kFrameHeader},
    {Instruction::Code(Op::kLeave, Kind::kRef, false)}};

void MarkTop(Slot* r) { sched::stack.slots_top = r + FunctionOf(r).frame_size; }

// Makes `r` the frame of a call, if there is room for it.
bool Open(Slot* r, const Instruction* call, Function* function) {
  if (r + function->frame_size > sched::stack.slots_limit) [[unlikely]]
    return false;
  Write(r - 2, call);
  Write(r - 1, function);
  return true;
}

// A null `pc` is of a frame that compiled code has already added to the stack.
[[gnu::cold]] FW_HANDLER Status Unwind(Context& cx, Slot* r, const Instruction* pc) {
  while (true) {
    const Function& function = FunctionOf(r);
    MarkTop(r);
    if (pc != nullptr) {
      if (state.watcher != nullptr) state.watcher->OnFault(r, *pc);
      LeaveFailedCall(cx, {&function, static_cast<uint32_t>(pc - function.code.data())});
    }
    // Or a later frame's unused slots could keep open what this call had no chance to close.
    std::fill_n(r, function.frame_size, 0);
    pc = CallOf(r);
    if (pc == kEntry) return Status::kFailed;
    r -= pc->b;
  }
}

template <Op kOp, Kind K, bool kVariant>
[[gnu::always_inline]] inline Flow Execute(Context& cx, Slot* r, const Instruction& instruction) {
  Executor<K, kVariant> executor{cx, r, instruction};
#define FW_CASE(op, ...)                             \
  if constexpr (kOp == Op::k##op) {                  \
    if constexpr (requires { executor.op(); }) {     \
      [[clang::always_inline]] return executor.op(); \
    }                                                \
  }
  FW_OPS(FW_CASE)
#undef FW_CASE
}

// Only text can be made by `+`.
constexpr bool Allocates(Op op, Kind kind) {
  return (bytecode::InfoOf(op).traits & bytecode::kAllocates) != 0 &&
         ((op != Op::kAdd && op != Op::kWrappingAdd) || kind == Kind::kDyn);
}

template <Op kOp, Kind K, bool kVariant>
[[gnu::always_inline]] inline Flow Perform(Context& cx, Slot* r, const Instruction& instruction) {
  if constexpr (!Allocates(kOp, K)) return Execute<kOp, K, kVariant>(cx, r, instruction);
  try {
    return Execute<kOp, K, kVariant>(cx, r, instruction);
  } catch (...) {
    return RaiseException(cx);
  }
}

template <Op kOp, Kind K, bool kVariant>
FW_HANDLER Status Step(Context& cx, Slot* r, const Instruction* pc) {
  if constexpr (Allocates(kOp, K)) MarkTop(r);
  const Flow flow = Perform<kOp, K, kVariant>(cx, r, *pc);
  if constexpr (bytecode::InfoOf(kOp).operands[0].role == bytecode::Role::kTarget) {
    if constexpr (kOp == Op::kJump) FW_DISPATCH(pc + pc->a);
    if (flow == Flow::kJump) {
      ++pc->outcomes(kVariant).jumped;
      FW_DISPATCH(pc + pc->a);
    }
    ++pc->outcomes(kVariant).went_on;
  }
  if (flow == Flow::kNext) [[likely]] {
    FW_DISPATCH(pc + 1);
  }
  FW_FAIL(flow);
}

FW_HANDLER Status Switch(Context& cx, Slot* r, const Instruction* pc) {
  const uint32_t choice = Read<uint32_t>(r + pc->b) - static_cast<uint32_t>(pc->c);
  pc += 1 + std::min(choice, static_cast<uint32_t>(pc->d));
  ++pc->outcomes(false).jumped;
  FW_DISPATCH(pc + pc->a);
}

// The function that a call reaches, or null with a fault raised.
template <Op kOp>
[[gnu::always_inline]] inline Function* Callee(Context& cx, const Slot* r, const Instruction* pc) {
  if constexpr (kOp == Op::kCall) return pc->wide<Function*>();
  const auto* cell = Read<gc::Cell*>(r + (kOp == Op::kCallMethod ? pc->b : pc->c));
  if (cell == nullptr) [[unlikely]] {
    kOp == Op::kCallMethod ? RaiseNullObject(cx) : RaiseUnsetFunction(cx);
    return nullptr;
  }
  Function* callee = kOp == Op::kCallMethod ? TypeOfCell(cell)->methods[pc->c]
                                            : static_cast<const Closure*>(cell)->function;
  if (state.compiler != nullptr) pc->wide<CallProfile*>()->Note({cell->layout, callee});
  __builtin_assume(callee != nullptr);
  return callee;
}

template <Op kOp>
FW_HANDLER Status Call(Context& cx, Slot* r, const Instruction* pc) {
  Function* callee = Callee<kOp>(cx, r, pc);
  if (kOp != Op::kCall && callee == nullptr) FW_FAIL(0);
  if (!Open(r + pc->b, pc, callee)) FW_FAIL(RaiseStackOverflow(cx));
  ++pc->seen;
  r += pc->b;
  FW_DISPATCH(callee->code.data());
}

FW_HANDLER Status CallNative(Context& cx, Slot* r, const Instruction* pc) {
  MarkTop(r);
  if (pc->wide<Function*>()->native->call(cx, r + pc->b) != Status::kOk) FW_FAIL(0);
#pragma clang loop unroll(disable) vectorize(disable)
  for (int32_t slot = 0; slot < pc->c; ++slot) r[pc->a + slot] = r[pc->b + slot];
  FW_DISPATCH(pc + 1);
}

// Copies `count` results to the caller's frame, and gives the call. They only ever move down.
[[gnu::always_inline]] inline const Instruction* Close(Slot*& r, const Slot* results,
                                                       int32_t count) {
  const Instruction* call = CallOf(r);
  r -= call->b;
#pragma clang loop vectorize(disable)
  for (int32_t slot = 0; slot < count; ++slot) r[call->a + slot] = results[slot];
  return call;
}

template <Op kOp, Kind K>
FW_HANDLER Status Return(Context& cx, Slot* r, const Instruction* pc) {
  pc = Close(r, r + pc->b, kOp == Op::kReturn ? SlotCount(K) : pc->c);
  FW_DISPATCH(pc + 1);
}

// A compiled loop may run for ever, and never overwrites what the interpreter left in its slots and
// registers. One stale reference into a linked queue would keep every later node alive.
[[gnu::noinline, gnu::zero_call_used_regs("all-gpr")]] FW_HANDLER void DropStaleWords(
    Slot* r, HotSpot& loop) {
  std::fill(r + loop.outer_slots, sched::stack.slots_top, 0);
  if (std::exchange(loop.scrubbed_at_cycle, gc::fast.major_cycles) != gc::fast.major_cycles)
    sched::ScrubStack();
}

FW_HANDLER Status Hot(Context& cx, Slot* r, const Instruction* pc) {
  HotSpot& spot = *pc->wide<HotSpot*>();
  if (spot.countdown > 0 && --spot.countdown == 0) {
    state.compiler->Compile(FunctionOf(r), spot, r);
    if (spot.code != nullptr) ++state.compilations;
  }
  if (spot.code == nullptr) {
    ++spot.runs;
    FW_DISPATCH(pc + 1);
  }
  MarkTop(r);
  if (spot.is_loop()) DropStaleWords(r, spot);
  const int32_t next = spot.code(r);
  if (next == HotSpot::kGuardFailed) {
    spot.has_failed_guard = true;
    spot.code = nullptr;
    spot.countdown = 1;
    FW_DISPATCH(pc + 1);
  }
  if (next == HotSpot::kFailed) {
    pc = nullptr;
    FW_FAIL(0);
  }
  pc = next == HotSpot::kReturned ? Close(r, r, ResultSlots(FunctionOf(r).type)) + 1
                                  : &FunctionOf(r).code[next];
  FW_DISPATCH(pc);
}

FW_HANDLER Status Leave(Context& /*cx*/, Slot* /*r*/, const Instruction* /*pc*/) {
  return Status::kOk;
}

template <Op kOp, Kind K, bool kVariant>
struct Entry {
  static constexpr bool kExists = bytecode::InfoOf(kOp).Takes(K, kVariant);
  static constexpr bool kIsControl = (bytecode::InfoOf(kOp).traits & bytecode::kControl) != 0;

  static constexpr Handler GetHandler() {
    // clang-format off
    if constexpr (!kExists) return nullptr;
    else if constexpr (!kIsControl) return Step<kOp, K, kVariant>;
    else if constexpr (kOp == Op::kSwitch) return Switch;
    else if constexpr (kOp == Op::kCallNative) return CallNative;
    else if constexpr (kOp == Op::kCall || kOp == Op::kCallMethod || kOp == Op::kCallValue) return Call<kOp>;
    else if constexpr (kOp == Op::kReturn || kOp == Op::kReturnMany) return Return<kOp, K>;
    else if constexpr (kOp == Op::kHot) return Hot;
    else if constexpr (kOp == Op::kLeave) return Leave;
    // clang-format on
  }

  static constexpr Performer GetPerformer() {
    if constexpr (kExists && !kIsControl) return Perform<kOp, K, kVariant>;
    return nullptr;
  }
};

template <uint32_t kCode>
using EntryOf =
    Entry<Instruction{kCode}.op(), Instruction{kCode}.kind(), Instruction{kCode}.variant()>;

template <uint32_t... kCodes>
constexpr auto MakeTables(std::integer_sequence<uint32_t, kCodes...> /*codes*/) {
  return std::pair(std::array<Handler, sizeof...(kCodes)>{EntryOf<kCodes>::GetHandler()...},
                   std::array<Performer, sizeof...(kCodes)>{EntryOf<kCodes>::GetPerformer()...});
}

constexpr auto kTables =
    MakeTables(std::make_integer_sequence<uint32_t, Instruction::kCodeCount>());
constinit const std::array<Handler, Instruction::kCodeCount> kHandlers = kTables.first;
constexpr std::array<Performer, Instruction::kCodeCount> kPerformers = kTables.second;

}  // namespace

Status Interpret(Context& cx, Function& function, Slot* frame) {
  if (__builtin_frame_address(0) < sched::stack.native_limit || !Open(frame, kEntry, &function)) {
    RaiseStackOverflow(cx);
    return Status::kFailed;
  }
  return kHandlers[function.code[0].code](cx, frame, function.code.data());
}

Function& FunctionOf(const Slot* frame) { return *Read<Function*>(frame - 1); }

const Instruction* CallOf(const Slot* frame) { return Read<const Instruction*>(frame - 2); }

const Slot* CallerOf(const Slot* frame) {
  return CallOf(frame) == kEntry ? nullptr : frame - CallOf(frame)->b;
}

Performer PerformerOf(const Instruction& instruction) { return kPerformers[instruction.code]; }

}  // namespace fw::vm
