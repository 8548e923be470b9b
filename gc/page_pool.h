// Hands out runs of pages, lowest first, within the heap's limit.
//
// Invariant: a free page is either spare, and holds memory with anything in it, or holds none and
// reads as zero. Taken and spare pages together stay within the limit.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "gc/arena.h"
#include "gc/page.h"

namespace fw::gc {

enum class Contents : uint8_t { kZero, kAnything };

class PagePool {
 public:
  // With `max_bytes` 0, the limit is looked up once the heap is large enough for it to matter.
  PagePool(Arena& arena, size_t max_bytes);

  // Returns kNoPage if there is no room.
  PageId Take(size_t count, Contents contents);
  // Takes just these pages, if they are free.
  bool TakeAt(PageId first, size_t count, Contents contents);
  void Give(PageId first, size_t count);

  // Returns about `bytes` of the highest spare pages to the system.
  void Release(size_t bytes);

  // Makes `limit` final, however small the heap is.
  void LookUpLimit();

  // Of the process, since its owners may outlive a heap. It counts against the limit.
  static constinit inline size_t external_bytes = 0;

  size_t limit() const { return limit_; }
  size_t spare_bytes() const { return spare_ * kPageBytes; }
  size_t held_bytes() const { return (taken_ + spare_) * kPageBytes; }
  size_t peak_bytes() const { return peak_bytes_; }

 private:
  bool CanAfford(size_t count);
  void Claim(PageId first, size_t count, Contents contents);
  PageId FindRoom(size_t count);

  Arena& arena_;
  size_t limit_;
  bool limit_known_;
  size_t taken_ = 0;
  size_t spare_ = 0;
  size_t peak_bytes_ = 0;

  // No run of i + 1 free pages starts below search_from_[i], so holes are not searched again.
  std::array<PageId, 16> search_from_{};
};

}  // namespace fw::gc
