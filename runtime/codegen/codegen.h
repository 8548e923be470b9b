// Typed tree in, bytecode out. Only what can be reached is generated.

#pragma once

#include <vector>

#include "runtime/bytecode/program.h"
#include "runtime/sema/tree.h"

namespace fw::codegen {

struct Options {
  // How many calls of a function, or turns of a loop, make it hot. With 0, nothing is counted.
  int32_t hot_threshold = 0;
  // More code may follow, so nothing is assumed from the whole program, and code can be
  // interrupted.
  bool is_interactive = false;
  // Polls wherever the running function changes, and in loops, so that a sampler can tell whose
  // time has passed.
  bool is_profiled = false;
};

// Adds to `program`, and gives each file's top-level code in the order that it runs. String
// constants are allocated on the heap, so `program` must already be a root.
std::vector<Function*> Generate(const typed::Program& typed, Program& program,
                                const Options& options);

}  // namespace fw::codegen
