// The heap is cut into pages. One holds small cells of a single size, or part of one large cell.
//
// Invariant: all that the collector records about a page lies beside the heap, not in it, and is
// zero while the page is free. So sweeping touches no cell.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "gc/bitmap.h"
#include "gc/heap.h"
#include "gc/layout.h"

namespace fw::gc {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

inline constexpr size_t kMaxSmallBytes = kPageBytes / 2;
inline constexpr size_t kCardBytes = size_t{1} << kCardShift;
inline constexpr size_t kCardsPerPage = kPageBytes / kCardBytes;
inline constexpr size_t kMaxHeapBytes = (kCardMask + 1) * kCardBytes;

using PageId = uint32_t;
inline constexpr PageId kNoPage = 0;

// The pages that would pack below kLowestPacked are never used.
inline constexpr PageId kFirstPage = (kLowestPacked >> kPackedShift) * kGranule / kPageBytes;

// Where in the heap `word` points. If it is no reference, the result is outside the pages in use.
inline size_t OffsetOf(Word word, const std::byte* base) {
  return word >= kLowestPacked ? (word >> kPackedShift) * kGranule
                               : word - reinterpret_cast<uintptr_t>(base);
}

enum class PageKind : uint8_t { kFree, kSmall, kLargeHead, kLargeTail };

struct Page {
  // The cell that holds the byte at `offset` in the heap. A large cell is its head's cell 0.
  size_t CellAt(size_t offset) const { return offset % kPageBytes * reciprocal >> 32; }
  size_t CellCount() const { return kind == PageKind::kSmall ? CellAt(kPageBytes - 1) + fills : 1; }
  size_t CellBytes() const { return kind == PageKind::kSmall ? small_bytes : span * kPageBytes; }
  bool HasCells() const { return kind == PageKind::kSmall || kind == PageKind::kLargeHead; }

  uint32_t reciprocal;  // 2^32 / small_bytes, rounded up.
  uint32_t span;        // A head's length in pages, or a tail's distance from its head.
  PageId next;          // In the list of young pages, or of those with room.
  uint16_t small_bytes;
  uint16_t old_cells;  // How many survived its last sweep.
  PageKind kind;
  bool fills;      // Its cells leave no slack at the end.
  bool condemned;  // It may have white cells. Tails always say so, and leave it to their head.
  bool young;      // It has been allocated from since it was last swept.
};

using CellBits = Bitmap<kPageBytes / kGranule>;

// A cell is white from its allocation until it is marked, and then stays marked, which is to say
// old, until a major cycle whitens it again. Only a used cell is white.
struct PageBits {
  CellBits white;
  CellBits used;
};

// Each size up to kMaxInlineBytes is a class. The rest are the largest that fit a page so many
// times.
inline constexpr size_t kInlineClasses = kMaxInlineBytes / kGranule + 1;
inline constexpr auto kClassBytes = [] {
  constexpr std::array kCellsPerPage{56, 48, 42, 36, 32, 28, 24, 21, 18, 16,
                                     14, 12, 10, 8,  7,  6,  5,  4,  3,  2};
  std::array<uint16_t, kInlineClasses + kCellsPerPage.size()> bytes{};
  size_t next = 0;
  for (; next < kInlineClasses; ++next) bytes[next] = next * kGranule;
  for (const int cells : kCellsPerPage) bytes[next++] = kPageBytes / cells / kGranule * kGranule;
  return bytes;
}();

inline size_t ClassFor(size_t small_bytes) {
  static constexpr auto kByGranules = [] {
    std::array<uint8_t, kMaxSmallBytes / kGranule + 1> classes{};
    uint8_t size_class = 1;
    for (size_t granules = 0; granules < classes.size(); ++granules) {
      if (granules * kGranule > kClassBytes[size_class]) ++size_class;
      classes[granules] = size_class;
    }
    return classes;
  }();
  return kByGranules[(small_bytes + kGranule - 1) / kGranule];
}

}  // namespace fw::gc
