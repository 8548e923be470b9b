// The one libuv loop, and the waiter that it lends to the scheduler.
//
// Invariant: only the scheduler runs the loop. Callbacks store plain data and wake tasks; they
// never run script code, throw or collect.

#pragma once

extern "C" {
struct uv_loop_s;

// Makes the loop on first use and installs the waiter. Null if there are too few descriptors.
uv_loop_s* fw_uv_loop();
// Whether the loop has been made.
bool fw_uv_ready();
const char* fw_uv_version();
// Ends the current wait and releases every task parked on I/O. The only call that another thread,
// or a signal handler, may make.
void fw_uv_wake();
}

namespace fw::io {

// True when the caller may simply block the thread: nothing else needs it.
bool MayBlock();

// Calls `work` soon, on the thread's own stack and while no task runs.
void RunBetweenTasks(void (*work)());

}  // namespace fw::io
