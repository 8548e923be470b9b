// The crossings between C++ and compiled code.

#include <ranges>

#include "runtime/jit/x64/registers.h"

namespace fw::jit::x64 {
namespace {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): the registers' names.

// Moves values between a frame at `frame` and where they are passed.
void Transfer(Assembler& a, const Few<Rep, 8>& reps, const Gp& frame, bool to_frame) {
  const Few<int, 8> places = emit::PassingPlaces(reps);
  for (int32_t i = 0; i < std::ssize(reps); ++i) {
    const Mem slot = ptr(frame, i * kWord);
    const Rep rep = reps[i];
    const int place = places[i];
    if (place >= Passing::kRegisters) {
      a.mov(rdx, &state.overflow[place - Passing::kRegisters]);
      a.mov(rax, to_frame ? ptr(rdx) : slot);
      a.mov(to_frame ? slot : ptr(rdx), rax);
    } else if (IsFloat(rep)) {
      to_frame ? a.vmovsd(slot, xmm(place)) : a.vmovsd(xmm(place), slot);
    } else {
      const uint32_t id = kPassingIntegers[place];
      to_frame ? a.mov(slot, gpq(id)) : a.mov(rep == Rep::kI32 ? Gp(gpd(id)) : gpq(id), slot);
    }
  }
}

}  // namespace

void EmitInterpretStub(Assembler& a) {
  const auto exchange = [&](bool saves) {
    for (int i = 0; i < Passing::kRegisters; ++i) {
      const Mem integer = ptr(rsp, offsetof(SavedRegisters, integers) + i * kWord);
      const Mem decimal = ptr(rsp, offsetof(SavedRegisters, floats) + i * kWord);
      saves ? a.mov(integer, gpq(kPassingIntegers[i])) : a.mov(gpq(kPassingIntegers[i]), integer);
      saves ? a.vmovsd(decimal, xmm(i)) : a.vmovsd(xmm(i), decimal);
    }
  };
  a.sub(rsp, sizeof(SavedRegisters) + kWord);
  exchange(true);
  a.mov(rdi, rax);
  a.mov(rsi, rsp);
  a.call(CallInterpreted);
  exchange(false);
  a.add(rsp, sizeof(SavedRegisters) + kWord);
  a.neg(al);  // Sets the carry unless it is kOk.
  a.ret();
}

// The collector finds the references in the registers here, on the stack.
void EmitPreservingStub(Assembler& a) {
  static constexpr Gp kCallerSaved[] = {rcx, rdx, rsi, rdi, r8, r9, r10, r11};
  constexpr int kFloatBytes = std::size(kUsableFloats) * kWord;
  static_assert((kFloatBytes + (std::size(kCallerSaved) + 1) * kWord) % 16 == 0);
  for (const Gp& each : kCallerSaved) a.push(each);
  a.sub(rsp, kFloatBytes);
  for (const int each : kUsableFloats) a.vmovsd(ptr(rsp, each * kWord), xmm(each));
  a.mov(rdi, rdx);
  a.call(rax);
  for (const int each : kUsableFloats) a.vmovsd(xmm(each), ptr(rsp, each * kWord));
  a.add(rsp, kFloatBytes);
  for (const Gp& each : std::views::reverse(kCallerSaved)) a.pop(each);
  a.ret();
}

void EmitEntry(Assembler& a, const asmjit::Label& body, const Function* function) {
  const asmjit::Label done = a.newLabel();
  for (const uint8_t id : kCalleeSaved) a.push(gpq(id));
  a.push(rdi);
  a.mov(rbp, rdi);
  if (function != nullptr) Transfer(a, ParameterReps(*function), rbp, false);
  a.call(body);
  a.pop(rbp);
  a.mov(eax, HotSpot::kFailed);
  a.jc(done);
  if (function != nullptr) Transfer(a, ResultReps(function->type), rbp, true);
  function != nullptr ? a.mov(eax, HotSpot::kReturned) : a.mov(eax, gpd(kPassingIntegers[0]));
  a.bind(done);
  for (const uint8_t id : std::views::reverse(kCalleeSaved)) a.pop(gpq(id));
  a.ret();
}

}  // namespace fw::jit::x64
