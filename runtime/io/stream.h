// A two-way byte stream on the loop: a socket, or a pipe to a child.
//
// Invariant: memory is bounded both ways. Reading stops while unread input is past a high-water
// mark, and Write waits while unsent output is. Closing sends what is queued first.

#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "runtime/io/descriptor.h"
#include "runtime/io/reader.h"

namespace fw::io {

inline constexpr Status kCutShort(
    ENODATA, "the peer hung up without a TLS close_notify, so its data may be cut short");
inline constexpr Status kTooFarBehind(ECONNABORTED, "the peer was dropped for reading too slowly");

// Transforms a stream's bytes in both directions. Each call appends what must be sent to `wire`.
class Filter {
 public:
  virtual ~Filter() = default;

  virtual bool is_established() const = 0;
  // kEndOfInput once the peer has ended its side.
  virtual Status Decode(std::string_view received, Buffer& plain, Buffer& wire) = 0;
  virtual Status Encode(std::string_view plain, Buffer& wire) = 0;
  virtual void End(Buffer& wire) = 0;
};

class Stream final : public Reader {
 public:
  class Link;

  Stream() = default;  // A closed one.
  static Expected<std::unique_ptr<Stream>> Open(Descriptor descriptor);
  ~Stream() override { Close(); }

  // How many are open, or closed and still sending.
  static int count();

  bool is_open() const { return link_ != nullptr; }
  // -1 once closed.
  int descriptor() const;

  // Bounds each wait; kNever, the default, for no bound.
  void set_timeout(int64_t nanoseconds) { timeout_ = nanoseconds; }

  Status Fill() override { return FillBefore(Deadline()); }
  Status FillBefore(int64_t deadline);
  // Reads from now on whether or not a task waits, up to the longest read.
  void ReadAhead();
  // Makes waiting readers look again, as at their deadline.
  void WakeReaders() {
    ++input_version_;
    readers_.WakeAll();
  }
  // Why no more input will come; kOk while some may.
  Status input_status() const { return input_status_; }

  // Sends what the kernel will take and queues the rest. Never waits.
  Status Send(std::string_view bytes);
  // Queues bytes until the next Send or loop iteration, so that one system call carries many.
  Status Gather(std::string_view bytes);
  // Waits while too much is queued, and times out only if the peer takes nothing meanwhile. It
  // also yields now and then, so that a fast peer does not starve other tasks.
  Status AwaitRoom();
  size_t unsent() const;
  // Why nothing more can be sent; kOk while something may.
  Status output_status() const;
  // Whether output fails because the peer has gone, and not through anything that we did.
  bool has_lost_peer() const;
  // DropIfBehind, Send, then AwaitRoom.
  Status Write(std::string_view bytes);

  // With a limit, AwaitRoom does not wait for the peer, and DropIfBehind bounds memory instead.
  static constexpr size_t kNoLimit = SIZE_MAX;
  void set_unsent_limit(size_t bytes) { unsent_limit_ = bytes; }
  // Aborts if more than the limit is unsent. Call it between messages.
  Status DropIfBehind();

  // A client that stops reading counts as gone, so dropping its output is not reported.
  void MarkAsAccepted() { is_accepted_ = true; }
  // While this is set, any end of the stream or of the process reaches the peer as a reset.
  void SetIncomplete(bool is_incomplete);

  // Ends the output, after what is queued.
  Status Shutdown();
  // Fails every wait with kClosed. Queued output is still sent while the peer keeps taking it.
  void Close();
  // Closes, dropping queued output.
  void Abort();

  // Passes all bytes through `filter`. No input may be unread, and no output unsent.
  void SetFilter(std::unique_ptr<Filter> filter);
  // Send and Gather need this first; reading and Write do not.
  Status AwaitEstablished();

 private:
  int64_t Deadline() const {
    return timeout_ == sched::kNever ? timeout_ : sched::DeadlineAfter(timeout_);
  }
  bool is_in_handshake() const;
  Status CheckOutputIsOpen() const;
  void Receive(std::string_view bytes);
  void EndInput(Status reason);
  Link* Release();

  Link* link_ = nullptr;  // Frees itself, some time after Close.
  int64_t timeout_ = sched::kNever;
  size_t unsent_limit_ = kNoLimit;
  size_t sent_since_yield_ = 0;
  uint32_t input_version_ = 0;  // Detects a spurious wake, which must not restart a timeout.
  bool reads_ahead_ = false;
  bool is_accepted_ = false;
  bool had_lost_peer_ = false;  // When it was closed.
  Status input_status_ = kClosed;
  Waiters readers_;
  Waiters writers_;
};

// Runs the loop until every stream has sent its queue, or has stalled. For the end of the process.
// False if anything that Write reported done has been dropped, which it says on standard error.
bool DrainStreams();

}  // namespace fw::io
