// What a function value points to.

#pragma once

#include "gc/layout.h"
#include "runtime/object/type.h"

namespace fw {

// Followed by the slots that it captures. One that captures nothing is not on the heap.
struct Closure : gc::Cell {
  Function* function;
};

// A closure's header, as a Type is an instance's.
struct ClosureShape {
  gc::Layout layout;
  const Type* type;
  Function* function;
};

}  // namespace fw
