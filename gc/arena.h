// The one reservation of address space: the heap's pages and every table that describes them.
//
// Invariant: each table has room for the whole heap, so the collector never allocates to do its
// work. The system supplies memory only where it is touched.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "gc/bitmap.h"
#include "gc/page.h"

namespace fw::gc {

using PageSet = Bitmap<kMaxHeapBytes / kPageBytes>;

class Arena {
 public:
  // Publishes the base and the cards in `fast`. Throws std::bad_alloc if nothing can be reserved.
  Arena();
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  size_t capacity() const { return capacity_; }
  std::byte* base() const { return base_; }
  std::byte* address(PageId id) const { return base_ + id * kPageBytes; }
  Page& page(PageId id) const { return pages_[id]; }
  PageBits& bits(PageId id) const { return bits_[id]; }
  PageSet& taken_pages() const { return page_sets_[0]; }
  PageSet& spare_pages() const { return page_sets_[1]; }

  // Has an entry for every cell that the heap could hold.
  uint32_t* mark_stack() const { return mark_stack_; }

  std::span<uint8_t, kCardsPerPage> cards(PageId id) const {
    const uintptr_t first = reinterpret_cast<uintptr_t>(address(id)) >> kCardShift & kCardMask;
    return std::span<uint8_t, kCardsPerPage>(cards_ + first, kCardsPerPage);
  }

  // The page that describes the cells of `id`: itself, or the head of its large cell.
  PageId HeadOf(PageId id) const {
    return pages_[id].kind == PageKind::kLargeTail ? id - pages_[id].span : id;
  }

  // One past the highest page ever used.
  PageId end() const { return end_; }

  // Tells the system how pages that are about to be taken will be used.
  void Prepare(PageId first, size_t count);

  // These hand memory back to the system. It reads as zero afterwards.
  void DiscardPages(PageId first, size_t count) const;
  void DiscardMarkStack() const;

 private:
  std::span<std::byte> mapping_;
  size_t capacity_ = 0;
  std::byte* base_ = nullptr;
  uint8_t* cards_ = nullptr;
  Page* pages_ = nullptr;
  PageBits* bits_ = nullptr;
  PageSet* page_sets_ = nullptr;
  uint32_t* mark_stack_ = nullptr;
  PageId end_ = kFirstPage;
};

}  // namespace fw::gc
