// Buffered writing to a file, a pipe or a device.
//
// Invariant: bytes that were accepted are either written, in order, or their loss is reported: to
// the script if it asks, and otherwise on standard error, with an exit status of 1.

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/base/uninterrupted.h"
#include "runtime/io/buffer.h"
#include "runtime/io/descriptor.h"
#include "runtime/io/lifetime.h"

namespace fw::stdlib {

class FileWriter final : io::PendingOutput {
 public:
  enum class Mode : bool { kTruncate, kAppend };

  // Waits for a FIFO's reader.
  static io::Expected<std::unique_ptr<FileWriter>> Open(const std::string& path, Mode mode);

  FileWriter(io::Descriptor descriptor, std::string path);
  ~FileWriter();

  // These let other tasks run only when a pipe is full, or between the slices of a huge write.
  // After a failure, every call gives it again.
  io::Status Write(std::string_view bytes) {
    if (buffer_.size() + bytes.size() >= kBufferSize || !failure_.ok()) return WriteThrough(bytes);
    Hold(bytes);
    return io::kOk;
  }
  io::Status Flush();
  io::Status Seek(int64_t position);
  io::Status Close();

  // Drops what is left of a write that was never reported done.
  void Abandon() { buffer_.Clear(); }

 private:
  static constexpr size_t kBufferSize = size_t{64} << 10;
  static constexpr size_t kSlice = size_t{1} << 20;

  void Hold(std::string_view bytes) {
    const Uninterrupted whole;
    buffer_.Append(bytes);
  }
  io::Status WriteThrough(std::string_view bytes);
  size_t WriteSlice();
  io::Status WriteRest();
  bool FlushAtExit() override;
  void Salvage() override { WriteRest(); }

  io::Descriptor descriptor_;
  io::Readiness readiness_;
  std::string path_;
  io::Buffer buffer_;
  io::Status failure_;
  bool failure_was_ignored_ = false;  // The script wrote on, and has not flushed or closed since.
};

}  // namespace fw::stdlib
