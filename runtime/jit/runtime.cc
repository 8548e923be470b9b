#include "runtime/jit/runtime.h"

#include "runtime/sched/scheduler.h"
#include "runtime/vm/deferred.h"

namespace fw::jit {
namespace {

void AddReps(Few<Rep, 8>& reps, Kind kind) {
  reps.insert(reps.end(), SlotCount(kind), RepOf(kind));
}

Slot& PlaceOf(SavedRegisters& registers, Passing& passing, Rep rep) {
  const int place = passing.Next(rep);
  if (place >= Passing::kRegisters) return state.overflow[place - Passing::kRegisters];
  return (IsFloat(rep) ? registers.floats : registers.integers)[place];
}

}  // namespace

Few<Rep, 8> ParameterReps(const Function& function) {
  Few<Rep, 8> reps;
  for (const Parameter& parameter : function.type->parameters)
    AddReps(reps, KindOfParameter(parameter));
  if (function.is_closure) AddReps(reps, Kind::kRef);
  return reps;
}

Few<Rep, 8> ResultReps(const Type* signature) {
  Few<Rep, 8> reps;
  for (const Type* result : signature->results) AddReps(reps, KindOf(result));
  return reps;
}

Status CallInterpreted(Function* function, SavedRegisters* registers) noexcept {
  Context& cx = Context::Current();
  Slot* const top = sched::stack.slots_top;
  if (top + kFrameHeader + function->frame_size > sched::stack.slots_limit) {
    FailWithStackOverflow();
    return Status::kFailed;
  }
  Slot* next = top + kFrameHeader;
  Passing arguments;
  for (const Rep rep : ParameterReps(*function)) *next++ = PlaceOf(*registers, arguments, rep);
  const Status status = vm::Interpret(cx, *function, top + kFrameHeader);
  next = sched::stack.slots_top = top;
  Passing results;
  for (const Rep rep : ResultReps(function->type)) {
    PlaceOf(*registers, results, rep) = rep == Rep::kI32 ? Read<uint32_t>(next) : *next;
    ++next;
  }
  return status;
}

void FailAt(const Site* site, int64_t left, int64_t right) noexcept {
  Context& cx = Context::Current();
  switch (site->failure) {
    case Failure::kAlreadyRaised: break;
    case Failure::kNullObject: vm::RaiseNullObject(cx); break;
    case Failure::kUnsetFunction: vm::RaiseUnsetFunction(cx); break;
    case Failure::kArrayBounds: vm::RaiseOutOfBounds(cx, "Array", left, right); break;
    case Failure::kListBounds: vm::RaiseOutOfBounds(cx, "List", left, right); break;
    case Failure::kStringBounds: vm::RaiseOutOfBounds(cx, "String", left, right); break;
    case Failure::kQuotientByZero: vm::RaiseDivisionByZero(cx, Arithmetic::kQuotient); break;
    case Failure::kRemainderByZero: vm::RaiseDivisionByZero(cx, Arithmetic::kRemainder); break;
    case Failure::kOverflow:
    case Failure::kSubtractionOverflow:
      vm::RaiseOverflow(cx, site->place.function->code[site->place.instruction], left, right);
  }
  for (; site != nullptr; site = site->caller) vm::LeaveFailedCall(cx, site->place);
}

void FailWithStackOverflow() noexcept { vm::RaiseStackOverflow(Context::Current()); }

vm::Flow HandleInterrupts() noexcept { return vm::HandleInterrupts(Context::Current()); }

void* AllocateCell(const CellRequest* request) noexcept {
  return NullOnFailure<gc::AllocateSlowly>(request->layout, request->bytes);
}

const char* LendText(Str text, int32_t position) noexcept {
  char* lent = state.lent_texts[position];
  if (text.size() < Str::kMaxPacked) {
    const __uint128_t packed = text.Packed();
    std::memcpy(lent, &packed, sizeof packed);
  } else {
    lent[text.view().copy(lent, kMaxLentText)] = '\0';
  }
  return lent;
}

int32_t CompareStrings(Str a, Str b) noexcept { return a.Compare(b); }

int32_t StringsAreEqual(Str a, Str b) noexcept { return a == b ? 1 : 0; }

}  // namespace fw::jit
