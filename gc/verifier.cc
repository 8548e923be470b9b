#include "gc/verifier.h"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>

#include "gc/references.h"

namespace fw::gc {

size_t Verifier::Record() {
  size_t work = 0;
  for (PageId id = kFirstPage; id < arena_.end(); ++id) {
    const Page& page = arena_.page(id);
    if (!page.HasCells()) continue;
    arena_.bits(id).used.ForEachStretch(0, page.CellCount(), [&](size_t first, size_t end) {
      for (size_t index = first; index < end; ++index) {
        const std::byte* cell = arena_.address(id) + index * page.CellBytes();
        work += RecordCell(reinterpret_cast<const Cell*>(cell), page.CellBytes());
      }
    });
  }
  return work;
}

size_t Verifier::RecordCell(const Cell* cell, size_t bytes) {
  ForEachReference(cell, {.cell_bytes = bytes}, [&](size_t offset) {
    const Word target = WordAt(cell, offset);
    if (space_.IsWhite(target)) edges_.push_back({cell, offset, target});
  });
  return cell->layout->runs.empty() ? sizeof(Cell) : bytes;
}

void Verifier::Check() {
  for (const auto& [holder, offset, target] : edges_) {
    if (space_.IsWhite(reinterpret_cast<Word>(holder)) || !space_.IsWhite(target)) continue;
    std::fprintf(stderr,
                 "gc: missed barrier: offset %zu of cell %p (layout %p) %s %#" PRIx64
                 ", which was not marked\n",
                 offset, static_cast<const void*>(holder), static_cast<const void*>(holder->layout),
                 WordAt(holder, offset) == target ? "holds" : "held", target);
    std::abort();
  }
  edges_.clear();
}

}  // namespace fw::gc
