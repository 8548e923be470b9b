// Tasks take turns on one thread; a parked task's part of a shared stack is saved on the heap.
//
// Invariant: nothing points into a parked task's stack. Whatever libuv or another task will touch
// during a wait is allocated off it.

#pragma once

#include <cstdint>
#include <span>

extern "C" {
// Above 0 waits at most that long, 0 polls, -1 blocks until an event.
using FWWaitFn = void (*)(long long max_wait_ns);
void fw_sched_set_waiter(FWWaitFn waiter);
void fw_sched_park_io();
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

// Queues a task. Throws std::bad_alloc if it cannot be made.
Task* Spawn(Entry entry, std::span<const Word> words);

enum class Outcome : uint8_t { kFinished, kStopped, kDeadlock };

// Runs `entry` as the main task, then every other task until none is left. Spawned tasks are held
// back until the main task ends or calls ReleaseTasks.
Outcome Run(Entry entry, std::span<const Word> words);
void ReleaseTasks();

// Makes Run return kStopped as soon as the running task ends; no other task resumes.
void Stop();

enum class Wake : uint8_t { kReady, kCancelled };

Wake Yield();
Wake Sleep(int64_t nanoseconds);

}  // namespace fw::sched
