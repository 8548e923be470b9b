// Calls, and the passing of values.

#include <algorithm>

#include "runtime/jit/x64/emitter.h"

namespace fw::jit::x64 {
namespace {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): the registers' names.

Operand PassingRegister(int place, Rep rep) {
  return IsFloat(rep) ? Operand(xmm(place)) : Operand(gpq(kPassingIntegers[place]));
}

}  // namespace

// `function`, unless it is null, goes to rax.
void Emitter::Pass(std::span<Inst* const> values, const Inst* function) {
  Passing passing;
  Moves moves;
  for (const Inst* value : values) {
    const int place = passing.Next(value->rep);
    if (place < Passing::kRegisters) {
      moves.push_back({PassingRegister(place, value->rep), PlaceOf(value), value});
    } else {
      Put(Absolute(&state.overflow[place - Passing::kRegisters], rdx), value);
    }
  }
  if (function != nullptr) Put(rax, function);
  ParallelMove(moves);
}

// `values` are those of all the `reps` that are used.
void Emitter::Receive(std::span<Inst* const> values, const Few<Rep, 8>& reps) {
  Passing passing;
  Few<int, 8> places;
  for (const Rep rep : reps) places.push_back(passing.Next(rep));
  Moves moves;
  for (const Inst* value : values) {
    const int place = places[value->number];
    if (place < Passing::kRegisters)
      moves.push_back({PlaceOf(value), PassingRegister(place, value->rep), value});
  }
  ParallelMove(moves);
  for (const Inst* value : values) {
    const int place = places[value->number] - Passing::kRegisters;
    if (place >= 0) Finish(value, Absolute(&state.overflow[place], rdx));
  }
}

void Emitter::SaveOrRestore(const Inst* call, bool saves) {
  const auto found = job_.allocation.to_save.find(call);
  if (found == job_.allocation.to_save.end()) return;
  for (const Inst* value : found->second) {
    const Operand reg = PlaceOf(value);
    if (!saves) Copy(reg, SlotOf(value), value->rep);
    if (saves && (saved_ & SavedBit(reg)) == 0) Copy(SlotOf(value), reg, value->rep);
    saved_ |= SavedBit(reg);
  }
}

void Emitter::Call(const Inst* call, std::span<Inst* const> results) {
  SaveOrRestore(call, true);
  switch (call->callee->convention) {
    case Callee::Convention::kScript: CallScript(call, results); break;
    case Callee::Convention::kKernel:
    case Callee::Convention::kSlots: CallOnSlots(call, results); break;
    case Callee::Convention::kForeign: CallForeign(call, results); break;
    default: CallC(call, results);
  }
  SaveOrRestore(call, false);
}

void Emitter::CallScript(const Inst* call, std::span<Inst* const> results) {
  const std::span<Inst* const> inputs(call->inputs.data(), call->inputs.size());
  const Function* function = call->callee->function;
  function != nullptr ? Pass(inputs, nullptr)
                      : Pass(inputs.first(inputs.size() - 1), inputs.back());
  if (function != nullptr && function == job_.function) {
    a_.call(job_.body);
  } else if (function != nullptr && function->machine_code != 0) {
    a_.call(job_.stubs.interpret + function->machine_code);
  } else {
    if (function != nullptr) a_.mov(rax, function);
    a_.mov(rdx, job_.stubs.interpret);
    a_.add(rdx, ptr(rax, offsetof(Function, machine_code)));
    a_.call(rdx);
  }
  a_.jc(Failing(call->site));
  Receive(results, ResultReps(call->callee->signature));
}

void Emitter::CallOnSlots(const Inst* call, std::span<Inst* const> results) {
  for (int64_t i = 0; i < std::ssize(call->inputs); ++i) {
    const Inst* input = call->inputs[i];
    // A whole word, so that the callee's load of one does not wait.
    input->rep == Rep::kI32
        ? static_cast<void>(a_.mov(ScratchSlot(i), InRegister(input, rax).r64()))
        : Put(ScratchSlot(i), input);
  }
  if (call->callee->convention == Callee::Convention::kKernel) {
    EmitKernel(a_, call->callee->kernel);
  } else {
    a_.mov(rdi, &Context::Current());
    a_.mov(rsi, rsp);
    if (call->callee->instruction != nullptr) a_.mov(rdx, call->callee->instruction);
    a_.mov(rax, call->callee->address);
    a_.call(rax);
    a_.test(al, al);
    a_.jnz(Failing(call->site));
  }
  for (const Inst* result : results) Finish(result, ScratchSlot(result->number));
}

// C takes its first two arguments where compiled code does.
void Emitter::CallC(const Inst* call, std::span<Inst* const> results) {
  Pass({call->inputs.data(), call->inputs.size()}, nullptr);
  a_.mov(rax, call->callee->address);
  a_.call(rax);
  if (call->site != nullptr) {
    a_.test(rax, rax);
    a_.jz(Failing(call->site));
  }
  for (const Inst* result : results) Finish(result, rax);
}

// C's registers are those of compiled code, but for rdx, which it puts third.
void Emitter::CallForeign(const Inst* call, std::span<Inst* const> results) {
  Pass({call->inputs.data(), call->inputs.size()}, nullptr);
  const auto decimals = std::ranges::count_if(call->inputs, IsFloat, &Inst::rep);
  for (int place = 2; place < std::ssize(call->inputs) - decimals; ++place)
    a_.mov(place == 2 ? rdx : gpq(kPassingIntegers[place - 1]), gpq(kPassingIntegers[place]));
  a_.mov(eax, decimals);  // For a function such as printf.
  a_.mov(r11, call->callee->address);
  a_.call(r11);
  for (const Inst* result : results)
    Finish(result, IsFloat(result->rep) ? Operand(xmm0) : Operand(rax));
}

// With its argument in rdx.
void Emitter::CallPreservingRegisters(const void* function) {
  a_.mov(rax, function);
  a_.call(job_.stubs.call_preserving_registers);
}

}  // namespace fw::jit::x64
