#include "runtime/sched/scheduler.h"

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <ctime>
#include <new>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/sched/context.h"
#include "runtime/sched/deadlines.h"
#include "runtime/sched/exploration.h"
#include "runtime/sched/observer.h"
#include "runtime/sched/slabs.h"
#include "runtime/sched/stacks.h"
#include "runtime/sched/task.h"
#include "runtime/sched/task_end.h"

namespace fw::sched {
namespace {

constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;
// A poll costs as much as thirty switches, so short rounds share one.
constexpr int64_t kPollInterval = 100'000;

int64_t SystemNow() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * kNanosecondsPerSecond + time.tv_nsec;
}

void SystemSleep(int64_t nanoseconds) {
  const timespec time{nanoseconds / kNanosecondsPerSecond, nanoseconds % kNanosecondsPerSecond};
  nanosleep(&time, nullptr);
}

struct Scheduler {
  Task* current = nullptr;
  TaskQueue ready;
  size_t slices_left = 0;  // In this round of the ready queue. Timers and I/O come between rounds.
  Deadlines deadlines;
  FWWaitFn waiter = nullptr;
  Clock clock = {SystemNow, SystemSleep};
  int64_t next_poll = 0;

  bool holding = false;
  bool wake_all = false;
  TaskQueue held;
  Task* main = nullptr;
  size_t background_tasks = 0;
  size_t io_waits = 0;
  std::optional<Outcome> outcome;

  void* loop_context = nullptr;  // The thread's own stack, where the waiter runs.
  void* ended_context = nullptr;
  std::vector<IdleHook> idle_hooks;
  int64_t idle_recall = kNever;
  void (*deadlock_hook)() = nullptr;
  WaitList any_io{WaitList::WokenBy::kIo};
};

[[clang::no_destroy]] constinit Scheduler state;

void Finish(Outcome outcome) {
  if (!state.outcome) state.outcome = outcome;
  state.slices_left = 0;
}

}  // namespace

// Joins one task to one list. A list's links form a ring; a task's are chained by `sibling`.
struct WaitLink {
  static constexpr size_t kWords = 6;

  static bool Add(Task* task, WaitList& list) {
    assert(!IsOnTaskStack(&list));
    void* memory = AllocateWords(kWords);
    if (memory == nullptr) return false;
    auto* link = new (memory) WaitLink{.sibling = task->links, .task = task, .list = &list};
    task->links = link;
    if (list.empty()) list.first_ = link->previous = link;
    link->next = list.first_;
    link->previous = std::exchange(list.first_->previous, link);
    link->previous->next = link;
    state.io_waits += link->waits_for_io();
    return true;
  }

  static void RemoveAll(Task* task) {
    while (WaitLink* link = task->links) {
      task->links = link->sibling;
      link->previous->next = link->next;
      link->next->previous = link->previous;
      if (link->list->first_ == link)
        link->list->first_ = link->next == link ? nullptr : link->next;
      state.io_waits -= link->waits_for_io();
      FreeWords(reinterpret_cast<Word*>(link), kWords);
    }
  }

  bool waits_for_io() const { return list->woken_by_ == WaitList::WokenBy::kIo; }

  WaitLink* previous = nullptr;
  WaitLink* next = nullptr;
  WaitLink* sibling;
  Task* task;
  WaitList* list;
};
static_assert(sizeof(WaitLink) <= WaitLink::kWords * sizeof(Word));

