// Tasks switch only where they wait, so code that keeps running polls a flag instead. A timer of
// processor time sets it while one task has the thread to itself.
//
// Invariant: a poll may end the running task's work with an error, but never switches tasks.

#pragma once

#include <csignal>
#include <cstdint>

namespace fw::sched {

// Set by signal handlers, and cleared by the poll that finds it.
extern volatile std::sig_atomic_t is_poll_due;

// From now on, a task that computes for 10 ms or more without waiting polls every few milliseconds.
// Returns false if the system has no timer to spare.
bool WatchForBusyTasks();

// The processor time that the running task has used since it last waited, if that is watched.
int64_t BusyTime();
void ResetBusyTime();

}  // namespace fw::sched
