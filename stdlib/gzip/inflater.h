// Decodes gzip or zlib data as its bytes arrive. The only file that includes zlib.
//
// Invariant: the output is bounded by the caller's limit, however well the input is compressed.

#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/io/status.h"

struct z_stream_s;

namespace fw::stdlib {

class Inflater {
 public:
  Inflater();
  ~Inflater();

  // Moves on through `compressed` and appends to `plain`, until that is longer than `limit`.
  io::Status Feed(std::string_view& compressed, std::string& plain, size_t limit);
  // Fails if the input stopped short of its checksum.
  io::Status Finish() const;
  // How many bytes it has taken.
  size_t position() const { return position_; }

 private:
  io::Status Failure() const;

  std::unique_ptr<z_stream_s> stream_;
  size_t position_ = 0;
  bool is_after_member_ = false;
  bool has_whole_member_ = false;
};

}  // namespace fw::stdlib