namespace {

void StopWaiting(Task* task) {
  WaitLink::RemoveAll(task);
  if (task->timer != Task::Timer::kNone) state.deadlines.Remove(task);
}

[[gnu::cold]] void NotePause(const Task* task) {
  const bool is_timed = task->timer != Task::Timer::kNone;
  Pause why = task->wake == Wake::kReady ? Pause::kSleep : Pause::kTask;
  if (task->state != Task::State::kParked) why = Pause::kYield;
  for (const WaitLink* link = task->links; link != nullptr; link = link->sibling) {
    if (link->waits_for_io()) why = Pause::kIo;
  }
  observer->OnPause(task, why, is_timed ? task->deadline : kNever);
}

void MakeReady(Task* task, Wake wake, bool by_deadline = false) {
  if (observer != nullptr) [[unlikely]]
    observer->OnWake(task, by_deadline);
  StopWaiting(task);
  task->state = Task::State::kRunnable;
  task->wake = wake;
  state.ready.Push(task);
}

// A task's `wake` already says what its deadline means: the end of a sleep, or a timeout.
void PromoteSleepers(int64_t now) {
  while (!state.deadlines.empty()) {
    Task* task = state.deadlines.Earliest();
    if (task->deadline > now) break;
    MakeReady(task, task->wake, /*by_deadline=*/true);
  }
}

void Retire(Task* task) {
  state.background_tasks -= task->background;
  stacks.Release(*task);
  tasks.Remove(task);
}

// ---- Switching ----

// Starts the next round without leaving the task's stack, unless the waiter is due.
[[gnu::noinline]] bool TryStartRound() {
  if (state.outcome || state.ready.empty()) return false;
  if (state.waiter != nullptr || !state.deadlines.empty()) {
    const int64_t now = Now();
    if (state.waiter != nullptr && now >= state.next_poll) return false;
    PromoteSleepers(now);
  }
  state.slices_left = state.ready.size();
  return true;
}

bool HasNextSlice() { return state.slices_left > 0 || TryStartRound(); }

// Makes the first ready task the current one, with its words on its stack.
[[gnu::always_inline]] inline bool BeginSlice() {
  Task* task = state.ready.front();
  state.current = nullptr;
  tasks.WillRun(task);
  if (!stacks.Install(*task)) [[unlikely]] {
    Finish(Outcome::kOutOfMemory);
    return false;
  }
  --state.slices_left;
  state.current = state.ready.Pop();
  if (observer != nullptr) [[unlikely]]
    observer->OnResume(task);
  return true;
}

[[noreturn]] void RunNewTasks();

struct Destination {
  void* context;
  SharedStack* home;  // Null for the thread's own stack.
};

// Begins the next time slice, unless that would overwrite `busy`, the stack that we are running on.
[[gnu::always_inline]] inline std::optional<Destination> TryNextTask(const SharedStack* busy) {
  if (!HasNextSlice()) return std::nullopt;
  Task* task = state.ready.front();
  if (!task->started() && !stacks.Assign(*task, busy)) [[unlikely]] {
    if (busy == nullptr) Finish(Outcome::kOutOfMemory);
    return std::nullopt;
  }
  SharedStack& home = stacks.Of(*task);
  if (&home == busy || !BeginSlice()) return std::nullopt;
  return Destination{task->started() ? task->context : MakeContext(home.native(), RunNewTasks),
                     &home};
}

// Goes straight to the next task where it can, and otherwise by way of the loop.
[[gnu::always_inline]] inline Wake SwitchAway(void** from, const SharedStack& busy) {
  if (const auto next = TryNextTask(&busy)) {
    return SwitchContext(from, next->context, state.current->wake, next->home->native());
  }
  state.current = nullptr;
  return SwitchContext(from, state.loop_context, Wake::kReady, {});
}

// Every wait ends in a tail call of this, so that no frame of the scheduler is saved with the task.
[[gnu::noinline]] Wake Suspend() {
  Task* task = state.current;
  task->slot_count = stack.slots_top - stack.origin;
  if (observer != nullptr) [[unlikely]]
    NotePause(task);
  return SwitchAway(&task->context, stacks.Of(*task));
}

// Returns whether a new task has taken over the stack of the one that ended.
[[gnu::noinline]] bool EndTask() {
  Task* ended = std::exchange(state.current, nullptr);
  if (observer != nullptr) [[unlikely]]
    observer->OnPause(ended, Pause::kEnd, kNever);
  const SharedStack& home = stacks.Of(*ended);
  if (ended == state.main) {
    state.main = nullptr;
    ReleaseTasks();
  }
  const uint8_t stack_index = ended->stack_index;
  Retire(ended);
  if (HasNextSlice() && !state.ready.front()->started()) {
    state.ready.front()->stack_index = stack_index;
    if (BeginSlice()) return true;
  }
  SwitchAway(&state.ended_context, home);
  return false;
}

void RunNewTasks() {
  do {
    state.current->state = Task::State::kRunnable;
    state.current->entry();
    if (state.current->has_end_hooks) RunTaskEndHooks();
  } while (EndTask());
  std::abort();  // Nothing resumes an ended task.
}

// ---- The loop, on the thread's own stack ----

bool HasIdleWork() {
  state.idle_recall = kNever;
  bool more = false;
  for (size_t i = 0; i < state.idle_hooks.size(); ++i) more |= state.idle_hooks[i]();
  return more || !state.ready.empty();
}

// In the waiter's terms: -1 means no limit.
int64_t TimeToNextDeadline() {
  int64_t deadline = state.idle_recall;
  if (!state.deadlines.empty()) {
    deadline = std::min(deadline, state.deadlines.Earliest()->deadline);
  } else if (deadline == kNever) {
    return -1;
  }
  return std::max<int64_t>(deadline - Now(), 0);
}

template <class Choose>
void WakeIoWaiters(Choose is_chosen) {
  for (size_t i = 0; state.io_waits > 0 && i < tasks.capacity(); ++i) {
    const WaitLink* link = tasks[i].links;
    while (link != nullptr && !link->waits_for_io()) link = link->sibling;
    if (link != nullptr && is_chosen()) MakeReady(link->task, Wake::kReady);
  }
}

// Lets events pile up, and wakes tasks that have none. Returns how long to wait then.
[[gnu::cold]] int64_t Disturb(int64_t nanoseconds) {
  constexpr size_t kLongestDelay = 100'000;
  if (Perhaps(16)) SystemSleep(static_cast<int64_t>(Roll(kLongestDelay)));
  if (Perhaps(4)) WakeIoWaiters([] { return Perhaps(2); });
  return state.ready.empty() ? nanoseconds : 0;
}

void Wait(int64_t nanoseconds) {
  const size_t were_ready = state.ready.size();
  if (is_exploring) nanoseconds = Disturb(nanoseconds);
  if (nanoseconds != 0) {
    stacks.Trim();
    TrimSlabs();
  }
  if (observer != nullptr) observer->OnWait(nanoseconds);
  const bool is_virtual = state.clock.wait_for_io != nullptr;
  if (state.waiter != nullptr && (!is_virtual || nanoseconds <= 0)) {
    state.waiter(nanoseconds);
  } else if (state.waiter != nullptr && state.io_waits > 0) {
    state.clock.wait_for_io(state.waiter, nanoseconds);
  } else if (nanoseconds != 0) {
    state.clock.sleep(nanoseconds < 0 ? kNever : nanoseconds);
  }
  const int64_t now = Now();
  const size_t woken = state.ready.size() - were_ready;
  state.next_poll = is_virtual || Perhaps(2) ? now : now + kPollInterval;
  PromoteSleepers(now);
  if (is_exploring) Scatter(state.ready, were_ready, woken);
  if (observer != nullptr) observer->OnWaitEnd();
}

void MeetDeadlock() {
  if (state.deadlock_hook == nullptr) return Finish(Outcome::kDeadlock);
  std::exchange(state.deadlock_hook, nullptr)();
  if (!state.ready.empty()) return;
  for (size_t i = 0, left = tasks.live(); left > 0; ++i) {
    if (tasks[i].state == Task::State::kFree) continue;
    --left;
    tasks[i].shielded = false;
    if (!tasks[i].background) Cancel(&tasks[i]);
  }
}

void AwaitNextRound() {
  if (!state.ready.empty()) Wait(0);
  while (state.ready.empty() && !state.outcome) {
    if (tasks.live() == state.background_tasks) return Finish(Outcome::kFinished);
    const bool io_can_wake = state.io_waits > 0 && state.waiter != nullptr;
    if (state.deadlines.empty() && !io_can_wake) MeetDeadlock();
    if (state.outcome) return;
    Wait(HasIdleWork() ? 0 : TimeToNextDeadline());
  }
  if (!state.outcome) state.slices_left = state.ready.size();
}

// Their frames are not unwound: the run that made them is over.
void DropTasks() {
  for (size_t i = 0; tasks.live() > 0; ++i) {
    if (tasks[i].state == Task::State::kFree) continue;
    StopWaiting(&tasks[i]);
    Retire(&tasks[i]);
  }
  state.current = nullptr;
  state.ready = state.held = {};
  state.outcome.reset();
  state.holding = false;
}

Wake ParkUntil(int64_t deadline, Wake at_deadline) {
  Task* task = state.current;
  task->state = Task::State::kParked;
  task->wake = at_deadline;
  if (deadline != kNever || at_deadline == Wake::kReady) state.deadlines.Add(task, deadline);
  return Suspend();
}

}  // namespace

