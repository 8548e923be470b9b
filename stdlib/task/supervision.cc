// A task that is in `timeout` or in `Group.wait` supervises the tasks that it waits for: cancelling
// it cancels them. It cannot act on its deadline while one of them keeps running, so that one finds
// out for itself, when it polls.

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <vector>

#include "runtime/sched/interrupts.h"
#include "stdlib/task/task.h"

namespace fw::stdlib {
namespace {

using Members = Map<int64_t, Task*>;

// The waiting task's frame keeps these objects alive.
struct Supervision {
  Task* child = nullptr;
  Members* group = nullptr;
  int64_t deadline = sched::kNever;
  int64_t duration = sched::kNever;
  bool has_expired = false;
  bool is_cut_short = false;  // By the deadline of a task that waits for this one.
};

auto& SupervisionsByWaiter() {
  [[clang::no_destroy]] static boost::unordered_flat_map<sched::Task*, Supervision> by_waiter;
  return by_waiter;
}

// The running task supervises for as long as this lives.
class Supervising {
 public:
  explicit Supervising(const Supervision& supervision) {
    SupervisionsByWaiter()[sched::Current()] = supervision;
  }
  Supervising(const Supervising&) = delete;
  Supervising& operator=(const Supervising&) = delete;
  ~Supervising() { SupervisionsByWaiter().erase(sched::Current()); }
};

void AddSupervised(const Supervision& supervision, std::vector<Task*>& tasks) {
  if (supervision.group == nullptr) return tasks.push_back(supervision.child);
  AnyMap::Cursor cursor;
  while (AnyMap::Entry* entry = supervision.group->Next(cursor))
    tasks.push_back(Read<Task*>(entry->value()));
}

// The virtual clock of tests stands still while a task runs, so processor time counts too.
bool HasExpired(const Supervision& supervision, int64_t now) {
  constexpr int64_t kSlackMs = 200;
  return now >= supervision.deadline ||
         sched::BusyTime() - sched::FromMilliseconds(kSlackMs) >= supervision.duration;
}

// Cancels all that is past a deadline, and returns whether the running task is among it.
bool CancelOverdue() {
  const int64_t now = sched::Now();
  std::vector<Task*> pending;
  for (auto& [waiter, supervision] : SupervisionsByWaiter()) {
    supervision.has_expired |= HasExpired(supervision, now);
    if (supervision.has_expired) AddSupervised(supervision, pending);
  }
  boost::unordered_flat_set<sched::Task*> overdue;
  while (!pending.empty()) {
    Task* task = pending.back();
    pending.pop_back();
    task->Cancel();
    if (!overdue.insert(task->running).second) continue;
    if (const auto inner = SupervisionsByWaiter().find(task->running);
        inner != SupervisionsByWaiter().end()) {
      inner->second.is_cut_short = true;
      AddSupervised(inner->second, pending);
    }
  }
  return overdue.contains(sched::Current());
}

// Deferred code is stopped too, but only if it seems endless.
Result<> StopIfOverdue() {
  constexpr int64_t kCleanUpMs = 1000;
  const int64_t allowed = sched::IsShielded() ? sched::FromMilliseconds(kCleanUpMs) : 0;
  if (sched::BusyTime() <= allowed || !CancelOverdue()) return {};
  sched::ResetBusyTime();
  return Cancelled();
}

// Cancels `child` when the time is up, and waits for its end either way. Returns whether it was up.
Result<bool> AwaitWithin(Context& cx, Task& child, int64_t milliseconds) {
  if (!sched::WatchForBusyTasks()) return Fail("There is no timer to spare for a timeout.");
  cx.AddInterruptHandler(StopIfOverdue);
  const int64_t duration = sched::FromMilliseconds(milliseconds);
  const int64_t deadline = sched::DeadlineAfter(duration);
  const Supervising supervising({.child = &child, .deadline = deadline, .duration = duration});
  const bool is_late = !*child.Await(deadline);
  if (is_late) {
    child.Cancel();
    static_cast<void>(child.Await(sched::kNever));
  }
  if (child.is_cancelled && sched::IsCancelled()) return Cancelled();
  return is_late || SupervisionsByWaiter().at(sched::Current()).has_expired;
}

// False if the caller must end as cancelled. A deadline may stop the members before it wakes.
Result<bool> AwaitMember(Context& /*cx*/, Task& member, Members* group) {
  const Supervising supervising({.group = group});
  Result<bool> is_done = member.Await(sched::kNever);
  if (SupervisionsByWaiter().at(sched::Current()).is_cut_short) return false;
  return is_done;
}

}  // namespace

void DefineSupervision(Module& module) {
  module.Def<AwaitWithin>("_awaitWithin", {"child", "ms"}).interrupts = true;
  module.Def<AwaitMember>("_awaitMember", {"member", "group"});
}

}  // namespace fw::stdlib
