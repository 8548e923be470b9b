// Writes AArch64 for an allocated graph. Each emit_*.cc holds one family of instructions.

#pragma once

#include "runtime/jit/a64/registers.h"

namespace fw::jit::a64 {

using InstA64 = arm::Inst;
using arm::CondCode;
using arm::Vec;
using asmjit::InstId;
using asmjit::Label;
using asmjit::Operand;

class Emitter final : public emit::Emitter {
 public:
  Emitter(Assembler& assembler, const emit::Job& job)
      : emit::Emitter(assembler, job), a_(assembler) {}

 private:
  // emitter.cc: operands and moves.
  [[nodiscard]] Operand Register(int number, Rep rep) const override;
  [[nodiscard]] Operand InFrame(int32_t offset, Rep rep) const override;
  [[nodiscard]] Operand Spare(Rep rep) const override;
  Operand InMemory(const void* address) override;
  void Copy(const Operand& to, const Operand& from, Rep rep) override;
  void PutConstantOrCell(const Operand& to, const Inst* value) override;
  void PutNumber(const Gp& to, int64_t number);
  void AddNumber(const Gp& to, const Gp& from, int64_t number);
  Gp InRegister(const Inst* value, const Gp& scratch, Rep rep);
  Gp InRegister(const Inst* value, const Gp& scratch) {
    return InRegister(value, scratch, value->rep);
  }
  Vec InFloatRegister(const Inst* value, const Vec& scratch);
  [[nodiscard]] Gp Target(const Inst* inst) const;
  [[nodiscard]] Vec FloatTarget(const Inst* inst) const;

  // emit_control.cc
  void OpenFrame() override;
  void JumpIfStackIsFull(const Label& label) override;
  void Return(bool has_failed) override;
  void AlignLoop() override { a_.align(asmjit::AlignMode::kCode, 16); }
  void Jump(const Label& label) override { a_.b(label); }
  void JumpIf(bool holds, const Inst* inst, size_t first_input, const Label& label) override;
  void Switch(const Block* block) override;
  void Compute(const Inst* inst) override;
  CondCode Compare(const Inst* inst, size_t first_input = 0);
  void Poll(const Inst* poll);

  // emit_calls.cc
  void CallAddress(const void* address) override;
  void CallScript(const Inst* call) override;
  void CallOnSlots(const Inst* call) override;
  void CallC(const Inst* call, Values results) override;
  [[nodiscard]] Operand CalledFunction() const override { return kFunction; }
  void PassSite(const Site* site) override { a_.mov(arm::x(0), site); }
  void PassInputs(const Inst* inst, bool negates_second) override;
  void CallPreservingRegisters(const void* function);
  void FailUnlessByteIsZero(const Gp& status, const Site* site);

  // emit_arithmetic.cc
  void AddOrSubtract(const Gp& target, const Inst* left, const Inst* right, InstId id,
                     InstId opposite);
  void Sum(const Inst* inst, InstId id, InstId opposite);
  void IntegerOperation(const Inst* inst, InstId id);
  void Bitwise(const Inst* inst, InstId id);
  void Shift(const Inst* inst, InstId id);
  void CheckedOperation(const Inst* inst);
  void CheckedMultiply(const Inst* inst);
  void Divide(const Inst* inst);
  void DivideByAnything(const Inst* inst, const Gp& dividend, const Gp& divisor);
  void DivideByConstant(const Inst* inst, const Gp& dividend);
  void FloatOperation(const Inst* inst, InstId id);
  void Extend(const Inst* inst);
  void Convert(const Inst* inst);
  void Select(const Inst* inst);

  // emit_memory.cc
  Mem AddressOf(const Inst* access);
  void PutAddress(const Gp& to, const Inst* access);
  void Load(const Inst* load);
  void Prefetch(const Inst* inst);
  void Store(const Inst* store);
  void StoreWithBarrier(const Inst* store);
  void StoreValue(const Inst* store, const Mem& memory);
  void Allocate(const Inst* inst);
  void StringBytes(const Inst* inst);

  Assembler& a_;
};

}  // namespace fw::jit::a64
