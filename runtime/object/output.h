// Buffered standard output. A terminal gets each line as it ends.

#pragma once

#include <cstring>
#include <memory>
#include <string_view>

#include "runtime/object/fault.h"

namespace fw {

class Output {
 public:
  explicit Output(int descriptor) : descriptor_(descriptor) {}

  Result<> Write(std::string_view text) {
    if (text.size() >= room_) return WriteSlowly(text);
    Append(text);
    return {};
  }

  Result<> Flush();
  // For where no fault can be raised. A failure comes back from the next Write or Flush.
  void FlushQuietly() noexcept;

 private:
  static constexpr size_t kCapacity = size_t{64} << 10;

  Result<> WriteSlowly(std::string_view text);
  void Append(std::string_view text) {
    std::memcpy(buffer_.get() + size_, text.data(), text.size());
    size_ += text.size();
    room_ -= text.size();
  }

  int descriptor_;
  int error_ = 0;
  bool is_terminal_ = false;
  std::unique_ptr<char[]> buffer_;
  size_t size_ = 0;
  size_t room_ = 0;  // Zero whenever a write has more to do than to copy.
};

// Writes all of `text` at once, even to a descriptor that does not block. Gives 0, or errno.
int WriteAll(int descriptor, std::string_view text);

}  // namespace fw
