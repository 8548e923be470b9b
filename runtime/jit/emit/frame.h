// The native frame of a compiled function.
//
// Invariant: from the stack pointer up it holds slots for the interpreter's code and natives,
// cells, then spill slots. The return address lies above, and makes the whole a multiple of 16.

#pragma once

#include <unordered_map>

#include "runtime/jit/allocator.h"
#include "runtime/object/slot.h"

namespace fw::jit::emit {

inline constexpr int32_t kWord = sizeof(Slot);

struct Frame {
  static constexpr int32_t kMaxBytes = 16 << 10;  // Well within the room below the stack's limit.

  Frame(const Graph& graph, const Allocation& allocation);

  std::unordered_map<const Inst*, int32_t> cells;  // Also where a short string is spelled out.
  int32_t values = 0;
  int32_t size = 0;  // Without the return address.
  bool calls_scripts = false;
};

}  // namespace fw::jit::emit
