// Writes an allocated graph as machine code. This is the part that is the same on every machine:
// where values are, the walk over the blocks, moves, passing and saving. A back end adds the rest.
//
// Invariant: a back end's scratch registers hold nothing from one SSA instruction to the next.

#pragma once

#include <asmjit/core.h>

#include <functional>
#include <unordered_map>
#include <vector>

#include "runtime/base/arena.h"
#include "runtime/jit/emit/frame.h"
#include "runtime/jit/layout.h"
#include "runtime/jit/runtime.h"

namespace fw::jit::emit {

using asmjit::Label;
using asmjit::Operand;

// Code shared by all compiled functions. Each back end says which registers they take.
struct Stubs {
  // Is called as a Function would be, and has the interpreter run it.
  const std::byte* interpret;
  // Calls a C function of one argument, and changes no register that the allocator hands out.
  const std::byte* call_preserving_registers;
};

struct Job {
  const Graph& graph;
  const Allocation& allocation;
  const Frame& frame;
  const Stubs& stubs;
  Arena& code_arena;
  const Function* function;  // Null for a loop.
  Label body;
  asmjit::Section* cold;  // For what rarely runs.
};

inline bool IsFloatRegister(const Operand& operand) { return asmjit::BaseReg::isVec(operand); }

inline bool SamePlace(const Operand& a, const Operand& b) {
  if (a.isReg() && b.isReg()) return a.id() == b.id() && IsFloatRegister(a) == IsFloatRegister(b);
  const auto& first = a.as<asmjit::BaseMem>();
  const auto& second = b.as<asmjit::BaseMem>();
  return a.isMem() && b.isMem() && first.baseId() == second.baseId() &&
         first.offset() == second.offset();
}

// What Passing::Next gives for each.
Few<int, 8> PassingPlaces(const Few<Rep, 8>& reps);

class Emitter {
 public:
  virtual ~Emitter() = default;
  void Run();

 protected:
  using Values = std::span<Inst* const>;

  Emitter(asmjit::BaseAssembler& assembler, const Job& job);

  // Places and moves. None of these changes the flags.
  [[nodiscard]] virtual Operand Register(int number, Rep rep) const = 0;
  [[nodiscard]] virtual Operand InFrame(int32_t offset, Rep rep) const = 0;
  [[nodiscard]] virtual Operand Spare(Rep rep) const = 0;  // Copy and Put leave it alone.
  virtual Operand InMemory(const void* address) = 0;       // It may use the spare integer.
  virtual void Copy(const Operand& to, const Operand& from, Rep rep) = 0;
  virtual void PutConstantOrCell(const Operand& to, const Inst* value) = 0;

  // Control.
  virtual void OpenFrame() = 0;
  virtual void JumpIfStackIsFull(const Label& label) = 0;
  virtual void Return(bool has_failed) = 0;
  virtual void AlignLoop() = 0;
  virtual void Jump(const Label& label) = 0;
  // Compares two inputs from `first_input` on, and jumps if the condition's truth is `holds`.
  virtual void JumpIf(bool holds, const Inst* inst, size_t first_input, const Label& label) = 0;
  virtual void Switch(const Block* block) = 0;
  virtual void Compute(const Inst* inst) = 0;  // Any instruction that is not named here.

  // Calls.
  virtual void CallAddress(const void* address) = 0;
  virtual void CallScript(const Inst* call) = 0;  // With its arguments passed.
  virtual void CallOnSlots(const Inst* call) = 0;
  virtual void CallC(const Inst* call, Values results) = 0;  // With its arguments passed.
  [[nodiscard]] virtual Operand CalledFunction() const = 0;  // A scratch register.
  virtual void PassSite(const Site* site) = 0;               // These two are for FailAt.
  virtual void PassInputs(const Inst* inst, bool negates_second) = 0;

  [[nodiscard]] Operand PlaceOf(const Inst* value) const;  // None for a constant or a cell.
  void Put(const Operand& to, const Inst* value);
  void Finish(const Inst* inst, const Operand& result) { Copy(PlaceOf(inst), result, inst->rep); }
  [[nodiscard]] Label LabelOf(const Block* block) const {
    return labels_[layout_.Destination(block)->index];
  }
  // `emit` runs after all the blocks, and must not fall off its end.
  Label OutOfLine(std::function<void()> emit);
  Label Failing(const Site* site);
  // Needs the instruction's inputs to be still in their places.
  void FailWithInputs(const Inst* inst);

  const Job job_;

 private:
  struct Move {
    Operand to;
    Operand from;  // None if `value` is a constant or a cell.
    const Inst* value;
  };
  using Moves = Few<Move, 8>;

  // blocks.cc
  void Emit(std::span<const Block* const> blocks);
  void Emit(const Block* block, const Block* next);
  void Leave(const Block* block, const Block* next);
  void JumpTo(const Block* block, const Block* next);
  void Branch(const Block* block, const Block* next);
  void Check(const Inst* check);
  void Fail(const Site* site);

  // moves.cc
  static uint64_t SavedBit(const Operand& reg) {
    return uint64_t{1} << (reg.id() + (IsFloatRegister(reg) ? 32 : 0));
  }
  [[nodiscard]] Operand SlotOf(const Inst* value) const;
  [[nodiscard]] Operand PassingRegister(int place, Rep rep) const;
  void ParallelMove(Moves moves);
  void Pass(Values values, const Inst* function = nullptr);
  void Receive(Values values, const Few<Rep, 8>& reps);
  void SaveOrRestore(const Inst* call, bool saves);
  void Call(const Inst* call, Values results);

  asmjit::BaseAssembler& assembler_;
  Layout layout_;
  std::vector<Label> labels_;
  std::vector<std::pair<Label, std::function<void()>>> out_of_line_;
  Label failed_;  // Calls FailAt with its arguments in place, and returns.
  // Registers, integers then floats, whose slot still holds their value from an earlier call.
  uint64_t saved_ = 0;
  std::unordered_map<const Block*, uint64_t> saved_at_end_;
};

}  // namespace fw::jit::emit
