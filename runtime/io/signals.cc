#include "runtime/io/signals.h"

#include <algorithm>
#include <csignal>
#include <cstring>

#include "runtime/io/handle.h"

namespace fw::io {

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
    static void OnSignal(uv_signal_t* handle, int /*number*/) {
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
  return std::unique_ptr<SignalWatch>(std::move(watch));
}

Status SignalWatch::Await() {
  const Status status = waiters_.ParkUntil([this] { return arrived_ > 0; });
  if (status.ok()) --arrived_;
  return status;
}

}  // namespace fw::io
