// How an I/O call ended.
//
// Invariant: a Status owns nothing, so it may cross threads and be kept in callbacks.

#pragma once

#include <cerrno>
#include <string_view>
#include <utility>

#include "runtime/sched/scheduler.h"

namespace fw::io {

class Status {
 public:
  constexpr Status() = default;
  // `code` is an errno value, or one of libuv's own negated. `reason` must be static.
  constexpr explicit Status(int code, const char* reason = nullptr)
      : code_(code), reason_(reason) {}

  static Status FromErrno() { return Status(errno); }
  static constexpr Status FromUv(long result) { return Status(result < 0 ? -result : 0); }

  constexpr bool ok() const { return code_ == 0; }
  constexpr int code() const { return code_; }
  // In lower case, such as "connection refused".
  std::string_view reason() const;

  constexpr bool operator==(const Status& other) const { return code_ == other.code_; }

 private:
  int code_ = 0;
  const char* reason_ = nullptr;
};

inline constexpr Status kOk;
inline constexpr Status kEndOfInput(4095, "end of input");
// The calling task was cancelled. It must not wait again.
inline constexpr Status kCancelled(ECANCELED, "cancelled");
inline constexpr Status kTimedOut(ETIMEDOUT, "timed out");
inline constexpr Status kClosed(EBADF, "already closed");
inline constexpr Status kHoldsZeroByte(EINVAL, "it contains a zero byte");

// A value, or the reason why there is none.
template <class T>
class Expected {
 public:
  Expected(T value) : value_(std::move(value)) {}
  Expected(Status failure) : status_(failure) {}

  bool ok() const { return status_.ok(); }
  Status status() const { return status_; }
  // After a failure this is the default.
  T& value() { return value_; }

 private:
  T value_{};
  Status status_;
};

// Tasks that wait for an event from outside the process.
class Waiters : public sched::WaitList {
 public:
  constexpr Waiters() : WaitList(WokenBy::kIo) {}

  static Status StatusOf(sched::Wake wake) {
    if (wake == sched::Wake::kReady) return kOk;
    return wake == sched::Wake::kTimedOut ? kTimedOut : kCancelled;
  }

  // Parks once. kOk only means that the caller should look again.
  Status Park(int64_t deadline = sched::kNever) { return StatusOf(sched::Park(*this, deadline)); }

  template <class Condition>
  Status ParkUntil(Condition is_met, int64_t deadline = sched::kNever) {
    while (!is_met()) {
      if (const Status status = Park(deadline); !status.ok()) return status;
    }
    return kOk;
  }
};

// The system would cut such a path, host or argument short.
constexpr bool HoldsZeroByte(std::string_view text) { return text.find('\0') != text.npos; }

}  // namespace fw::io
