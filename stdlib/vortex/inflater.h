// Decodes a gzip or zlib body as its bytes arrive. The only file that includes zlib.
//
// Invariant: the output is bounded by the caller's limit, however well the input is compressed.

#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/io/status.h"

struct z_stream_s;

namespace fw::stdlib::http {

class Inflater {
 public:
  // Whether it decodes this Content-Encoding.
  static bool Knows(std::string_view coding);

  Inflater();
  ~Inflater();

  // Appends to `plain`, and stops early once that is longer than `limit`.
  io::Status Feed(std::string_view compressed, std::string& plain, size_t limit);
  // Fails if the input stopped short of its checksum.
  io::Status Finish() const;

 private:
  std::unique_ptr<z_stream_s> stream_;
  bool is_mid_member_ = false;
};

}  // namespace fw::stdlib::http
