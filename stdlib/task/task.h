// `task::Task`, and the parts of the module that are defined in other files.

#pragma once

#include "runtime/object/native.h"
#include "runtime/sched/scheduler.h"

namespace fw::stdlib {

class TaskFailure;
using Failure = Handle<TaskFailure, "task::_Failure">;

// The cell never moves, and whoever waits on it keeps it alive.
struct Task : Instance<"task::Task", "task::start"> {
  [[nodiscard]] bool is_blank() const { return !is_set_up; }
  void Cancel();
  // False if the deadline passed, or the caller was cancelled, first.
  Result<bool> Await(int64_t deadline);

  sched::Task* running;
  sched::WaitList joiners;
  Traced<Failure*> failure;
  bool is_set_up;
  bool is_done;
  bool is_cancelled;  // Once done: whether that is how it ended.
};

// The waits of `timeout` and of a Group.
void DefineSupervision(Module& module);
// `task::Channel` and `task::select`.
void DefineChannels(Module& module);

}  // namespace fw::stdlib
