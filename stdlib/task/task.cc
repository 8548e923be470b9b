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

struct TaskState {
  sched::Task* running = nullptr;
  bool is_done = false;
  bool is_cancelled = false;  // Once done: whether that is how it ended.
  std::optional<Failure> failure;
  sched::WaitList joiners;
};
using TaskHandle = Handle<TaskState>*;

TaskHandle NewTask() {
  sched::ReleaseTasks();
  gc::AddPressure(sizeof(TaskState));
  return Handle<TaskState>::Adopt(std::make_unique<TaskState>());
}

// Runs `body` on the calling task, and gives whether it came to its own end.
Result<bool> Run(Context& cx, TaskHandle handle, Callback<void()> body) {
  TaskState& task = *handle->object;
  task.running = sched::Current();
  FaultPtr fault = task.is_cancelled ? Cancelled() : body(cx).TakeFault();
  task.running = nullptr;
  task.is_done = true;
  task.is_cancelled = fault != nullptr && fault->cause == Fault::Cause::kCancelled;
  task.joiners.WakeAll();
  if (fault == nullptr) return true;
  if (fault->cause == Fault::Cause::kOutputClosed) return fault;
  if (!task.is_cancelled) task.failure.emplace(std::move(fault));
  return false;
}

// False if the time ran out, or the caller was cancelled, first. A negative time is for ever.
Result<bool> Await(Context& /*cx*/, TaskHandle handle, int64_t milliseconds) {
  TaskState& task = *handle->object;
  if (task.running == sched::Current()) return Fail("A task cannot wait for itself.");
  const int64_t deadline = milliseconds < 0
                               ? sched::kNever
                               : sched::DeadlineAfter(sched::FromMilliseconds(milliseconds));
  while (!task.is_done && sched::Park(task.joiners, deadline) == sched::Wake::kReady) continue;
  return task.is_done;
}

Result<> EndCancelled() { return Cancelled(); }

ErrResult* Outcome(Context& cx, TaskHandle handle) {
  TaskState& task = *handle->object;
  if (task.is_cancelled) return ErrResult::Failed(cx, "Cancelled");
  return task.failure ? ErrResult::Failed(cx, task.failure->Take()) : ErrResult::Ok(cx);
}

void Cancel(TaskHandle handle) {
  TaskState& task = *handle->object;
  if (task.is_done) return;
  task.is_cancelled = true;
  if (task.running != nullptr) sched::Cancel(task.running);
}

bool IsDone(TaskHandle handle) { return handle->object->is_done; }
bool WasCancelled(TaskHandle handle) { return handle->object->is_cancelled; }

}  // namespace

void DefineTask(Module& module) {
  module.Def<NewTask>("_newTask");
  module.Def<Run>("_run", {"state", "body"});
  module.Def<Await>("_await", {"state", "ms"});
  module.Def<EndCancelled>("_endCancelled");
  module.Def<Outcome>("_outcome", {"state"});
  module.Def<Cancel>("_cancel", {"state"});
  module.Def<IsDone>("_isDone", {"state"});
  module.Def<WasCancelled>("_wasCancelled", {"state"});
  DefineChannels(module);
}

}  // namespace fw::stdlib
