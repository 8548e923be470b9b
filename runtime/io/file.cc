#include "runtime/io/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "runtime/io/file_claim.h"
#include "runtime/sched/exploration.h"

namespace fw::io {
namespace {

constexpr int kReadFlags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
constexpr size_t kBlockSize = size_t{64} << 10;
constexpr size_t kBlockSizeAfterSeek = 4096;
// Copying more than this would itself hold other tasks up.
constexpr size_t kLargestInPlaceRead = size_t{256} << 10;

// Fails rather than wait for a disk or a file server.
ssize_t ReadIfCached(int descriptor, char* bytes, size_t count, off_t offset) {
  const iovec target{bytes, count};
  return sched::Perhaps(2) ? -1 : preadv2(descriptor, &target, 1, offset, RWF_NOWAIT);
}

ssize_t ReadRetrying(int descriptor, char* bytes, size_t count) {
  return TEMP_FAILURE_RETRY(read(descriptor, bytes, count));
}

// Appends up to `count` bytes; gives how many, or -1.
ssize_t ReadOnto(std::string& text, int descriptor, size_t count) {
  const size_t size = text.size();
  text.resize(size + count);
  const ssize_t got = ReadRetrying(descriptor, text.data() + size, count);
  text.resize(size + std::max<ssize_t>(got, 0));
  return got;
}

// The size is only a hint: files grow, and those in /proc claim to be empty.
Expected<std::string> ReadToEnd(int descriptor, size_t size_hint) {
  if (!TextFits(size_hint)) return kTooLong;
  std::string text;
  text.reserve(size_hint + 4096);
  while (TextFits(text.size())) {
    const size_t room = std::clamp<size_t>(text.capacity() - text.size(), 4096, 16 * kBlockSize);
    const ssize_t got = ReadOnto(text, descriptor, room);
    if (got < 0) return Status::FromErrno();
    if (got == 0 || (text.size() == size_hint && static_cast<size_t>(got) < room)) return text;
  }
  return kTooLong;
}

std::optional<std::string> ReadSmallCachedFile(int descriptor, size_t size) {
  if (size == 0 || size > kLargestInPlaceRead) return std::nullopt;
  std::string text(size + 1, '\0');  // The extra byte shows whether the file has grown.
  if (ReadIfCached(descriptor, text.data(), size + 1, 0) != static_cast<ssize_t>(size))
    return std::nullopt;
  text.pop_back();
  return text;
}

Expected<std::string> ReadPipeOrDevice(Descriptor descriptor) {
  const auto reader = std::make_unique<FileReader>(std::move(descriptor));
  auto all = reader->ReadAll();
  if (!all.ok()) return all.status();
  return std::string(all.value());
}

bool IsPollable(int descriptor) {
  struct stat info{};
  fstat(descriptor, &info);
  return S_ISFIFO(info.st_mode) || S_ISSOCK(info.st_mode) || S_ISCHR(info.st_mode);
}

}  // namespace

Expected<Descriptor> OpenForReading(std::string_view path) {
  if (HoldsZeroByte(path)) return kHoldsZeroByte;
  const std::string name(path);
  // Not on the pool: a missing file must fail without letting another task run.
  return OpenDescriptor([&] { return open(name.c_str(), kReadFlags); });
}

Expected<std::string> ReadFile(std::string_view path) {
  using enum FileClaim::Length;
  auto claim = FileClaim::OnPaths({path}, FileClaim::Use::kRead, kInstant);
  if (!claim.ok()) return claim.status();
  auto opened = OpenForReading(path);
  if (!opened.ok()) return opened.status();
  Descriptor& descriptor = opened.value();
  struct stat info;
  if (fstat(descriptor.number(), &info) != 0) return Status::FromErrno();
  if (S_ISDIR(info.st_mode)) return Status(EISDIR, "is a directory");
  if (!S_ISREG(info.st_mode)) {
    claim = FileClaim();
    return ReadPipeOrDevice(std::move(descriptor));
  }
  const size_t size = info.st_size;
  if (auto text = ReadSmallCachedFile(descriptor.number(), size)) {
    descriptor = {};
    claim = FileClaim();
    if (sched::Yield() == sched::Wake::kCancelled) return kCancelled;
    return std::move(*text);
  }
  if (!claim.value().is_held())
    claim = FileClaim::OnFile(FileId::Of(info), FileClaim::Use::kRead, kLasting);
  if (!claim.ok()) return claim.status();
  return RunBlocking(
      [file = std::move(descriptor), size] { return ReadToEnd(file.number(), size); });
}

FileReader::FileReader(Descriptor descriptor)
    : descriptor_(std::make_shared<Descriptor>(std::move(descriptor))),
      readiness_(descriptor_->number(), Readiness::To::kRead),
      is_pollable_(IsPollable(descriptor_->number())),
      next_block_size_(kBlockSize) {}

Status FileReader::Account(long count) {
  if (count < 0) return errno == EAGAIN ? kOk : Status::FromErrno();
  input_.Commit(count);
  return count == 0 ? kEndOfInput : kOk;
}

Status FileReader::Fill() {
  if (descriptor_ == nullptr) return kClosed;
  if (is_pollable_) return FillWhenReady();
  if (job_ != nullptr) return FillFromPool();
  const size_t size = std::exchange(next_block_size_, std::min(4 * next_block_size_, kBlockSize));
  char* room = input_.Reserve(size);
  if (MayBlock()) return Account(ReadRetrying(descriptor_->number(), room, size));
  // Some kernels give 0 for data that is not cached, so only the pool's read may declare the end.
  if (const ssize_t count = ReadIfCached(descriptor_->number(), room, size, -1); count > 0) {
    input_.Commit(count);
    return Waiters::StatusOf(sched::Yield());
  }
  job_ = RunOnPool([file = descriptor_]() -> Expected<std::string> {
    std::string block;
    if (ReadOnto(block, file->number(), kBlockSize) < 0) return Status::FromErrno();
    return block;
  });
  return FillFromPool();
}

// A cancelled task leaves the job here, and the next reader gets its bytes.
Status FileReader::FillFromPool() {
  const auto job = job_;
  if (const Status status = job->Await(); !status.ok()) return status;
  if (job != job_) return kOk;  // Another task took it, or closed the file.
  job_ = nullptr;
  if (!job->result().ok()) return job->result().status();
  input_.Append(job->result().value());
  return job->result().value().empty() ? kEndOfInput : kOk;
}

// Polling first keeps a blocking descriptor from blocking, and waits for a FIFO's first writer.
Status FileReader::FillWhenReady() {
  pollfd query{.fd = descriptor_->number(), .events = POLLIN};
  if (poll(&query, 1, MayBlock() ? -1 : 0) <= 0) return MayBlock() ? kOk : readiness_.Await();
  const Status status = Account(ReadRetrying(query.fd, input_.Reserve(kBlockSize), kBlockSize));
  return status.ok() ? Waiters::StatusOf(sched::Yield()) : status;
}

Expected<int64_t> FileReader::Seek(int64_t offset, int whence) {
  while (job_ != nullptr) {
    if (FillFromPool() == kCancelled) return kCancelled;
  }
  if (descriptor_ == nullptr) return kClosed;
  if (whence == SEEK_CUR && __builtin_sub_overflow(offset, input_.size(), &offset))
    return Status(EINVAL);
  const int64_t position = lseek(descriptor_->number(), offset, whence);
  if (position < 0) return Status::FromErrno();
  Discard();
  next_block_size_ = kBlockSizeAfterSeek;
  return position;
}

void FileReader::Close() {
  readiness_.Close();
  descriptor_ = nullptr;
  job_ = nullptr;
  Discard();
  input_.Trim();
}

FileReader& StandardInput() {
  [[clang::no_destroy]] static FileReader reader{Descriptor(STDIN_FILENO)};
  return reader;
}

}  // namespace fw::io
