// Buffered writing to a file, a pipe or a device. The caller holds the io::FileClaim.
//
// Invariant: bytes that were accepted are either written, in order, or their loss is reported: to
// the script if it asks, and otherwise on standard error, with an exit status of 1. Of the writers
// of one regular file, only the latest to write has bytes in its buffer.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/base/uninterrupted.h"
#include "runtime/io/buffer.h"
#include "runtime/io/descriptor.h"
#include "runtime/io/file_claim.h"
#include "runtime/io/lifetime.h"
#include "runtime/sched/task_end.h"

namespace fw::stdlib {

class FileWriter final : io::PendingOutput, sched::TaskEndHook {
 public:
  enum class Mode : bool { kTruncate, kAppend };

  // Waits for a FIFO's reader.
  static io::Expected<std::unique_ptr<FileWriter>> Open(const std::string& path, Mode mode);

  // Empties the buffer that holds bytes for the file at `path`, if one does.
  static void FlushWriterOf(const std::string& path);

  // Whether writing `bytes` to a regular file lets other tasks run.
  static io::FileClaim::Length LengthOf(std::string_view bytes) {
    using enum io::FileClaim::Length;
    return bytes.size() > kLargestInPlaceWrite ? kLasting : kInstant;
  }

  FileWriter(io::Descriptor descriptor, std::string path);
  ~FileWriter();

  // Nothing for a pipe or a device.
  [[nodiscard]] std::optional<io::FileId> regular_file() const { return regular_file_; }
  [[nodiscard]] size_t buffer_capacity() const { return buffer_.capacity(); }

  // Otherwise the bytes of a task that failed could land after another process has saved the file.
  void FlushWhenThisTaskEnds() { Attach(); }

  // These let other tasks run only when a pipe is full, or during a large write. Only a wait for a
  // pipe can be cancelled. After a failure, every call gives it again.
  io::Status Write(std::string_view bytes) {
    if (buffer_.empty() || buffer_.size() + bytes.size() >= kBufferSize) return WriteSlowly(bytes);
    Hold(bytes);
    return io::kOk;
  }
  io::Status Flush();
  io::Status Seek(int64_t position);
  io::Status Close();

  // Drops what is left of a write that was never reported done.
  void Abandon() { buffer_.Clear(); }

 private:
  class LargeWrite;

  static constexpr size_t kBufferSize = size_t{64} << 10;
  static constexpr size_t kLargestInPlaceWrite = size_t{1} << 20;

  void Hold(std::string_view bytes) {
    const Uninterrupted critical_section;
    buffer_.Append(bytes);
  }
  io::Status WriteSlowly(std::string_view bytes);
  io::Status WriteLarge(std::string_view bytes);
  size_t WriteSlice();
  io::Status WriteRest();
  void BecomeLatest();
  void StopBeingLatest();
  void FlushUnasked();
  bool FlushAtExit() override;
  void Salvage() override { WriteRest(); }
  void OnTaskEnd() noexcept override { FlushUnasked(); }

  io::Descriptor descriptor_;
  io::Readiness readiness_;
  std::string path_;
  std::optional<io::FileId> regular_file_;
  bool is_latest_ = false;
  io::Buffer buffer_;                        // Empty after a failure.
  std::shared_ptr<LargeWrite> large_write_;  // While one is on the pool.
  io::Status failure_;
  bool failure_is_unreported_ = false;  // The script has not been told, or wrote on regardless.
};

}  // namespace fw::stdlib
