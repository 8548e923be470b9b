// Writes x86-64 for an allocated graph. Each emit_*.cc holds one family of instructions.

#pragma once

#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

#include "runtime/base/arena.h"
#include "runtime/jit/layout.h"
#include "runtime/jit/x64/registers.h"

namespace fw::jit::x64 {

using asmjit::Label;
using asmjit::Operand;

// From the stack pointer up: slots for the interpreter's code and natives, cells, then spill slots.
struct Frame {
  Frame(const Graph& graph, const Allocation& allocation);

  std::unordered_map<const Inst*, int32_t> cells;  // Also where a short string is spelled out.
  int32_t values = 0;
  int32_t size = 0;
  bool calls_scripts = false;
  bool fits = true;
};

struct Job {
  const Graph& graph;
  const Allocation& allocation;
  const Frame& frame;
  const Stubs& stubs;
  const Function* function;  // Null for a loop.
  Label body;
};

inline x86::Mem ScratchSlot(int64_t index) {
  return x86::ptr(x86::rsp, static_cast<int32_t>(index * kWord));
}

inline x86::Mem Bytes(x86::Mem memory, uint32_t size) {
  memory.setSize(size);
  return memory;
}

// With its inputs in the first slots of the frame. It clobbers what a C function would.
void EmitKernel(x86::Assembler& a, const Kernel& kernel);

class Emitter {
 public:
  Emitter(x86::Assembler& assembler, const Job& job, Arena& code_arena);
  void Run();

 private:
  struct Move {
    Operand to;
    Operand from;  // None if `value` is a constant or a cell.
    const Inst* value;
  };
  using Moves = Few<Move, 8>;

  // emitter.cc: operands and moves.
  static x86::Gp Sized(const x86::Gp& reg, Rep rep) {
    return rep == Rep::kI32 ? x86::Gp(reg.r32()) : reg.r64();
  }
  static uint64_t SavedBit(const Operand& reg) {
    return uint64_t{1} << (reg.id() + (x86::Reg::isXmm(reg) ? 32 : 0));
  }
  [[nodiscard]] Operand PlaceOf(const Inst* value) const;
  [[nodiscard]] x86::Mem SlotOf(const Inst* value) const;
  x86::Mem Pooled(uint64_t bits);
  x86::Mem Absolute(const void* address, const x86::Gp& scratch);
  Operand RegisterOrMemory(const Inst* value, const x86::Gp& scratch);
  Operand AnyOperand(const Inst* value, const x86::Gp& scratch);
  x86::Gp InRegister(const Inst* value, const x86::Gp& scratch);
  x86::Xmm InFloatRegister(const Inst* value);
  x86::Gp Target(const Inst* inst) const;
  x86::Xmm FloatTarget(const Inst* inst) const;
  void Finish(const Inst* inst, const Operand& result);
  void Copy(const Operand& to, const Operand& from, Rep rep);
  void Put(const Operand& to, const Inst* value);
  void ParallelMove(Moves moves);
  Label OutOfLine(std::function<void()> emit);

  // emit_control.cc
  void Emit(const Block* block, const Block* next);
  void Emit(const Inst* inst);
  Label LabelOf(const Block* block) const { return labels_[layout_.Destination(block)->index]; }
  void JumpTo(const Block* block, const Block* next);
  x86::CondCode Compare(const Inst* inst, size_t first_input = 0);
  void Branch(const Block* block, const Block* next);
  void Switch(const Block* block);
  void Check(const Inst* check);
  void Poll(const Inst* poll);
  Label Failing(const Site* site, const Inst* check = nullptr);
  void FailWithInputs(const Inst* inst);

  // emit_calls.cc
  void Pass(std::span<Inst* const> values, const Inst* function);
  void Receive(std::span<Inst* const> values, const Few<Rep, 8>& reps);
  void SaveOrRestore(const Inst* call, bool saves);
  void Call(const Inst* call, std::span<Inst* const> results);
  void CallScript(const Inst* call, std::span<Inst* const> results);
  void CallOnSlots(const Inst* call, std::span<Inst* const> results);
  void CallC(const Inst* call, std::span<Inst* const> results);
  void CallForeign(const Inst* call, std::span<Inst* const> results);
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
  Job job_;
  Arena& code_arena_;
  Layout layout_;
  std::vector<Label> labels_;
  std::vector<std::pair<Label, std::function<void()>>> out_of_line_;
  std::map<uint64_t, Label> pool_;
  Label failed_;  // Calls FailAt with its arguments in place, and returns.
  // Registers, integers then floats, whose slot still holds their value from an earlier call.
  uint64_t saved_ = 0;
  std::unordered_map<const Block*, uint64_t> saved_at_end_;
};

}  // namespace fw::jit::x64
