// The adapter's hold on the program's process.
//
// Invariant: when this is gone, so are the program and the processes that it started.

#pragma once

#include <poll.h>

#include <array>
#include <vector>

#include "cmd/flowwing/children.h"
#include "cmd/flowwing/debug/protocol.h"
#include "cmd/flowwing/messages.h"

namespace fw::cmd::debug {

class Debuggee {
 public:
  Debuggee(const Request& launch, Numbering numbering, const HeldSignals& signals);
  Debuggee(const Debuggee&) = delete;
  ~Debuggee();

  // What to wait for before Exchange has more to do.
  [[nodiscard]] std::array<pollfd, 3> Interests() const;
  // Queues a request.
  void Forward(std::string_view request) { unsent_ += Framed(request); }
  // Does not block. Gives the program's messages, after events for all that it wrote before them.
  std::vector<json::object> Exchange();

  [[nodiscard]] bool takes_requests() const { return channel_.is_open(); }
  [[nodiscard]] bool has_ended() const { return HasEnded(pid_); }
  // Ends it if need be, and gives its status as a shell would.
  int Finish();

 private:
  struct Stream {
    void ReadInto(std::vector<json::object>& events);

    const char* category;
    io::Descriptor pipe;
    std::string unfinished;  // The start of a character whose other bytes have not come.
  };

  pid_t pid_ = 0;
  io::Descriptor channel_;
  std::array<Stream, 2> streams_;
  MessageBuffer received_;
  std::string unsent_;
};

}  // namespace fw::cmd::debug
