// Marks cells and follows their references, a bounded amount at a time.
//
// Invariant: a cell is pushed as it stops being white, so at most once in a cycle, and the mark
// stack has room for every cell. Marking therefore neither recurses nor allocates.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "gc/arena.h"
#include "gc/layout.h"
#include "gc/page.h"
#include "gc/references.h"

namespace fw::gc {

// Work is counted in bytes scanned.
class Marker {
 public:
  explicit Marker(Arena& arena) : arena_(arena) {}

  void Begin();

  // Marks the cell that `word` refers to, if there is one and it is white.
  void Mark(Word word) { frontier_.Mark(word); }
  void MarkConservatively(std::span<const Word> words);

  // Marks from the old cells on the dirty cards of a page, and cleans them. Returns the work done.
  size_t ScanCards(PageId id);

  // Scans marked cells until none waits or about `budget` is spent. Returns the work done.
  size_t Drain(size_t budget);
  bool drained() const { return frontier_.top == arena_.mark_stack(); }

 private:
  // All that marking a word needs. The hot loops work on a copy, which stays in registers.
  struct Frontier {
    void Mark(Word word, bool has_references = true);
    // A word that a layout offers is surely a reference, so its promise of a leaf holds.
    void MarkSlot(Word word) {
      Mark(word, word < kLowestPacked || word % (Word{1} << kPackedShift) >= kLeafBelow);
    }
    void Push(size_t offset) { *top++ = offset / kGranule; }
    size_t Pop() { return *--top * kGranule; }

    const std::byte* base = nullptr;
    size_t extent = 0;  // Cells beyond it were made since marking began, and so are not white.
    const Page* pages = nullptr;
    PageBits* bits = nullptr;
    uint32_t* top = nullptr;
  };

  // Where the slots of a short cell are: a bit for each of its words.
  struct Shape {
    const Layout* layout = nullptr;
    size_t cell_bytes = 0;
    Word plain = 0;
    Word tagged = 0;
  };
  static constexpr size_t kMaxShapeBytes = 64 * sizeof(Word);

  const Shape& ShapeOf(const Layout* layout, size_t cell_bytes);
  static Shape MakeShape(const Layout* layout, size_t cell_bytes);
  void ScanShort(Frontier& frontier, const Cell* cell, size_t cell_bytes);
  size_t ScanLong(size_t offset);
  void ScanPart(const Cell* cell, CellPart part);
  size_t ScanOldCells(PageId id);
  void ScanOld(PageId head, size_t index, CellPart part);
  size_t ScanCard(PageId head, size_t from);

  Arena& arena_;
  Frontier frontier_;
  std::array<Shape, 64> shapes_;  // A cache.
};

[[gnu::always_inline]] inline void Marker::Frontier::Mark(Word word, bool has_references) {
  const size_t offset = OffsetOf(word, base);
  if (offset >= extent) return;
  size_t id = offset / kPageBytes;
  if (!pages[id].condemned) return;
  if (pages[id].kind == PageKind::kLargeTail) [[unlikely]] {
    id -= pages[id].span;
  }
  const size_t cell = pages[id].CellAt(offset);
  if (!bits[id].white.Test(cell)) return;
  if (has_references) Push(id * kPageBytes + cell * pages[id].small_bytes);
  bits[id].white.Clear(cell);
}

}  // namespace fw::gc
