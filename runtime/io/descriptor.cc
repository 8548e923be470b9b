#include "runtime/io/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "runtime/io/handle.h"

namespace fw::io {

constinit void (*reclaim_descriptors)() = nullptr;

Descriptor::~Descriptor() {
  if (is_open()) close(number_);
}

rlimit InheritedDescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  static const rlim_t inherited = limit.rlim_cur;
  return {std::min(inherited, limit.rlim_max), limit.rlim_max};
}

int RaiseDescriptorLimit() {
  InheritedDescriptorLimit();  // The first call records it.
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  if (limit.rlim_cur < limit.rlim_max && setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  return std::min<rlim_t>(limit.rlim_cur, INT_MAX);
}

struct Readiness::Poll {
  // uv_poll_init sets O_NONBLOCK, which other processes that share the descriptor would see.
  Status Open() {
    const int flags = fcntl(descriptor, F_GETFL);
    auto made = MakeHandle(this, uv_poll_init, descriptor);
    if ((flags & O_NONBLOCK) == 0) fcntl(descriptor, F_SETFL, flags);
    handle = std::move(made.value());
    return made.status();
  }

  // The poll stays armed between waits, which saves two system calls on each.
  static void OnEvent(uv_poll_t* handle, int /*status*/, int /*events*/) {
    Waiters& waiters = OwnerOf<Poll>(handle).waiters;
    if (waiters.empty()) uv_poll_stop(handle);
    waiters.WakeAll();
  }

  int descriptor;
  int events;
  Handle<uv_poll_t> handle;
  Waiters waiters;
};

Readiness::Readiness(int descriptor, To direction)
    : poll_(new Poll{.descriptor = descriptor,
                     .events = (direction != To::kWrite ? UV_READABLE : 0) |
                               (direction != To::kRead ? UV_WRITABLE : 0)}) {}

Readiness::~Readiness() = default;

Status Readiness::Await(int64_t deadline) {
  if (poll_->descriptor < 0) return kClosed;
  if (poll_->handle == nullptr) {
    if (const Status status = poll_->Open(); !status.ok()) return status;
  }
  if (!uv_is_active(reinterpret_cast<uv_handle_t*>(poll_->handle.get()))) {
    const int result = uv_poll_start(poll_->handle.get(), poll_->events, Poll::OnEvent);
    if (result != 0) return Status::FromUv(result);
  }
  const Status status = poll_->waiters.Park(deadline);
  return status.ok() && poll_->descriptor < 0 ? kClosed : status;
}

void Readiness::Close() {
  poll_->descriptor = -1;
  poll_->handle.reset();
  poll_->waiters.WakeAll();
}

}  // namespace fw::io
