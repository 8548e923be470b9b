// Reading the stacks of tasks that are not running: for the collector, and for deadlock reports.
//
// Invariant: the running task is never visited. Its caller scans it, from the stack pointer to
// `stack.slots_top`, with the registers.

#pragma once

#include <cstddef>
#include <span>

#include "runtime/sched/scheduler.h"

namespace fw::sched {

struct TaskWords {
  std::span<const Word> all;    // Saved registers, native frames, then the slots.
  std::span<const Word> slots;  // From `origin` to `slots_top`, or the words given to Spawn.
  const Word* origin;           // Where the slots are when the task runs; null if it never has.
};

// A visitor must not spawn, wake or wait, nor keep the words after it returns.
class TaskVisitor {
 public:
  virtual void Visit(const TaskWords& task) = 0;

 protected:
  ~TaskVisitor() = default;
};

// Of a task that is not running. The words are good until the next call or switch.
TaskWords WordsOf(const Task& task);

// Starts a scan that visits each task existing now exactly once: when ContinueScan reaches it, or
// just before it resumes, whichever is first. `visitor` must last until the scan ends.
void BeginScan(TaskVisitor& visitor);
// The same, for only the tasks that ran or were spawned since the last such scan began.
void BeginScanOfChanged(TaskVisitor& visitor);
// Visits about `word_budget` words. Returns whether the scan has ended.
bool ContinueScan(size_t word_budget);
void AbandonScan();

// How many time slices tasks have run. While it stays the same, no stack changes.
uint64_t SliceCount();

}  // namespace fw::sched
