// Lets a tool watch tasks and waits.
//
// Invariant: an observer only takes notes. It may be called in the middle of a switch.

#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/sched/scheduler.h"

namespace fw::sched {

// Why a task's time slice ended.
enum class Pause : uint8_t { kYield, kSleep, kTask, kIo, kEnd };

// Work that a pool thread did. Times are on the system's clock.
struct JobTimes {
  int thread = 0;
  int64_t start = 0;
  int64_t end = 0;
};

class Observer {
 public:
  virtual void OnSpawn(const Task* task) = 0;
  // The running task starts on a script's function, which is at `place`.
  virtual void OnEnter(std::string_view name, std::string_view place) = 0;
  virtual void OnResume(const Task* /*task*/) {}
  virtual void OnPause(const Task* task, Pause why, int64_t deadline) = 0;
  virtual void OnWake(const Task* task, bool by_deadline) = 0;

  // The scheduler waits, in the waiter's terms, and then wakes the tasks that are due.
  virtual void OnWait(int64_t /*max_nanoseconds*/) {}
  virtual void OnWaitEnd() {}
  // Just before its task is woken.
  virtual void OnJob(const JobTimes& /*job*/) {}

 protected:
  ~Observer() = default;
};

// Null unless a tool sets it, which it does before Run.
extern constinit Observer* observer;

}  // namespace fw::sched
