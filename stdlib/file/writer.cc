#include "stdlib/file/writer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <map>

#include "runtime/io/pool.h"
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

std::map<io::FileId, FileWriter*>& LatestWriters() {
  [[clang::no_destroy]] static std::map<io::FileId, FileWriter*> writers;
  return writers;
}

}  // namespace

// One system call, so that another process's append cannot land inside it. A pool thread makes it,
// unless the process ends first, in which case the main thread does.
class FileWriter::LargeWrite {
 public:
  LargeWrite(int descriptor, std::string_view bytes) : descriptor_(descriptor), bytes_(bytes) {}

  // Safe in a signal handler.
  io::Status Complete() {
    if (!is_begun_.exchange(true)) error_ = WriteAll(descriptor_, bytes_);
    while (error_ == kUnfinished) poll(nullptr, 0, 1);
    return io::Status(error_);
  }

 private:
  static constexpr int kUnfinished = -1;

  int descriptor_;
  std::string bytes_;
  std::atomic<bool> is_begun_ = false;
  std::atomic<int> error_ = kUnfinished;
};

void FileWriter::FlushWriterOf(const std::string& path) {
  struct stat info{};
  if (LatestWriters().empty() || stat(path.c_str(), &info) != 0) return;
  const auto latest = LatestWriters().find(io::FileId::Of(info));
  if (latest != LatestWriters().end()) latest->second->FlushUnasked();
}

io::Expected<std::unique_ptr<FileWriter>> FileWriter::Open(const std::string& path, Mode mode) {
  if (io::HoldsZeroByte(path)) return io::kHoldsZeroByte;
  FlushWriterOf(path);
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
      path_(std::move(path)) {
  struct stat info{};
  if (fstat(descriptor_.number(), &info) == 0 && S_ISREG(info.st_mode))
    regular_file_ = io::FileId::Of(info);
}

FileWriter::~FileWriter() {
  if (!FlushAtExit()) [[clang::no_destroy]]
    static const LostOutput lost;
  StopBeingLatest();
}

void FileWriter::BecomeLatest() {
  if (is_latest_ || !regular_file_) return;
  if (FileWriter* previous = std::exchange(LatestWriters()[*regular_file_], this)) {
    previous->FlushUnasked();
    previous->is_latest_ = false;
  }
  is_latest_ = true;
}

void FileWriter::StopBeingLatest() {
  if (std::exchange(is_latest_, false) && regular_file_) LatestWriters().erase(*regular_file_);
}

void FileWriter::FlushUnasked() {
  if (!regular_file_ || buffer_.empty()) return;
  failure_ = WriteRest();
  failure_is_unreported_ = !failure_.ok();
}

// Returns how many bytes went, which is none if a pipe is full.
size_t FileWriter::WriteSlice() {
  const Uninterrupted critical_section;
  const std::string_view bytes = buffer_.view().substr(0, kLargestInPlaceWrite);
  const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor_.number(), bytes.data(), bytes.size()));
  if (count < 0 && errno != EAGAIN) failure_ = io::Status::FromErrno();
  return buffer_.Consume(std::max<ssize_t>(count, 0)).size();
}

// It blocks.
io::Status FileWriter::WriteRest() {
  const Uninterrupted critical_section;
  if (large_write_ != nullptr) return large_write_->Complete();
  return io::Status(WriteAll(descriptor_.number(), buffer_.Consume(buffer_.size())));
}

io::Status FileWriter::WriteSlowly(std::string_view bytes) {
  if (!failure_.ok()) {
    failure_is_unreported_ = true;
    return failure_;
  }
  BecomeLatest();
  if (regular_file_ && LengthOf(bytes) == io::FileClaim::Length::kLasting) return WriteLarge(bytes);
  // Copying is needed only to keep order, or to keep the bytes while other tasks run.
  if (buffer_.empty() && bytes.size() >= kBufferSize && (regular_file_ || io::MayBlock())) {
    failure_ = io::Status(WriteAll(descriptor_.number(), bytes));
    return failure_;
  }
  Hold(bytes);
  return buffer_.size() < kBufferSize ? io::kOk : Flush();
}

io::Status FileWriter::WriteLarge(std::string_view bytes) {
  if (!Flush().ok()) return failure_;
  if (io::MayBlock()) {
    failure_ = io::Status(WriteAll(descriptor_.number(), bytes));
    return failure_;
  }
  const auto write = std::make_shared<LargeWrite>(descriptor_.number(), bytes);
  const auto job = io::RunOnPool([write] { return write->Complete(); });
  large_write_ = write;
  job->AwaitEnd();
  const Uninterrupted critical_section;
  large_write_ = nullptr;
  failure_ = job->result();
  return failure_;
}

io::Status FileWriter::Flush() {
  if (regular_file_ && !buffer_.empty()) failure_ = WriteRest();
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
  const Uninterrupted critical_section;
  buffer_.Clear();
  buffer_.Trim(kLargestInPlaceWrite);
  failure_is_unreported_ = false;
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
  StopBeingLatest();
  buffer_.Trim();
  if (close(descriptor_.Release()) != 0 && status.ok()) status = io::Status::FromErrno();
  return status;
}

bool FileWriter::FlushAtExit() {
  const io::Status status = std::exchange(failure_is_unreported_, false) ? failure_ : WriteRest();
  if (status.ok()) return true;
  WriteAll(STDERR_FILENO, fmt::format("Error: Failed to write to file: {} (Details: {})\n", path_,
                                      status.reason()));
  return false;
}

}  // namespace fw::stdlib
