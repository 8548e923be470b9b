// A clock that stands still while tasks run, and jumps to the next deadline when they all sleep.
//
// Invariant: while a task waits for I/O, a jump first takes as long as it says, so that timeouts
// give the world outside its due.

#pragma once

#include <cstdint>

namespace fw::sched {

void UseVirtualTime();

// Nanoseconds since 1970. With virtual time it starts at the true date, and moves with the jumps.
int64_t WallTime();

}  // namespace fw::sched
