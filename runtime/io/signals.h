// Receiving signals as events on the loop.
//
// Invariant: while a SignalWatch exists, its signal no longer has its default effect.

#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "runtime/io/status.h"

namespace fw::io {

inline constexpr Status kUnknownSignal(EINVAL, "no signal has that name");

// The number of "SIGTERM" or "TERM".
std::optional<int> SignalNumber(std::string_view name);

// SIGINT or SIGTERM, if one has come that is not the first, and the loop has yet to run. Otherwise
// 0.
int RepeatedRequestToEnd();

class SignalWatch {
 public:
  static Expected<std::unique_ptr<SignalWatch>> Start(int number);
  virtual ~SignalWatch() = default;

  // Takes one signal that arrived since Start, waiting if there is none.
  Status Await();

 protected:
  int arrived_ = 0;
  Waiters waiters_;
};

}  // namespace fw::io
