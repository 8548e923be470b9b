#include "runtime/sched/interrupts.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <ctime>

#include "runtime/sched/task.h"

namespace fw::sched {
namespace {

constexpr int64_t kTickNanoseconds = 5'000'000;

struct Watch {
  bool is_started = false;
  std::atomic<uint64_t> slice = 0;  // The time slice that the last tick came in.
  std::atomic<int64_t> ticks = 0;   // Complete ticks within that slice.
};

constinit Watch watch;

void OnTick(int /*signal*/) {
  if (watch.slice.exchange(tasks.slice_count()) != tasks.slice_count()) return ResetBusyTime();
  ++watch.ticks;
  is_poll_due = 1;
}

}  // namespace

constinit volatile std::sig_atomic_t is_poll_due = 0;

// The thread's own clock stands still while it blocks, so an idle program is never woken.
bool WatchForBusyTasks() {
  if (watch.is_started) return true;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGRTMIN + 1;
  event._sigev_un._tid = gettid();
  timer_t timer;
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) return false;

  struct sigaction action{};
  action.sa_handler = OnTick;
  action.sa_flags = SA_RESTART;
  sigaction(event.sigev_signo, &action, nullptr);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, event.sigev_signo);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  constexpr itimerspec kPeriod{{0, kTickNanoseconds}, {0, kTickNanoseconds}};
  timer_settime(timer, 0, &kPeriod, nullptr);
  return watch.is_started = true;
}

int64_t BusyTime() {
  return watch.slice == tasks.slice_count() ? watch.ticks * kTickNanoseconds : 0;
}

void ResetBusyTime() { watch.ticks = 0; }

}  // namespace fw::sched
