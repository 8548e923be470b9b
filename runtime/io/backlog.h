// Output that a slow peer has yet to take.
//
// Invariant: equal large blocks are stored once, however many backlogs hold them.

#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/io/buffer.h"

namespace fw::io {

// An immutable copy of some bytes. It is never null.
using SharedBytes = std::shared_ptr<const std::string>;

// Interns `bytes`: while one copy lives, asking for equal bytes gives the same copy.
SharedBytes Share(std::string_view bytes);

class Backlog {
 public:
  // A block of up to this size is cheaper to copy than to share.
  static constexpr size_t kLargestCopied = size_t{16} << 10;

  bool empty() const { return size_ == 0; }
  size_t size() const { return size_; }

  // Adds `bytes`, less the first `sent` of them.
  void Append(std::string_view bytes, size_t sent = 0);
  // Removes up to `max` bytes from the front. The view is valid until the next call.
  std::string_view Take(size_t max);
  void Clear() {
    pieces_.clear();
    size_ = 0;
  }

 private:
  struct Piece {
    SharedBytes block;
    std::string_view rest_of_block;
    Buffer tail;  // The small writes that followed the block.
  };

  std::list<Piece> pieces_;
  size_t size_ = 0;
};

}  // namespace fw::io
