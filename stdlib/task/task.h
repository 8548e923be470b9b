// The C++ twin of `task::Task`.

#pragma once

#include "runtime/object/native.h"
#include "runtime/sched/scheduler.h"

namespace fw::stdlib {

class TaskFailure;

// The cell never moves, and whoever waits on it keeps it alive.
struct Task : gc::Cell {
  static constexpr std::string_view kClassName = "task::Task";

  void Cancel();
  // False if the deadline passed, or the caller was cancelled, first.
  Result<bool> Await(int64_t deadline);

  sched::Task* running;
  sched::WaitList joiners;
  Traced<Handle<TaskFailure>*> failure;
  bool is_done;
  bool is_cancelled;  // Once done: whether that is how it ended.
};

// The waits of `timeout` and of a Group.
void DefineSupervision(Module& module);

}  // namespace fw::stdlib