constinit Observer* observer = nullptr;
constinit const Clock kSystemClock = {SystemNow, SystemSleep};

Task* Spawn(Entry entry, std::span<const Word> words) {
  state.deadlines.Reserve(tasks.live() + 1);
  Task* task = tasks.Add();
  if (!ReserveSaved(*task, words.size())) {
    tasks.Remove(task);
    throw std::bad_alloc();
  }
  std::ranges::copy(words, task->saved);
  task->slot_count = words.size();
  task->entry = entry;
  (state.holding ? state.held : state.ready).Push(task);
  if (observer != nullptr) [[unlikely]]
    observer->OnSpawn(task);
  return task;
}

void SpawnUnheld(Entry entry) {
  const bool was_holding = std::exchange(state.holding, false);
  Spawn(entry, {});
  state.holding = was_holding;
}

Outcome Run(Entry entry, std::span<const Word> words) {
  DropTasks();
  ExploreIfAsked();
  const char* wake_all = std::getenv("FW_WAKE_ALL");
  state.wake_all = wake_all != nullptr && std::string_view(wake_all) == "1";
  try {
    state.main = Spawn(entry, words);
  } catch (const std::bad_alloc&) {
    return Outcome::kOutOfMemory;
  }
  state.holding = true;
  state.slices_left = 1;
  while (!state.outcome) {
    if (state.slices_left == 0) {
      AwaitNextRound();
    } else if (const auto next = TryNextTask(nullptr)) {
      SwitchContext(&state.loop_context, next->context, state.current->wake, next->home->native());
    }
  }
  stack = {};
  return *state.outcome;
}

