#include "runtime/io/signals.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <utility>

#include "runtime/io/handle.h"

namespace fw::io {
namespace {

// libuv's handler only wakes the loop, which a task that never waits keeps from running.
struct Requests {
  void (*notify_libuv)(int) = nullptr;
  std::atomic<int> count = 0;
  std::atomic<int> undelivered = 0;
};

constinit Requests requests_to_end;

void OnRequestToEnd(int signal) {
  ++requests_to_end.count;
  requests_to_end.undelivered = signal;
  requests_to_end.notify_libuv(signal);
}

// libuv installs its handler when the first watch of a signal starts, and leaves it until the last
// stops.
void CountRequestsToEnd(int signal) {
  struct sigaction action;
  sigaction(signal, nullptr, &action);
  if (action.sa_handler == OnRequestToEnd) return;
  requests_to_end.notify_libuv = std::exchange(action.sa_handler, OnRequestToEnd);
  sigaction(signal, &action, nullptr);
}

}  // namespace

int RepeatedRequestToEnd() {
  return requests_to_end.count > 1 ? requests_to_end.undelivered.load() : 0;
}

std::optional<int> SignalNumber(std::string_view name) {
  if (name.starts_with("SIG")) name.remove_prefix(3);
  for (int number = 1; number < NSIG; ++number) {
    const char* known = sigabbrev_np(number);
    if (known != nullptr && name == known) return number;
  }
  return std::nullopt;
}

Expected<std::unique_ptr<SignalWatch>> SignalWatch::Start(int number) {
  // A fault would only happen again once its handler returned.
  constexpr int kUncatchable[] = {SIGKILL, SIGSTOP, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  if (std::ranges::count(kUncatchable, number) > 0) return Status(EINVAL, "it cannot be caught");

  struct Watch final : SignalWatch {
    static void OnSignal(uv_signal_t* handle, int number) {
      requests_to_end.undelivered.compare_exchange_strong(number, 0);
      Watch& watch = OwnerOf<Watch>(handle);
      ++watch.arrived_;
      watch.waiters_.WakeAll();
    }
    Handle<uv_signal_t> handle;
  };
  auto watch = std::make_unique<Watch>();
  auto handle = MakeHandle(watch.get(), uv_signal_init);
  if (!handle.ok()) return handle.status();
  watch->handle = std::move(handle.value());
  if (const int result = StartSignal(watch->handle.get(), Watch::OnSignal, number)) {
    return Status::FromUv(result);
  }
  if (number == SIGINT || number == SIGTERM) CountRequestsToEnd(number);
  return std::unique_ptr<SignalWatch>(std::move(watch));
}

Status SignalWatch::Await() {
  const Status status = waiters_.ParkUntil([this] { return arrived_ > 0; });
  if (status.ok()) --arrived_;
  return status;
}

}  // namespace fw::io
