// Invariant: a task's error is never lost. Either a join takes it, or it is printed, when nothing
// can join the task any more, and the run fails.

#include <optional>

#include "runtime/io/lifetime.h"
#include "runtime/object/native.h"
#include "runtime/sched/scheduler.h"
#include "stdlib/Err/result.h"
#include "stdlib/task/channel.h"

namespace fw::stdlib {
namespace {

class Failure final : io::PendingOutput {
 public:
  explicit Failure(FaultPtr fault) : fault_(std::move(fault)) {}
  ~Failure() {
    if (!FlushAtExit()) Context::Current().exit_status = 1;
  }

  std::string_view Take() {
    is_handled_ = true;
    return fault_->message;
  }

 private:
  bool FlushAtExit() override {
    if (std::exchange(is_handled_, true)) return true;
    Context::Current().Report(*fault_);
    return false;
  }

  FaultPtr fault_;
  bool is_handled_ = false;
};

// The cell never moves, and whoever waits on it keeps it alive.
struct Task : gc::Cell {
  static constexpr std::string_view kClassName = "task::Task";

  sched::Task* running;
  sched::WaitList joiners;
  Traced<Handle<Failure>*> failure;
  bool is_done;
  bool is_cancelled;  // Once done: whether that is how it ended.
};

// Runs `body` on the calling task, and gives whether it came to its own end.
Result<bool> Run(Context& cx, Task& task, Callback<void()> body) {
  task.running = sched::Current();
  FaultPtr fault = task.is_cancelled ? Cancelled() : body(cx).TakeFault();
  task.running = nullptr;
  task.is_done = true;
  task.is_cancelled = fault != nullptr && fault->cause == Fault::Cause::kCancelled;
  task.joiners.WakeAll();
  if (fault == nullptr) return true;
  if (fault->cause == Fault::Cause::kOutputClosed) return fault;
  if (!task.is_cancelled)
    task.failure = Handle<Failure>::Adopt(std::make_unique<Failure>(std::move(fault)));
  return false;
}

// False if the time ran out, or the caller was cancelled, first. A negative time is for ever.
Result<bool> Await(Context& /*cx*/, Task& task, int64_t milliseconds) {
  if (task.running == sched::Current()) return Fail("A task cannot wait for itself.");
  const int64_t deadline = milliseconds < 0
                               ? sched::kNever
                               : sched::DeadlineAfter(sched::FromMilliseconds(milliseconds));
  while (!task.is_done && sched::Park(task.joiners, deadline) == sched::Wake::kReady) continue;
  return task.is_done;
}

Result<> EndCancelled() { return Cancelled(); }

std::string_view TakeFailure(Handle<Failure>* failure) { return failure->object->Take(); }

void Cancel(Task* task) {
  if (task->is_done) return;
  task->is_cancelled = true;
  if (task->running != nullptr) sched::Cancel(task->running);
}

}  // namespace

void DefineTask(Module& module) {
  module.Def<sched::ReleaseTasks>("_releaseTasks");
  module.Def<Run>("_run", {"task", "body"});
  module.Def<Await>("_await", {"task", "ms"});
  module.Def<EndCancelled>("_endCancelled");
  module.Def<TakeFailure>("_takeFailure", {"failure"});
  module.Def<Cancel>("_cancel", {"task"});
  DefineChannels(module);
}

}  // namespace fw::stdlib