void ReleaseTasks() {
  state.holding = false;
  while (!state.held.empty()) state.ready.Push(state.held.Pop());
}

void Stop() { Finish(Outcome::kStopped); }

Task* Current() { return state.current; }

size_t TaskCount() { return tasks.live(); }

bool OthersCouldRun() { return !state.holding && tasks.live() > 1; }

void SetBackground(bool background) {
  state.background_tasks += background - state.current->background;
  state.current->background = background;
}

Wake Yield() {
  Task* task = state.current;
  if (IsCancelled()) return Wake::kCancelled;
  if (state.holding) return Wake::kReady;
  task->wake = Wake::kReady;
  state.ready.Push(task);
  return Suspend();
}

Wake Sleep(int64_t nanoseconds) {
  if (IsCancelled()) return Wake::kCancelled;
  if (nanoseconds <= 0) return Wake::kReady;
  return ParkUntil(DeadlineAfter(nanoseconds), Wake::kReady);
}

Wake Park(WaitList& list, int64_t deadline) {
  if (IsCancelled()) return Wake::kCancelled;
  if (!WaitLink::Add(state.current, list)) Finish(Outcome::kOutOfMemory);
  return ParkUntil(deadline, Wake::kTimedOut);
}

Wake Park(std::span<WaitList* const> lists, int64_t deadline) {
  if (IsCancelled()) return Wake::kCancelled;
  for (WaitList* list : lists) {
    if (!WaitLink::Add(state.current, *list)) Finish(Outcome::kOutOfMemory);
  }
  return ParkUntil(deadline, Wake::kTimedOut);
}

void WaitList::WakeFirst() {
  MakeReady(first_->task, Wake::kReady);
  if (state.wake_all && woken_by_ == WokenBy::kIo && empty()) fw_sched_wake_io();
}

void Unpark(Task* task) {
  if (task->state == Task::State::kParked) MakeReady(task, Wake::kReady);
}

// A task that is already ready keeps its wake, so that an event handed to it is not lost.
void Cancel(Task* task) {
  task->cancelled = true;
  if (task->state == Task::State::kParked && !task->shielded) MakeReady(task, Wake::kCancelled);
}

bool IsCancelled() { return state.current->cancelled && !state.current->shielded; }
void ClearCancellation() { state.current->cancelled = false; }

bool SetShielded(Task* task, bool shielded) {
  const bool before = task->shielded;
  task->shielded = shielded;
  return before;
}

bool IsShielded() { return state.current->shielded; }

void SetClock(Clock clock) {
  state.clock = clock;
  state.next_poll = 0;
}

int64_t Now() { return state.clock.now(); }

int64_t DeadlineAfter(int64_t nanoseconds) {
  int64_t deadline;
  return __builtin_add_overflow(Now(), nanoseconds, &deadline) ? kNever : deadline;
}

void AddIdleHook(IdleHook hook) {
  if (std::ranges::count(state.idle_hooks, hook) == 0) state.idle_hooks.push_back(hook);
}

void SetDeadlockHook(void (*hook)()) { state.deadlock_hook = hook; }

void RemoveIdleHook(IdleHook hook) { std::erase(state.idle_hooks, hook); }

void RecallIdleHooksAfter(int64_t nanoseconds) {
  state.idle_recall = std::min(state.idle_recall, DeadlineAfter(nanoseconds));
}

extern "C" void fw_sched_set_waiter(FWWaitFn waiter) { state.waiter = waiter; }

extern "C" void fw_sched_park_io() { Park(state.any_io); }

extern "C" void fw_sched_wake_io() {
  WakeIoWaiters([] { return true; });
}

}  // namespace fw::sched
