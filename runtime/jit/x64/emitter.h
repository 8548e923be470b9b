// Writes x86-64 for an allocated graph. Each emit_*.cc holds one family of instructions.

#pragma once

#include <map>

#include "runtime/jit/x64/registers.h"

namespace fw::jit::x64 {

using asmjit::Label;
using asmjit::Operand;

inline x86::Mem ScratchSlot(int64_t index) {
  return x86::ptr(x86::rsp, static_cast<int32_t>(index * kWord));
}

inline x86::Mem Bytes(x86::Mem memory, uint32_t size) {
  memory.setSize(size);
  return memory;
}

// With its inputs and results in the first slots of the frame. It clobbers what a C function would.
void EmitKernel(x86::Assembler& a, const Kernel& kernel);

class Emitter final : public emit::Emitter {
 public:
  Emitter(x86::Assembler& assembler, const emit::Job& job)
      : emit::Emitter(assembler, job), a_(assembler) {}

  // The constants that the code reads, which go after it.
  void EmitPool();

 private:
  // emitter.cc: operands and moves.
  static x86::Gp Sized(const x86::Gp& reg, Rep rep) {
    return rep == Rep::kI32 ? x86::Gp(reg.r32()) : reg.r64();
  }
  [[nodiscard]] Operand Register(int number, Rep rep) const override;
  [[nodiscard]] Operand InFrame(int32_t offset, Rep rep) const override;
  [[nodiscard]] Operand Spare(Rep rep) const override;
  Operand InMemory(const void* address) override { return Absolute(address, x86::rdx); }
  void Copy(const Operand& to, const Operand& from, Rep rep) override;
  void PutConstantOrCell(const Operand& to, const Inst* value) override;
  x86::Mem Pooled(uint64_t bits);
  x86::Mem Absolute(const void* address, const x86::Gp& scratch);
  Operand RegisterOrMemory(const Inst* value, const x86::Gp& scratch);
  Operand AnyOperand(const Inst* value, const x86::Gp& scratch);
  x86::Gp InRegister(const Inst* value, const x86::Gp& scratch);
  x86::Xmm InFloatRegister(const Inst* value);
  x86::Gp Target(const Inst* inst) const;
  x86::Xmm FloatTarget(const Inst* inst) const;

  // emit_control.cc
  void OpenFrame() override { a_.sub(x86::rsp, job_.frame.size); }
  void JumpIfStackIsFull(const Label& label) override;
  void Return(bool has_failed) override;
  void AlignLoop() override { a_.align(asmjit::AlignMode::kCode, 32); }
  void Jump(const Label& label) override { a_.jmp(label); }
  void JumpIf(bool holds, const Inst* inst, size_t first_input, const Label& label) override;
  void Switch(const Block* block) override;
  void Compute(const Inst* inst) override;
  x86::CondCode Compare(const Inst* inst, size_t first_input = 0);
  void Poll(const Inst* poll);

  // emit_calls.cc
  void CallAddress(const void* address) override { a_.call(address); }
  void CallScript(const Inst* call) override;
  void CallOnSlots(const Inst* call) override;
  void CallC(const Inst* call, Values results) override;
  [[nodiscard]] Operand CalledFunction() const override { return x86::rax; }
  void PassSite(const Site* site) override { a_.mov(x86::rdi, site); }
  void PassInputs(const Inst* inst, bool negates_second) override;
  void CallForeign(const Inst* call, Values results);
  void CallPreservingRegisters(const void* function);

  // emit_arithmetic.cc
  void IntegerOperation(const Inst* inst, asmjit::InstId id);
  void Add(const Inst* inst);
  void And(const Inst* inst);
  void Multiply(const Inst* inst);
  void Shift(const Inst* inst, asmjit::InstId by_constant, asmjit::InstId by_register);
  void CheckedOperation(const Inst* inst);
  void Divide(const Inst* inst);
  void DivideByAnything(const Inst* inst);
  void DivideUnsigned(const Inst* inst, const Operand& dividend, uint64_t divisor);
  void DivideSigned(const Inst* inst, const Operand& dividend, uint64_t divisor);
  void FinishDivision(const Inst* inst, const Operand& dividend, uint64_t divisor);
  void FloatOperation(const Inst* inst, asmjit::InstId single, asmjit::InstId wide);
  void FloatUnary(const Inst* inst);
  void Extend(const Inst* inst);
  void Convert(const Inst* inst);
  void ToInteger(const Inst* inst);
  void Bitcast(const Inst* inst);
  void Select(const Inst* inst);

  // emit_memory.cc
  x86::Mem AddressOf(const Inst* access);
  void Load(const Inst* load);
  void Store(const Inst* store);
  void Allocate(const Inst* inst);
  void StringBytes(const Inst* inst);

  x86::Assembler& a_;
  std::map<uint64_t, Label> pool_;
};

}  // namespace fw::jit::x64
