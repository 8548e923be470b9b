// Runs functions in worker processes, each with its own collector, scheduler and loop. So the
// runtime stays single-threaded, and no data race can be written.

#pragma once

#include <span>

#include "runtime/object/closure.h"
#include "runtime/object/fault.h"
#include "runtime/object/list.h"

namespace fw::vm {
class Machine;
}  // namespace fw::vm

namespace fw::parallel {

// Call it with the top-level code that is about to run, each time that the program has grown.
void Prepare(vm::Machine& machine, std::span<Function* const> top_levels);

struct Call {
  Closure* body;  // It takes some of the items, and a list to push one result to for each.
  AnyList* items;
  int32_t most_workers;  // For this and all other calls together.
  bool runs_once;        // There is one item, and the body may return the copies that it changes.
};

// Fills the empty `results` in the order of the items. Other tasks run meanwhile. A worker that is
// asked does the work itself.
Result<> Run(const Call& call, AnyList* results);

}  // namespace fw::parallel
