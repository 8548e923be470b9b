// Cooperative tasks on one thread; a parked task's part of a shared stack is saved on the heap.
//
// Invariant: nothing points into a parked task's stack. Whatever libuv or another task will touch
// during a wait is allocated off it.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

extern "C" {
// Above 0 waits at most that long, 0 polls, -1 blocks until an event.
using FWWaitFn = void (*)(long long max_wait_ns);
void fw_sched_set_waiter(FWWaitFn waiter);
// Parks the running task until any event; the caller re-checks what it waits for.
void fw_sched_park_io();
// Releases every task that is parked on I/O.
void fw_sched_wake_io();
}

namespace fw::sched {

using Word = uint64_t;

// The running task's stack. Native frames grow down from `origin` and the owner's slots grow up
// from it, so the used part is one range.
struct Stack {
  Word* origin = nullptr;
  Word* slots_top = nullptr;  // The owner keeps it right whenever the task may park or be scanned.
  Word* slots_limit = nullptr;
  const void* native_limit = nullptr;  // Leaves room below it for any native call.
};
extern constinit Stack stack;

class Task;

// Runs with the words given to Spawn at `stack.origin`, and `stack.slots_top` just past them.
using Entry = void (*)();

// Queues a task; the pointer is valid until it ends. Throws std::bad_alloc if it cannot be made.
Task* Spawn(Entry entry, std::span<const Word> words);

// For a tool's own task, which must run even while the program's are held back.
void SpawnUnheld(Entry entry);

// kOutOfMemory: there was no room for a stack, or to save a parked task's part of one.
enum class Outcome : uint8_t { kFinished, kStopped, kDeadlock, kOutOfMemory };

// Runs `entry` as the main task, then every other task until none is left. Spawned tasks are held
// back until the main task ends or calls ReleaseTasks. Unfinished tasks can be inspected (roots.h)
// until the next Run drops them.
Outcome Run(Entry entry, std::span<const Word> words);
void ReleaseTasks();

// Makes Run return kStopped as soon as the running task ends; no other task resumes.
void Stop();

// Null while the scheduler itself runs: in a waiter, an idle hook, or outside Run.
Task* Current();

// How many have not ended.
size_t TaskCount();

// False when blocking the thread would delay no other task.
bool OthersCouldRun();

// A background task does not keep Run from finishing.
void SetBackground(bool background);

// ---- Waiting ----

// A wait may return kReady before its event, so the caller re-checks.
enum class Wake : uint8_t { kReady, kCancelled, kTimedOut };

Wake Yield();
// Returns kReady when the time is up. Does not yield for a time of zero or less.
Wake Sleep(int64_t nanoseconds);

// Ends the task's wait with kReady, if it is parked.
void Unpark(Task* task);

// Makes the task's current wait, and every later one, return kCancelled.
void Cancel(Task* task);
bool IsCancelled();
void ClearCancellation();

// A shielded task behaves as if it had not been cancelled, until the shield is taken away. Returns
// whether it was shielded before.
bool SetShielded(Task* task, bool shielded);
bool IsShielded();

struct WaitLink;

// Tasks waiting for one thing, in order of arrival. It must not live on a task's stack.
class WaitList {
 public:
  // A task that only other tasks can wake may be deadlocked; one that waits for I/O never is.
  enum class WokenBy : bool { kTask, kIo };

  constexpr explicit WaitList(WokenBy woken_by = WokenBy::kTask) : woken_by_(woken_by) {}
  WaitList(const WaitList&) = delete;
  WaitList& operator=(const WaitList&) = delete;
  ~WaitList() { WakeAll(); }

  bool empty() const { return first_ == nullptr; }
  void WakeOne() {
    if (!empty()) WakeFirst();
  }
  void WakeAll() {
    while (!empty()) WakeFirst();
  }

 private:
  friend struct WaitLink;
  void WakeFirst();

  WaitLink* first_ = nullptr;
  WokenBy woken_by_;
};

inline constexpr int64_t kNever = INT64_MAX;

// Waits on one list, or on the first of several, until a deadline on the scheduler's clock.
Wake Park(WaitList& list, int64_t deadline = kNever);
Wake Park(std::span<WaitList* const> lists, int64_t deadline = kNever);

// ---- Time ----

struct Clock {
  int64_t (*now)();                    // Monotonic nanoseconds.
  void (*sleep)(int64_t nanoseconds);  // Used only while no waiter is set. May return early.
  // Set by a clock that is not the waiter's. It then calls the waiter for each wait with a bound
  // while some task waits for I/O, and `sleep` serves for the others.
  void (*wait_for_io)(FWWaitFn waiter, int64_t nanoseconds) = nullptr;
};
extern const Clock kSystemClock;
void SetClock(Clock clock);

int64_t Now();
// These saturate at kNever.
int64_t DeadlineAfter(int64_t nanoseconds);
constexpr int64_t FromMilliseconds(int64_t milliseconds) {
  if (milliseconds <= 0) return 0;
  return milliseconds < kNever / 1'000'000 ? milliseconds * 1'000'000 : kNever;
}

// ---- Hooks and limits ----

// Called on the thread's own stack before it blocks. Returns whether it has more to do, in which
// case the thread polls instead. Adding a hook twice adds it once.
using IdleHook = bool (*)();
void AddIdleHook(IdleHook hook);
void RemoveIdleHook(IdleHook hook);
// For a hook with work to do later: the thread blocks no longer than this before calling it again.
void RecallIdleHooksAfter(int64_t nanoseconds);

// On the first deadlock, `hook` is called and every foreground task is cancelled, so that each can
// say where it was. Only a second one ends Run. A hook that wakes a task spares the others.
void SetDeadlockHook(void (*hook)());

// Bounds the memory that holds tasks and their saved stacks.
void SetMemoryLimit(size_t bytes);
// For a bound that takes time to find: `measure` is called once, when tasks first need much memory.
void SetMemoryLimitLazily(size_t (*measure)());

// For asserting the invariant where a pointer is handed to something that outlives a switch.
bool IsOnTaskStack(const void* address);

}  // namespace fw::sched
