// What this package's sources share of libuv. No public header includes it.
//
// Invariant: libuv uses a handle until its close callback, so only that callback frees it.

#pragma once

#include <uv.h>

#include <cassert>
#include <memory>

#include "runtime/io/status.h"
#include "runtime/io/sudden_end.h"

namespace fw::io {

// As fw_uv_loop, but throws std::system_error if the loop cannot be made.
uv_loop_t* Loop();

// Runs the loop once, for as long as FWWaitFn says.
void RunLoopOnce(long long max_wait_ns) noexcept;

// Requests that a pool thread may still be working on.
extern constinit int jobs_in_flight;
// Once the loop exists. Returns how many there are now.
int NoteJobBegun();

// Defers work that is cheaper in bulk until the next iteration of the loop, or RunDeferred. It
// must not wake a task, since the loop may then block.
void Defer(void (*work)());
void RunDeferred();

// In a forked process: the next use makes another loop. Nothing of the old one is closed.
void ForgetLoop();
void ForgetChildren();

struct CloseLater {
  template <class H>
  void operator()(H* handle) const {
    uv_close(reinterpret_cast<uv_handle_t*>(handle),
             [](uv_handle_t* closed) { delete reinterpret_cast<H*>(closed); });
  }
};
template <class H>
using Handle = std::unique_ptr<H, CloseLater>;

// A handle is adopted only once `init` has succeeded.
template <class H, class... Arguments>
Expected<Handle<H>> MakeHandle(void* owner, int (*init)(uv_loop_t*, H*, Arguments...),
                               Arguments... arguments) {
  assert(!sched::IsOnTaskStack(owner));
  auto handle = std::make_unique<H>();
  if (const int result = init(Loop(), handle.get(), arguments...)) return Status::FromUv(result);
  handle->data = owner;
  return Handle<H>(handle.release());
}

// As uv_signal_start, which leaves a blocked signal blocked.
inline int StartSignal(uv_signal_t* handle, uv_signal_cb callback, int number) {
  const int result = uv_signal_start(handle, callback, number);
  if (result == 0) UnblockSignal(number);
  return result;
}

template <class Owner>
Owner& OwnerOf(auto* handle_or_request) {
  return *static_cast<Owner*>(handle_or_request->data);
}

}  // namespace fw::io
