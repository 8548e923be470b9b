// Bytecode in, SSA out. Calls are inlined and inner loops peeled on the way.

#pragma once

#include <memory>

#include "runtime/base/arena.h"
#include "runtime/jit/ir.h"

namespace fw::jit {

// A whole function, or one loop of it.
//
// A function takes and gives values as compiled functions do. A loop takes the interpreter's frame,
// and gives what HotSpot::code does.
struct Unit {
  Function& function;
  const HotSpot* loop;  // Null for the whole function.
  const Slot* frame;    // The loop's, as it is now.
};

struct BuildContext {
  const TargetInfo& target;
  Arena& lasting;  // For what the machine code points to.
  EffectAnalysis& effects;
  int32_t unused_countdown;  // That of a function that has never run.
};

// Null if the unit is too large to be worth it.
std::unique_ptr<Graph> Build(const Unit& unit, const BuildContext& context);

}  // namespace fw::jit
