// How compiled code uses the registers of x86-64.
//
// Invariant: rax, rdx and xmm15 hold nothing from one SSA instruction to the next. A compiled
// function saves no register for its caller, and returns with the carry flag set if it failed.

#pragma once

#include <asmjit/x86.h>

#include "runtime/jit/emit/emitter.h"

namespace fw::jit::x64 {

namespace x86 = asmjit::x86;
namespace Inst86 = x86::Inst;  // NOLINT(misc-unused-alias-decls): not every file uses it.
using Id = x86::Gp;
using emit::kWord;

inline constexpr uint8_t kUsableIntegers[] = {Id::kIdCx, Id::kIdSi, Id::kIdDi, 8,  9,  10, 11,
                                              Id::kIdBx, Id::kIdBp, 12,        13, 14, 15};
inline constexpr uint8_t kPassingIntegers[Passing::kRegisters] = {
    Id::kIdDi, Id::kIdSi, Id::kIdCx, 8, 9, 10, 11, Id::kIdBx};
inline constexpr uint8_t kCalleeSaved[] = {Id::kIdBx, Id::kIdBp, 12, 13, 14, 15};
inline constexpr uint8_t kUsableFloats[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};

inline constexpr x86::Gp kStreams[] = {x86::rdi, x86::rsi, x86::rcx, x86::r8,
                                       x86::r9,  x86::r10, x86::r11};

bool HasVectorForm(const Inst* inst);

inline constexpr TargetInfo kTarget{
    .integers = {kUsableIntegers, kPassingIntegers, 1 << Id::kIdBx | 1 << Id::kIdBp | 0xF000, 6},
    .floats = {kUsableFloats, std::span(kUsableFloats).first(Passing::kRegisters), 0, 8},
    .is_two_address = true,
    .max_index_shift = 3,
    .vector_bytes = 32,
    .vector_registers = 14,  // Two more are scratch.
    .vector_streams = std::size(kStreams),
    .has_vector_form = HasVectorForm};

inline constexpr x86::Xmm kScratchFloat = x86::xmm15;

// Both stubs take their function in rax. The one that preserves registers takes its argument in
// rdx, and changes only rax, to the result.
void EmitInterpretStub(x86::Assembler& a);
void EmitPreservingStub(x86::Assembler& a);
void EmitEntry(x86::Assembler& a, const asmjit::Label& body, const Function* function);

}  // namespace fw::jit::x64
