// The cells: which are in use, where the next come from, and freeing those left white.
//
// Invariant: a cell counts as used from when its free run is opened, so the inline path keeps no
// records. Runs are closed whenever marking starts or ends, and then the bits are exact.

#pragma once

#include <array>
#include <cstddef>

#include "gc/arena.h"
#include "gc/heap.h"
#include "gc/page.h"
#include "gc/page_pool.h"

namespace fw::gc {

class Space {
 public:
  // Under `stress` every allocation takes the slow path, and dead cells are overwritten.
  Space(Arena& arena, PagePool& pool, bool stress) : arena_(arena), pool_(pool), stress_(stress) {}

  // A cell with no layout yet, or null if there is no room. It is white unless marking is on.
  Cell* TryAllocate(size_t bytes, Contents contents);
  bool TryExtend(const std::byte* inside, size_t bytes);
  void CloseRuns();

  // Whether `word` refers to a white cell.
  bool IsWhite(Word word) const;
  void Whiten(PageId id);

  // Frees the white cells of every young page.
  void SweepYoung();

  // After BeginFullSweep, each page must be given to SweepOld. Allocation may go on meanwhile.
  void BeginFullSweep();
  void SweepOld(PageId id);

  size_t allocated_bytes() const { return allocated_bytes_; }
  size_t old_bytes() const { return old_bytes_; }

 private:
  struct SizeClass {
    PageId current = kNoPage;
    PageId with_room = kNoPage;  // A list.
    size_t next_cell = 0;        // Where the search of `current` goes on.
  };

  FreeRun& run(size_t size_class) {
    return size_class < kInlineClasses ? fast.runs[size_class]
                                       : outline_runs_[size_class - kInlineClasses];
  }

  Cell* TryAllocateLarge(size_t bytes, Contents contents);
  void Lengthen(PageId head, uint32_t span);
  bool OpenRun(size_t size_class);
  bool TurnPage(size_t size_class);
  void MakeYoung(PageId id);
  void MarkUsed(PageId id, size_t first_cell, size_t end_cell);
  void Sweep(PageId id);
  void SpoilWhiteCells(PageId id);
  void Free(PageId id);

  Arena& arena_;
  PagePool& pool_;
  bool stress_;
  std::array<SizeClass, kClassBytes.size()> classes_;
  std::array<FreeRun, kClassBytes.size() - kInlineClasses> outline_runs_;
  PageId young_pages_ = kNoPage;  // A list.
  size_t allocated_bytes_ = 0;
  size_t old_bytes_ = 0;
};

}  // namespace fw::gc
