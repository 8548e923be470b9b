#include "stdlib/file/writer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/io/loop.h"
#include "runtime/object/output.h"

namespace fw::stdlib {
namespace {

// Stays on the at-exit list in place of a writer that was collected with its bytes unwritten.
struct LostOutput final : io::PendingOutput {
  bool FlushAtExit() override { return false; }
};

bool IsFifo(const std::string& path) {
  struct stat info{};
  return stat(path.c_str(), &info) == 0 && S_ISFIFO(info.st_mode);
}

}  // namespace

io::Expected<std::unique_ptr<FileWriter>> FileWriter::Open(const std::string& path, Mode mode) {
  if (io::HoldsZeroByte(path)) return io::kHoldsZeroByte;
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY |
                    (mode == Mode::kAppend ? O_APPEND : O_TRUNC);
  while (true) {
    auto opened = io::OpenDescriptor([&] { return open(path.c_str(), flags, 0666); });
    if (opened.ok()) return std::make_unique<FileWriter>(std::move(opened.value()), path);
    if (opened.status().code() != ENXIO || !IsFifo(path)) return opened.status();
    // No event tells of a FIFO's first reader.
    if (sched::Sleep(sched::FromMilliseconds(5)) == sched::Wake::kCancelled) return io::kCancelled;
  }
}

FileWriter::FileWriter(io::Descriptor descriptor, std::string path)
    : descriptor_(std::move(descriptor)),
      readiness_(descriptor_.number(), io::Readiness::To::kWrite),
      path_(std::move(path)) {}

FileWriter::~FileWriter() {
  if (!FlushAtExit()) [[clang::no_destroy]]
    static const LostOutput lost;
}

// Gives how many bytes went, which is none if a pipe is full.
size_t FileWriter::WriteSlice() {
  const Uninterrupted whole;
  const std::string_view bytes = buffer_.view().substr(0, kSlice);
  const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor_.number(), bytes.data(), bytes.size()));
  if (count < 0 && errno != EAGAIN) failure_ = io::Status::FromErrno();
  return buffer_.Consume(std::max<ssize_t>(count, 0)).size();
}

// It blocks.
io::Status FileWriter::WriteRest() {
  const Uninterrupted whole;
  return io::Status(WriteAll(descriptor_.number(), buffer_.Consume(buffer_.size())));
}

io::Status FileWriter::WriteThrough(std::string_view bytes) {
  if (!failure_.ok()) {
    failure_was_ignored_ = true;
    return failure_;
  }
  // Copying is needed only to keep order, or to keep the bytes while other tasks run.
  if (buffer_.empty() && io::MayBlock()) {
    failure_ = io::Status(WriteAll(descriptor_.number(), bytes));
    return failure_;
  }
  Hold(bytes);
  return Flush();
}

io::Status FileWriter::Flush() {
  while (!buffer_.empty() && failure_.ok()) {
    const size_t written = WriteSlice();
    if (buffer_.empty() || !failure_.ok()) break;
    if (io::MayBlock()) {
      failure_ = WriteRest();
    } else if (written == 0) {
      if (const io::Status ready = readiness_.Await(); !ready.ok()) return ready;
    } else if (sched::Yield() == sched::Wake::kCancelled) {
      return io::kCancelled;
    }
  }
  const Uninterrupted whole;
  buffer_.Clear();
  buffer_.Trim(kSlice);
  failure_was_ignored_ = false;
  return failure_;
}

io::Status FileWriter::Seek(int64_t position) {
  if (descriptor_.is_open() && (fcntl(descriptor_.number(), F_GETFL) & O_APPEND) != 0)
    return io::Status(EINVAL, "mode \"a\" always writes at the end; seek in mode \"w\" or \"r\"");
  if (const io::Status flushed = Flush(); !flushed.ok()) return flushed;
  return lseek(descriptor_.number(), position, SEEK_SET) < 0 ? io::Status::FromErrno() : io::kOk;
}

io::Status FileWriter::Close() {
  io::Status status = Flush();
  if (status == io::kCancelled) return status;  // The rest goes at collection or exit.
  readiness_.Close();
  buffer_.Trim();
  if (close(descriptor_.Release()) != 0 && status.ok()) status = io::Status::FromErrno();
  return status;
}

bool FileWriter::FlushAtExit() {
  const io::Status status = std::exchange(failure_was_ignored_, false) ? failure_ : WriteRest();
  if (status.ok()) return true;
  WriteAll(STDERR_FILENO, fmt::format("Error: Failed to write to file: {} (Details: {})\n", path_,
                                      status.reason()));
  return false;
}

}  // namespace fw::stdlib
