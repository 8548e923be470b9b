// What a program and its workers tell each other. Each message is an image, whose rest starts with
// one of these.

#pragma once

#include <atomic>

#include "runtime/bytecode/program.h"
#include "runtime/object/fault.h"
#include "runtime/parallel/image.h"

namespace fw::parallel {

// The index of the next item that no worker has taken. It is in memory that all of them share.
struct alignas(64) Counter {
  std::atomic<int64_t> next;
};

// Followed by the CopiedGlobals, then the environment, which is empty if it has never changed.
struct Job {
  Reference body;  // It takes some of the items, and a list to push their results to.
  Reference items;
  int64_t item_count;
  const Type* items_type;
  const Type* results_type;
  Counter* counter;
  int32_t workers;
  bool runs_once;
};

struct CopiedGlobal {
  Global* global;
  bool is_declared;
  Slot tag;  // Of a dyn.
  Reference value;
};

struct Batch {
  int64_t first;
  int64_t count;
};

// Followed by the Batches whose results it has, in order; or else by the fault's message and stack.
struct Reply {
  Reference results;
  bool has_failed;
  Fault::Cause cause;
  std::string_view hint;
  size_t elided;
};

}  // namespace fw::parallel
