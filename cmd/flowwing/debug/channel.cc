#include "cmd/flowwing/debug/channel.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>

#include "cmd/flowwing/children.h"
#include "cmd/flowwing/commands.h"
#include "runtime/io/loop.h"
#include "runtime/io/sudden_end.h"
#include "runtime/object/output.h"

namespace fw::cmd::debug {

// With an event loop, the program does its waiting there, and not in calls that cannot be woken.
void Channel::SignalArrivals() const {
  if (fw_uv_loop() == nullptr) throw UsageError("too many open files");
  std::signal(SIGIO, [](int /*signal*/) {
    has_mail_ = 1;
    fw_uv_wake();
  });
  io::UnblockSignal(SIGIO);
  Require(fcntl(socket_, F_SETOWN, getpid()) == 0 && fcntl(socket_, F_SETFL, O_ASYNC) == 0,
          "cannot listen to the debugger");
  has_mail_ = 1;
}

// The flag is cleared only just before a read that finds nothing, so that no request goes unseen.
std::optional<Request> Channel::Receive(Wait wait) {
  while (true) {
    if (const std::optional<std::string> body = buffer_.Take()) return Request::Parse(*body);
    has_mail_ = 0;
    char bytes[BUFSIZ];
    const ssize_t size = recv(socket_, bytes, sizeof bytes, wait == Wait::kYes ? 0 : MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN) return std::nullopt;
    has_mail_ = 1;
    if (size > 0) {
      buffer_.Append({bytes, static_cast<size_t>(size)});
    } else if (size == 0 || errno != EINTR) {
      _exit(kScriptError);
    }
  }
}

void Channel::Send(const json::object& message) const { WriteAll(socket_, Framed(message)); }

void Channel::Close() const { shutdown(socket_, SHUT_RDWR); }

}  // namespace fw::cmd::debug
