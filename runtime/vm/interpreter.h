// Runs bytecode. Each handler tail-calls the next, and frames are slots on the task's stack.
//
// Invariant: whenever the collector may run or the task may park, `sched::stack.slots_top` is at or
// past the end of the running frame.

#pragma once

#include "runtime/bytecode/program.h"
#include "runtime/object/context.h"

namespace fw::vm {

// Where an instruction leads.
enum class Flow : uint8_t { kNext, kJump, kFailed };

// Runs `function` on a frame whose arguments are in place, with kFrameHeader free slots below it.
// The results go to where those were.
Status Interpret(Context& cx, Function& function, Slot* frame);

// The function of an interpreted frame, and the frame that called it, or null if a native did.
Function& FunctionOf(const Slot* frame);
const Slot* CallerOf(const Slot* frame);
// The instruction of that caller which made the call.
const bytecode::Instruction* CallOf(const Slot* frame);

// Does one instruction that is not kControl, on any slots.
using Performer = Flow (*)(Context& cx, Slot* slots, const bytecode::Instruction& instruction);
Performer PerformerOf(const bytecode::Instruction& instruction);

// What the interpreter knows of a JIT.
class Compiler {
 public:
  // Sets `spot.code` if it can. `frame` is the running one, and may guide it.
  virtual void Compile(Function& function, HotSpot& spot, const Slot* frame) = 0;
  // In a forked process, which shares the memory of the machine code and so must not add to it.
  virtual void Forget(Program& program) = 0;

 protected:
  ~Compiler() = default;
};

// A tool that follows the program through its Probe instructions.
class Watcher {
 public:
  // A fault that it gives is raised there. Compiled code has no frame to give.
  virtual Result<> OnProbe(Slot* frame, const bytecode::Instruction& probe) = 0;
  // An interpreted frame is about to be left by the Context's fault, which arose at or below `pc`.
  virtual void OnFault(Slot* /*frame*/, const bytecode::Instruction& /*pc*/) {}

 protected:
  ~Watcher() = default;
};

}  // namespace fw::vm
