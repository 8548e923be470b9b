// The libuv side of a stream, which outlives it for as long as output is queued.
//
// Invariant: output passes from the backlog through the filter to the queue only as the kernel
// takes it, so a slow peer costs one slice. Output that is dropped resets the connection, so the
// peer cannot mistake a part for the whole.

#pragma once

#include <memory>
#include <string_view>

#include "runtime/io/backlog.h"
#include "runtime/io/handle.h"
#include "runtime/io/stream.h"

namespace fw::io {

// An idle connection keeps no more buffer than this.
inline constexpr size_t kKeptCapacity = 4096;

class Stream::Link {
 public:
  static Expected<Link*> Open(Descriptor descriptor, Stream* owner);
  static int count();
  // See DrainStreams.
  static bool DrainAll();
  static void ForgetAll();

  int descriptor() const { return descriptor_; }
  Filter* filter() const { return filter_.get(); }
  void set_filter(std::unique_ptr<Filter> filter) { filter_ = std::move(filter); }

  void StartReading() {
    if (!reading_) BeginReading();
  }
  void StopReading();
  // Passes received bytes through the filter, and sends whatever it answers.
  Status Decode(std::string_view received, Buffer& plain);

  Status write_failure() const { return write_failure_; }
  Status output_status() const {
    return write_failure_.ok() && is_shut_down_ ? Status(EPIPE) : write_failure_;
  }
  size_t unsent() const { return backlog_.size() + queue_.size() + pipe_.write_queue_size; }
  bool is_ending() const { return is_ending_; }
  // Whether the writer has been told that all it wrote will be sent.
  void set_promised(bool is_promised) { is_promised_ = is_promised; }
  void SetIncomplete(bool is_incomplete);

  void Send(std::string_view bytes);
  void Gather(std::string_view bytes);
  void EndAfterQueue();
  void DestroyAfterQueue();
  void Destroy();

 private:
  explicit Link(Stream* owner);

  uv_stream_t* stream() { return reinterpret_cast<uv_stream_t*>(&pipe_); }
  bool can_write_now() const { return !writing_ && write_failure_.ok(); }

  template <class Visit>
  static void ForEach(Visit visit);
  static void FlushGathered();
  static void OnRead(uv_stream_t* handle, ssize_t count, const uv_buf_t* buffer);
  static void OnWritten(uv_write_t* request, int result);
  static void CheckProgress(uv_timer_t* timer);

  void BeginReading();
  Status ExplainEndOfInput() const;
  void Enqueue(std::string_view plain);
  void SendSlice(std::string_view plain);
  void WriteOut(std::string_view wire = {});
  void TryWrite(std::string_view& wire);
  void StartWrite();
  void Flush();
  void EndOutput();
  void GiveUp();

  uv_pipe_t pipe_;
  Stream* owner_;    // Null once it has closed.
  Buffer queue_;     // Comes after what the one write request holds.
  Backlog backlog_;  // Comes after the queue, and has not been through the filter.
  std::unique_ptr<Filter> filter_;
  Status write_failure_;
  Handle<uv_timer_t> linger_;
  size_t unsent_at_last_check_ = 0;
  int descriptor_ = -1;
  bool reading_ = false;
  bool writing_ = false;
  bool is_gathering_ = false;
  bool is_promised_ = false;
  bool is_incomplete_ = false;
  bool is_ending_ = false;
  bool has_ended_filter_ = false;
  bool is_shut_down_ = false;
};

}  // namespace fw::io
