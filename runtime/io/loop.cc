#include "runtime/io/loop.h"

#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <system_error>
#include <vector>

#include "runtime/io/descriptor.h"
#include "runtime/io/handle.h"
#include "runtime/io/sudden_end.h"

namespace fw::io {

constinit int jobs_in_flight = 0;

namespace {

struct EventLoop {
  uv_loop_t loop;
  uv_async_t wake;   // Referenced, so that a wait really blocks.
  uv_timer_t bound;  // Unreferenced: it only bounds the wait.
  bool is_running = false;
  uint64_t polls_until = 0;
};

constinit std::atomic<EventLoop*> the_loop = nullptr;
[[clang::no_destroy]] constinit std::vector<void (*)()> deferred;

// libuv aborts if it cannot make its process-wide signal pipe.
bool HasDescriptorsForALoop() {
  std::array<Descriptor, 6> spare;
  for (Descriptor& descriptor : spare) descriptor = Descriptor(eventfd(0, EFD_CLOEXEC));
  return spare.back().is_open();
}

EventLoop* MakeLoop() {
  uv_replace_allocator(AllocateOrEnd, ReallocateOrEnd, AllocateZeroedOrEnd, std::free);
  RaiseDescriptorLimit();
  if (!HasDescriptorsForALoop()) return nullptr;
  auto made = std::make_unique<EventLoop>();
  if (uv_loop_init(&made->loop) != 0) return nullptr;
  uv_async_init(&made->loop, &made->wake, [](uv_async_t*) { fw_sched_wake_io(); });
  uv_timer_init(&made->loop, &made->bound);
  uv_unref(reinterpret_cast<uv_handle_t*>(&made->bound));
  fw_sched_set_waiter(RunLoopOnce);
  return made.release();
}

// Loop time is cached and in integer milliseconds. Rounding up avoids a spin; waking early is
// harmless, since the scheduler goes by its own clock.
void BoundWait(EventLoop& state, long long nanoseconds) {
  uv_update_time(&state.loop);
  const uint64_t milliseconds = (nanoseconds - 1) / 1'000'000 + 1;
  // Before 1.45 a due timer fires ahead of the poll, which would then block without limit.
  uv_timer_start(&state.bound, [](uv_timer_t* timer) { uv_stop(timer->loop); }, milliseconds, 0);
}

// Most jobs are over in less time than it takes to sleep and be woken.
bool ExpectsJobSoon(const EventLoop& state) {
  return jobs_in_flight > 0 && uv_hrtime() < state.polls_until;
}

}  // namespace

int NoteJobBegun() {
  constexpr uint64_t kPollingNanoseconds = 50'000;
  the_loop.load(std::memory_order_relaxed)->polls_until = uv_hrtime() + kPollingNanoseconds;
  return ++jobs_in_flight;
}

void Defer(void (*work)()) { deferred.push_back(work); }

void RunDeferred() {
  for (const auto work : deferred) work();
  deferred.clear();
}

void RunLoopOnce(long long max_wait_ns) noexcept {
  EventLoop& state = *the_loop.load(std::memory_order_relaxed);
  assert(!state.is_running);
  state.is_running = true;
  RunDeferred();
  if (ExpectsJobSoon(state)) max_wait_ns = 0;
  if (max_wait_ns > 0) BoundWait(state, max_wait_ns);
  uv_run(&state.loop, max_wait_ns == 0 ? UV_RUN_NOWAIT : UV_RUN_ONCE);
  uv_timer_stop(&state.bound);
  state.is_running = false;
}

uv_loop_t* Loop() {
  uv_loop_t* loop = fw_uv_loop();
  if (loop == nullptr)
    throw std::system_error(EMFILE, std::generic_category(), "Cannot wait for I/O");
  return loop;
}

void RunBetweenTasks(void (*work)()) {
  Loop();
  Defer(work);
}

// libuv keeps the watches of signals in one table for the whole process.
void ForgetLoop() {
  const auto stop_signal = [](uv_handle_t* handle, void* /*unused*/) {
    if (handle->type == UV_SIGNAL) uv_signal_stop(reinterpret_cast<uv_signal_t*>(handle));
  };
  if (fw_uv_ready()) uv_walk(&the_loop.load()->loop, stop_signal, nullptr);
  the_loop = nullptr;
  jobs_in_flight = 0;
  deferred.clear();
  fw_sched_set_waiter(nullptr);
}

bool MayBlock() { return !fw_uv_ready() && !sched::OthersCouldRun(); }

extern "C" uv_loop_t* fw_uv_loop() {
  if (!fw_uv_ready()) the_loop = MakeLoop();
  return fw_uv_ready() ? &the_loop.load()->loop : nullptr;
}

extern "C" bool fw_uv_ready() { return the_loop != nullptr; }

extern "C" const char* fw_uv_version() { return uv_version_string(); }

extern "C" void fw_uv_wake() {
  if (EventLoop* state = the_loop) uv_async_send(&state->wake);
}

}  // namespace fw::io
