// The debugged program's end of its socket to the adapter.
//
// Invariant: if the adapter goes away, the program ends.

#pragma once

#include <csignal>

#include "cmd/flowwing/debug/protocol.h"
#include "cmd/flowwing/messages.h"

namespace fw::cmd::debug {

class Channel {
 public:
  enum class Wait : bool { kNo, kYes };

  explicit Channel(int socket) : socket_(socket) {}

  // From now on a request sets a flag, and ends the event loop's wait.
  void SignalArrivals() const;
  // Whether Receive may have something. It costs no system call.
  [[nodiscard]] static bool has_mail() { return has_mail_ != 0; }

  std::optional<Request> Receive(Wait wait);
  void Send(const json::object& message) const;
  // Tells the adapter that no request will be answered.
  void Close() const;

 private:
  static constinit inline volatile std::sig_atomic_t has_mail_ = 0;

  int socket_;
  MessageBuffer buffer_;
};

}  // namespace fw::cmd::debug
