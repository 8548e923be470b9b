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
    ++news_;
    readers_.WakeAll();
  }
  // Why no more input will come; kOk while some may.
  Status input_status() const { return input_status_; }

  // Sends what the kernel will take and queues the rest. Never waits.
  Status Send(std::string_view bytes);
  // Queues bytes until the next Send or turn of the loop, so that one system call carries many.
  Status Gather(std::string_view bytes);
  // Waits while too much is queued, and times out only if the peer takes nothing meanwhile. It
  // also yields now and then, so that a fast peer does not starve other tasks.
  Status AwaitRoom();
  size_t unsent() const;
  // Why nothing more can be sent; kOk while something may.
  Status output_status() const;
  // Send, then AwaitRoom.
  Status Write(std::string_view bytes);

  // Ends the output, after what is queued.
  Status Shutdown();
  // Fails every wait with kClosed. Queued output is still sent while the peer keeps taking it.
  void Close();
  // Closes, dropping queued output.
  void Abort();

  // Passes all bytes through `filter`. Nothing may have been read or written yet.
  void SetFilter(std::unique_ptr<Filter> filter);
  // Send and Gather need this first; reading and Write do not.
  Status AwaitEstablished();

 private:
  class Link;
  friend void DrainStreams();

  Stream() = default;
  int64_t Deadline() const {
    return timeout_ == sched::kNever ? timeout_ : sched::DeadlineAfter(timeout_);
  }
  void Receive(std::string_view bytes);
  void EndInput(Status reason);
  Link* Release();

  Link* link_ = nullptr;  // Frees itself, some time after Close.
  std::unique_ptr<Filter> filter_;
  int64_t timeout_ = sched::kNever;
  size_t sent_this_turn_ = 0;
  uint32_t news_ = 0;  // Tells a needless wake, which must not start a timeout afresh.
  bool reads_ahead_ = false;
  Status input_status_;
  Waiters readers_;
  Waiters writers_;
};

// Turns the loop until every stream has sent its queue, or has stalled. For the end of the process.
void DrainStreams();

}  // namespace fw::io
