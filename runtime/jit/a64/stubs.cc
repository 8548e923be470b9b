// The crossings between C++ and compiled code.

#include "runtime/jit/a64/registers.h"

namespace fw::jit::a64 {
namespace {

using arm::d;
using arm::x;
using Registers = std::vector<asmjit::BaseReg>;

// The usable registers that a C function keeps, or else those that it may change, after `others`.
Registers Usable(bool are_kept, Registers others) {
  for (const uint8_t id : kUsableIntegers) {
    if ((kTarget.integers.callee_saved >> id & 1) == are_kept) others.push_back(x(id));
  }
  for (const uint8_t id : kUsableFloats) {
    if ((kTarget.floats.callee_saved >> id & 1) == are_kept) others.push_back(d(id));
  }
  return others;
}

void LoadOrStore(Assembler& a, bool stores, const asmjit::BaseReg& reg, const Mem& memory) {
  if (reg.isVec()) {
    stores ? a.str(reg.as<arm::Vec>(), memory) : a.ldr(reg.as<arm::Vec>(), memory);
  } else {
    stores ? a.str(reg.as<Gp>(), memory) : a.ldr(reg.as<Gp>(), memory);
  }
}

// Keeps registers on the stack, the first at the stack pointer, around the code of `emit`.
void Keeping(Assembler& a, const Registers& registers, const std::function<void()>& emit) {
  const auto exchange = [&](bool saves) {
    for (int32_t i = 0; i < std::ssize(registers); ++i)
      LoadOrStore(a, saves, registers[i], ptr(sp, i * kWord));
  };
  const size_t bytes = (registers.size() + 1) / 2 * 2 * kWord;
  a.sub(sp, sp, bytes);
  exchange(true);
  emit();
  exchange(false);
  a.add(sp, sp, bytes);
}

// Moves values between the frame at kResult and where they are passed.
void Transfer(Assembler& a, const Few<Rep, 8>& reps, bool to_frame) {
  const Few<int, 8> places = emit::PassingPlaces(reps);
  for (int32_t i = 0; i < std::ssize(reps); ++i) {
    const Mem slot = ptr(kResult, i * kWord);
    if (places[i] >= Passing::kRegisters) {
      a.mov(kRight, &state.overflow[places[i] - Passing::kRegisters]);
      a.ldr(kLink, to_frame ? ptr(kRight) : slot);
      a.str(kLink, to_frame ? slot : ptr(kRight));
    } else if (IsFloat(reps[i])) {
      LoadOrStore(a, to_frame, d(places[i]), slot);
    } else {
      LoadOrStore(a, to_frame, Sized(x(places[i]), to_frame ? Rep::kI64 : reps[i]), slot);
    }
  }
}

}  // namespace

void EmitInterpretStub(Assembler& a) {
  Registers saved;  // As in SavedRegisters.
  for (const uint8_t id : kPassing) saved.push_back(x(id));
  for (const uint8_t id : kPassing) saved.push_back(d(id));
  saved.push_back(kLink);
  Keeping(a, saved, [&] {
    a.mov(x(0), kFunction);
    a.mov(x(1), sp);
    a.mov(kRight, CallInterpreted);
    a.blr(kRight);
    a.and_(kStatus, arm::w(0), UINT8_MAX);
  });
  a.ret(kLink);
}

// The collector finds the references in the registers here, on the stack.
void EmitPreservingStub(Assembler& a) {
  Keeping(a, Usable(false, {kResult, kRight, kLink}), [&] {
    a.mov(x(0), kRight);
    a.blr(kFunction);
    a.mov(kFunction, x(0));
  });
  a.ret(kLink);
}

void EmitEntry(Assembler& a, const asmjit::Label& body, const Function* function) {
  Keeping(a, Usable(true, {x(0), kLink}), [&] {
    const asmjit::Label done = a.newLabel();
    a.mov(kResult, x(0));
    if (function != nullptr) Transfer(a, ParameterReps(*function), false);
    a.bl(body);
    a.mov(kRight.w(), HotSpot::kFailed);
    a.cbnz(kStatus, done);
    if (function != nullptr) {
      a.ldr(kResult, ptr(sp));
      Transfer(a, ResultReps(function->type), true);
    }
    function != nullptr ? a.mov(kRight.w(), HotSpot::kReturned) : a.mov(kRight.w(), arm::w(0));
    a.bind(done);
  });
  a.mov(arm::w(0), kRight.w());
  a.ret(kLink);
}

}  // namespace fw::jit::a64
