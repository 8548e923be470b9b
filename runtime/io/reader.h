// Buffered reading by line or by count, from a file, a pipe or a socket.
//
// Invariant: a returned view is valid until the next read or wait. A read that fails consumes
// nothing. A reader lives off the task's stack, and outlives the tasks that wait on it.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/base/text_limit.h"
#include "runtime/io/buffer.h"
#include "runtime/io/status.h"

namespace fw::io {

inline constexpr Status kTooLong(EMSGSIZE, "longer than the limit");

class Reader {
 public:
  virtual ~Reader() = default;

  // Each returns kEndOfInput at the end, and kTooLong for more than a string can hold.
  // Without its "\n" or "\r\n". A last line with neither counts.
  Expected<std::string_view> ReadLine(size_t limit = kLongestString);
  // At least one byte, unless `max` is 0.
  Expected<std::string_view> Read(size_t max);
  Expected<std::string_view> ReadExactly(size_t count);

  // All that is left, which may be nothing.
  Expected<std::string_view> ReadAll();

  // For parsers: what has arrived, and a wait for more. Fill may return kOk with nothing added.
  Buffer& input() { return input_; }
  virtual Status Fill() = 0;

 protected:
  void Discard() { Take(input_.size()); }

  Buffer input_;

 private:
  std::string_view Take(size_t count) {
    ++takes_;
    return input_.Consume(count);
  }

  uint32_t takes_ = 0;  // Tells a search that another task has read meanwhile.
};

}  // namespace fw::io
