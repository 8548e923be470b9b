// How compiled code uses the registers of AArch64.
//
// Invariant: x15 to x17, x30, v30 and v31 are scratch, and x18 and x29 are left alone. A compiled
// function saves no register for its caller, and returns with kStatus not zero if it failed.

#pragma once

#include <asmjit/arm/a64assembler.h>

#include "runtime/jit/emit/emitter.h"

namespace fw::jit::a64 {

namespace arm = asmjit::a64;
using arm::Assembler;
using arm::Gp;
using arm::Mem;
using arm::ptr;
using arm::regs::sp;
using emit::kWord;

// Those that a C function may change come first.
inline constexpr uint8_t kUsableIntegers[] = {8, 9, 10, 11, 12, 13, 14, 7,  6,  5,  4,  3, 2,
                                              1, 0, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28};
inline constexpr uint8_t kUsableFloats[] = {16, 17, 18, 19, 20, 21, 22, 23, 24, 25,
                                            26, 27, 28, 29, 7,  6,  5,  4,  3,  2,
                                            1,  0,  8,  9,  10, 11, 12, 13, 14, 15};
inline constexpr uint8_t kPassing[Passing::kRegisters] = {0, 1, 2, 3, 4, 5, 6, 7};  // As in C.

inline constexpr TargetInfo kTarget{.integers = {kUsableIntegers, kPassing, 0x3FF << 19, 8},
                                    .floats = {kUsableFloats, kPassing, 0xFF << 8, 8},
                                    .is_two_address = false,
                                    .max_index_shift = 3,
                                    .vector_bytes = 0};

// For a result and for inputs that have no register.
inline constexpr Gp kResult = arm::x(15);
inline constexpr Gp kLeft = arm::x(16);
inline constexpr Gp kRight = arm::x(17);
inline constexpr arm::Vec kLeftFloat = arm::d(30);
inline constexpr arm::Vec kRightFloat = arm::d(31);
// The return address is kept in the frame, so any move or call may use its register.
inline constexpr Gp kLink = arm::x(30);

// Both stubs take their function in kFunction. The one that preserves registers takes its argument
// in kRight, and changes only kFunction, to the result.
inline constexpr Gp kFunction = kLeft;
inline constexpr Gp kStatus = arm::w(16);

inline Gp Sized(const asmjit::BaseReg& reg, Rep rep) {
  return BytesOf(rep) == 4 ? Gp(arm::w(reg.id())) : arm::x(reg.id());
}

inline arm::Vec SizedFloat(const asmjit::BaseReg& reg, Rep rep) {
  return BytesOf(rep) == 4 ? arm::Vec(arm::s(reg.id())) : arm::d(reg.id());
}

void EmitInterpretStub(Assembler& a);
void EmitPreservingStub(Assembler& a);
void EmitEntry(Assembler& a, const asmjit::Label& body, const Function* function);

}  // namespace fw::jit::a64
