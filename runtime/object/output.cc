#include "runtime/object/output.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "runtime/base/output_watcher.h"
#include "runtime/base/uninterrupted.h"

namespace fw {

int WriteAll(int descriptor, std::string_view text) {
  if (output_watcher != nullptr) output_watcher(descriptor, text);
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = descriptor, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

Result<> Output::WriteSlowly(std::string_view text) {
  if (buffer_ == nullptr) {
    buffer_ = std::make_unique_for_overwrite<char[]>(kCapacity);
    is_terminal_ = isatty(descriptor_) == 1;
  }
  if (text.size() > kCapacity - size_) FlushQuietly();
  if (text.size() > kCapacity) {
    if (error_ == 0) error_ = WriteAll(descriptor_, text);
  } else if (!text.empty()) {
    Append(text);
  }
  room_ = is_terminal_ ? 0 : kCapacity - size_;
  const bool ends_line = is_terminal_ && text.find('\n') != std::string_view::npos;
  return error_ != 0 || ends_line ? Flush() : Result<>();
}

void Output::FlushQuietly() noexcept {
  const Uninterrupted critical_section;
  if (error_ == 0) error_ = WriteAll(descriptor_, {buffer_.get(), size_});
  size_ = room_ = 0;
}

Result<> Output::Flush() {
  FlushQuietly();
  const int error = std::exchange(error_, 0);
  if (error == 0) return {};
  FaultPtr fault = Fail("Cannot write to standard output: {}.", std::strerror(error));
  if (error == EPIPE) fault->cause = Fault::Cause::kOutputClosed;
  return fault;
}

}  // namespace fw
