// Invariant: a task's error is never hidden. It is printed unless a join takes it within a second,
// and the run fails unless one takes it at all.

#include "stdlib/task/task.h"

#include "runtime/io/descriptor.h"
#include "runtime/io/lifetime.h"
#include "runtime/object/heap.h"
#include "runtime/object/native.h"
#include "runtime/sched/scheduler.h"
#include "runtime/sched/task_end.h"
#include "stdlib/Err/result.h"

namespace fw::stdlib {

class TaskFailure final : io::PendingOutput {
 public:
  explicit TaskFailure(FaultPtr fault) : fault_(std::move(fault)) {}
  ~TaskFailure() {
    if (!FlushAtExit()) Context::Current().exit_status = 1;
  }

  const Fault& Take() {
    is_taken_ = is_told_ = true;
    takers_.WakeAll();
    return *fault_;
  }

  // Returns whether it was taken in time. The program need not last that long.
  bool AwaitTaking() {
    constexpr int64_t kGraceMs = 1000;
    sched::SetBackground(true);
    const int64_t deadline = sched::DeadlineAfter(sched::FromMilliseconds(kGraceMs));
    while (!is_taken_ && sched::Park(takers_, deadline) == sched::Wake::kReady) continue;
    return is_taken_;
  }

  void Report() {
    if (!std::exchange(is_told_, true)) Context::Current().Report(*fault_);
  }

 private:
  bool FlushAtExit() override {
    Report();
    return std::exchange(is_taken_, true);
  }

  FaultPtr fault_;
  sched::WaitList takers_;
  bool is_taken_ = false;
  bool is_told_ = false;
};

void Task::Cancel() {
  if (is_done) return;
  is_cancelled = true;
  if (running != nullptr) sched::Cancel(running);
}

Result<bool> Task::Await(int64_t deadline) {
  if (running == sched::Current()) return Fail("A task cannot wait for itself.");
  if (is_done) return true;
  while (!is_done && sched::Park(joiners, deadline) == sched::Wake::kReady) continue;
  heap::CollectIfRequested();
  return is_done;
}

namespace {

Task* NewTask(Context& cx) {
  sched::ReleaseTasks();
  auto* task = NewInstance<Task>(cx);
  task->is_set_up = true;
  return task;
}

// Runs `body` on the calling task, and returns whether it finished normally.
Result<bool> Run(Context& cx, Task& task, Callback<void()> body) {
  task.running = sched::Current();
  FaultPtr fault = task.is_cancelled ? Cancelled() : body(cx).TakeFault();
  sched::RunTaskEndHooks();  // So that a joiner finds its transaction rolled back.
  task.running = nullptr;
  task.is_done = true;
  task.is_cancelled = fault != nullptr && fault->cause == Fault::Cause::kCancelled;
  task.joiners.WakeAll();
  if (fault == nullptr) return true;
  if (fault->cause == Fault::Cause::kOutputClosed) return fault;
  if (!task.is_cancelled)
    task.failure = NewHandle<Failure>(cx, std::make_unique<TaskFailure>(std::move(fault)));
  // Only a collection can tell which descriptors this task alone held.
  if (io::reclaim_descriptors != nullptr) {
    sched::ScrubStack();
    heap::RequestCollection();
  }
  return false;
}

Result<bool> Await(Context& /*cx*/, Task& task) { return task.Await(sched::kNever); }

Result<> EndCancelled() { return Cancelled(); }

// The message, and the place with the call stack.
std::tuple<std::string, std::string> TakeFailure(Context& cx, Failure& failure) {
  const Fault& fault = failure->Take();
  std::string stack = cx.StackOf(fault);
  if (!stack.empty()) stack.pop_back();
  return {fault.message, stack};
}

bool AwaitJoin(Context& /*cx*/, Failure& failure) { return failure->AwaitTaking(); }

void ReportFailure(Failure& failure) { failure->Report(); }

}  // namespace

void DefineTask(Module& module) {
  module.Def<NewTask>("_newTask");
  module.Def<EndCancelled>("_endCancelled");
  module.Class<Task>({{"_running", &Task::running},
                      {"_joiners", &Task::joiners},
                      {"_failure", &Task::failure},
                      {"_isSetUp", &Task::is_set_up},
                      {"_isDone", &Task::is_done},
                      {"_isCancelled", &Task::is_cancelled}});
  module.Method<Run>("_run", {"body"});
  module.Method<Await>("_await");
  module.Method<&Task::Cancel>("cancel");
  module.Class<Failure>();
  module.Method<TakeFailure>("take");
  module.Method<AwaitJoin>("awaitJoin");
  module.Method<ReportFailure>("report");
  DefineSupervision(module);
  DefineChannels(module);
}

}  // namespace fw::stdlib
