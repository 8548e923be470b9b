// Finds the references in a cell from its Layout.
//
// Invariant: a reference belongs to the part of a cell that holds its own word, wherever its tag
// is, so parts that cover a cell visit each reference once.

#pragma once

#include <algorithm>
#include <cstddef>

#include "gc/layout.h"

namespace fw::gc {

// The bytes [from, to) of a cell, counted from its header.
struct CellPart {
  size_t cell_bytes = 0;
  size_t from = 0;
  size_t to = cell_bytes;
};

inline Word WordAt(const Cell* cell, size_t offset) {
  return reinterpret_cast<const Word*>(cell)[offset / sizeof(Word)];
}

// Calls `visit(offset, tagged)` for each word in `part` that may hold a reference.
template <class Visit>
[[gnu::always_inline]] inline void ForEachSlot(const Layout& layout, CellPart part, Visit visit) {
  const auto visit_row = [&](size_t first, size_t count, size_t stride, bool tagged)
                             __attribute__((always_inline)) {
                               const size_t end = std::min(part.to, first + count * stride);
                               if (first < part.from)
                                 first += (part.from - first + stride - 1) / stride * stride;
                               for (size_t offset = first; offset < end; offset += stride)
                                 visit(offset, tagged);
                             };

  const size_t size = layout.element_size;
  for (const Run& run : layout.runs) {
    const size_t elements = (part.cell_bytes - sizeof(Cell)) / size;
    const size_t first = sizeof(Cell) + run.offset + (run.tagged ? sizeof(Word) : 0);
    if (run.count == 1) {
      visit_row(first, elements, size, run.tagged);
      continue;
    }
    size_t element = (std::max(part.from, sizeof(Cell)) - sizeof(Cell)) / size;
    for (; element < elements && first + element * size < part.to; ++element) {
      visit_row(first + element * size, run.count, run.stride, run.tagged);
    }
  }
}

inline bool HasReferenceTag(const Cell* cell, size_t slot_offset) {
  return WordAt(cell, slot_offset - sizeof(Word)) >= kFirstReferenceTag;
}

// Calls `visit(offset)` for each word in `part` that holds a reference now.
template <class Visit>
void ForEachReference(const Cell* cell, CellPart part, Visit visit) {
  ForEachSlot(*cell->layout, part, [&](size_t offset, bool tagged) {
    if (!tagged || HasReferenceTag(cell, offset)) visit(offset);
  });
}

}  // namespace fw::gc
