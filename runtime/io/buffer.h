// A queue of bytes: appended at the back, consumed from the front.
//
// Invariant: consuming moves nothing, so a view stays valid until the next append or trim.

#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>

namespace fw::io {

class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  bool empty() const { return start_ == end_; }
  size_t size() const { return end_ - start_; }
  size_t capacity() const { return capacity_; }
  std::string_view view() const { return {bytes_.get() + start_, size()}; }

  // Room for `count` more bytes, which Commit then adds. Throws std::bad_alloc.
  char* Reserve(size_t count) {
    if (capacity_ - end_ < count) MakeRoom(count);
    return bytes_.get() + end_;
  }
  void Commit(size_t count) { end_ += count; }

  void Append(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(Reserve(bytes.size()), bytes.data(), bytes.size());
    Commit(bytes.size());
  }

  std::string_view Consume(size_t count) {
    const std::string_view taken = view().substr(0, count);
    start_ += taken.size();
    if (empty()) Clear();
    return taken;
  }

  void Clear() { start_ = end_ = 0; }

  // Frees the memory of an empty buffer that has more than `capacity`.
  void Trim(size_t capacity = 0) {
    if (!empty() || capacity_ <= capacity) return;
    bytes_.reset();
    capacity_ = 0;
  }

  void Swap(Buffer& other) {
    std::swap(bytes_, other.bytes_);
    std::swap(start_, other.start_);
    std::swap(end_, other.end_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  [[gnu::noinline]] void MakeRoom(size_t count) {
    const std::string_view kept = view();
    if (kept.size() + count <= capacity_ && kept.size() <= start_) {
      kept.copy(bytes_.get(), kept.size());
    } else {
      const size_t capacity = 2 * kept.size() + count;
      auto larger = std::make_unique_for_overwrite<char[]>(capacity);
      kept.copy(larger.get(), kept.size());
      bytes_ = std::move(larger);
      capacity_ = capacity;
    }
    start_ = 0;
    end_ = kept.size();
  }

  std::unique_ptr<char[]> bytes_;
  size_t start_ = 0;
  size_t end_ = 0;
  size_t capacity_ = 0;
};

}  // namespace fw::io
