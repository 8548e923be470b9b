// Calls.

#include <algorithm>

#include "runtime/jit/x64/emitter.h"

namespace fw::jit::x64 {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): the registers' names.

void Emitter::CallScript(const Inst* call) {
  const Function* function = call->callee->function;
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
}

void Emitter::CallOnSlots(const Inst* call) {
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
}

// C takes its first two arguments where compiled code does.
void Emitter::CallC(const Inst* call, Values results) {
  if (call->callee->convention == Callee::Convention::kForeign) return CallForeign(call, results);
  a_.mov(rax, call->callee->address);
  a_.call(rax);
  if (call->site != nullptr) {
    a_.test(rax, rax);
    a_.jz(Failing(call->site));
  }
  for (const Inst* result : results) Finish(result, rax);
}

// C's registers are those of compiled code, but for rdx, which it puts third.
void Emitter::CallForeign(const Inst* call, Values results) {
  const auto decimals = std::ranges::count_if(call->inputs, IsFloat, &Inst::rep);
  for (int place = 2; place < std::ssize(call->inputs) - decimals; ++place)
    a_.mov(place == 2 ? rdx : gpq(kPassingIntegers[place - 1]), gpq(kPassingIntegers[place]));
  a_.mov(eax, decimals);  // For a function such as printf.
  a_.mov(r11, call->callee->address);
  a_.call(r11);
  for (const Inst* result : results)
    Finish(result, IsFloat(result->rep) ? Operand(xmm0) : Operand(rax));
}

void Emitter::PassInputs(const Inst* inst, bool negates_second) {
  Put(rdx, inst->inputs[1]);
  Put(rsi, inst->inputs[0]);
  if (inst->inputs[0]->rep == Rep::kI32) {
    a_.movsxd(rsi, esi);
    a_.movsxd(rdx, edx);
  }
  if (negates_second) a_.neg(rdx);
}

// With its argument in rdx.
void Emitter::CallPreservingRegisters(const void* function) {
  a_.mov(rax, function);
  a_.call(job_.stubs.call_preserving_registers);
}

}  // namespace fw::jit::x64
