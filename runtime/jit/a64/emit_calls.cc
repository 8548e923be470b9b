// Calls. Any callee may be out of a branch's reach, so its address goes in a register.

#include "runtime/jit/a64/emitter.h"

namespace fw::jit::a64 {

using arm::x;

void Emitter::CallAddress(const void* address) {
  a_.mov(kLink, address);
  a_.blr(kLink);
}

void Emitter::CallScript(const Inst* call) {
  const Function* function = call->callee->function;
  if (function != nullptr && function == job_.function) {
    a_.bl(job_.body);
  } else if (function != nullptr && function->machine_code != 0) {
    CallAddress(job_.stubs.interpret + function->machine_code);
  } else {
    if (function != nullptr) a_.mov(kFunction, function);
    a_.ldr(kRight, ptr(kFunction, offsetof(Function, machine_code)));
    a_.mov(kResult, job_.stubs.interpret);
    a_.add(kRight, kRight, kResult);
    a_.blr(kRight);
  }
  a_.cbnz(kStatus, Failing(call->site));
}

void Emitter::CallOnSlots(const Inst* call) {
  int32_t offset = 0;
  for (const Inst* input : call->inputs) {
    const Mem slot = ptr(sp, std::exchange(offset, offset + kWord));
    // A whole word, so that the callee's load of one does not wait.
    input->rep == Rep::kI32 ? Copy(slot, InRegister(input, kLeft), Rep::kI64) : Put(slot, input);
  }
  a_.mov(x(0), &Context::Current());
  a_.mov(x(1), sp);
  if (call->callee->instruction != nullptr) a_.mov(x(2), call->callee->instruction);
  CallAddress(call->callee->address);
  FailUnlessByteIsZero(x(0), call->site);
}

// C takes its arguments where compiled code does, even for `...`.
void Emitter::CallC(const Inst* call, Values results) {
  CallAddress(call->callee->address);
  if (call->callee->convention == Callee::Convention::kCOrFail) a_.cbz(x(0), Failing(call->site));
  for (const Inst* result : results) {
    if (result->rep == Rep::kI32) a_.mov(arm::w(0), arm::w(0));  // C leaves the rest undefined.
    Finish(result, Register(0, result->rep));
  }
}

void Emitter::PassInputs(const Inst* inst, bool negates_second) {
  Put(kRight, inst->inputs[1]);
  Put(x(1), inst->inputs[0]);
  a_.mov(x(2), kRight);
  if (inst->inputs[0]->rep == Rep::kI32) {
    a_.sxtw(x(1), arm::w(1));
    a_.sxtw(x(2), arm::w(2));
  }
  if (negates_second) a_.neg(x(2), x(2));
}

void Emitter::CallPreservingRegisters(const void* function) {
  a_.mov(kFunction, function);
  CallAddress(job_.stubs.call_preserving_registers);
}

void Emitter::FailUnlessByteIsZero(const Gp& status, const Site* site) {
  a_.tst(status.w(), UINT8_MAX);
  a_.b_ne(Failing(site));
}

}  // namespace fw::jit::a64
