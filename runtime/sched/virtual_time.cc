#include "runtime/sched/virtual_time.h"

#include <chrono>

#include "runtime/sched/scheduler.h"

namespace fw::sched {
namespace {

struct VirtualTime {
  int64_t now = 0;
  int64_t epoch = 0;  // The wall time when `now` was 0, or 0 if time is real.
  int64_t target = 0;
  int64_t waited = 0;  // For I/O, in real time, since `target` became the next deadline.
};
constinit VirtualTime state;

void Jump(int64_t nanoseconds) { state.now = DeadlineAfter(nanoseconds); }

void WaitForIo(FWWaitFn waiter, int64_t nanoseconds) {
  if (state.target != DeadlineAfter(nanoseconds)) state.waited = 0;
  state.target = DeadlineAfter(nanoseconds);
  const int64_t start = kSystemClock.now();
  waiter(nanoseconds - state.waited);
  state.waited += kSystemClock.now() - start;
  if (state.waited < nanoseconds) return;
  state.waited = 0;
  Jump(nanoseconds);
}

}  // namespace

void UseVirtualTime() {
  state = {};
  state.epoch = WallTime();
  SetClock({.now = [] { return state.now; }, .sleep = Jump, .wait_for_io = WaitForIo});
}

int64_t WallTime() {
  if (state.epoch != 0) return state.now < kNever - state.epoch ? state.epoch + state.now : kNever;
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace fw::sched
