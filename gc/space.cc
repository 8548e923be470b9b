#include "gc/space.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "gc/poison.h"

namespace fw::gc {
namespace {

// A page with less than this share free is not worth its short runs.
constexpr size_t kLeastRoomDivisor = 8;

// As a word it is neither an address that can be read nor a packed reference to a cell.
constexpr int kDeadByte = 0x7B;

Page SmallPage(uint16_t cell_bytes) {
  return {.reciprocal = UINT32_MAX / cell_bytes + 1,
          .small_bytes = cell_bytes,
          .kind = PageKind::kSmall,
          .fills = kPageBytes % cell_bytes == 0};
}

}  // namespace

size_t CellSizeFor(size_t bytes) {
  if (bytes <= kMaxSmallBytes) return kClassBytes[ClassFor(bytes)];
  return bytes > kMaxHeapBytes ? bytes : (bytes + kPageBytes - 1) / kPageBytes * kPageBytes;
}

Cell* Space::TryAllocate(size_t bytes, Contents contents) {
  if (bytes > kMaxSmallBytes) return TryAllocateLarge(bytes, contents);
  const size_t size_class = ClassFor(bytes);
  FreeRun& free = run(size_class);
  if (free.next == free.end && !OpenRun(size_class)) return nullptr;
  return reinterpret_cast<Cell*>(std::exchange(free.next, free.next + kClassBytes[size_class]));
}

Cell* Space::TryAllocateLarge(size_t bytes, Contents contents) {
  if (bytes > kMaxHeapBytes) return nullptr;
  const auto count = static_cast<uint32_t>(CellSizeFor(bytes) / kPageBytes);
  const PageId head = pool_.Take(count, contents);
  if (head == kNoPage) return nullptr;
  arena_.page(head) = {.span = 1, .kind = PageKind::kLargeHead};
  Lengthen(head, count);
  MakeYoung(head);
  MarkUsed(head, 0, 1);
  return reinterpret_cast<Cell*>(arena_.address(head));
}

bool Space::TryExtend(const std::byte* inside, size_t bytes) {
  const PageId head = arena_.HeadOf((inside - arena_.base()) / kPageBytes);
  const Page& page = arena_.page(head);
  if (page.kind != PageKind::kLargeHead || bytes > kMaxHeapBytes) return false;
  const size_t span = (inside - arena_.address(head) + bytes + kPageBytes - 1) / kPageBytes;
  if (span <= page.span) return true;
  const size_t added = span - page.span;
  const bool is_traced = !reinterpret_cast<const Cell*>(arena_.address(head))->layout->runs.empty();
  if (!pool_.TakeAt(head + page.span, added, is_traced ? Contents::kZero : Contents::kAnything))
    return false;
  Lengthen(head, span);
  allocated_bytes_ += added * kPageBytes;
  old_bytes_ += page.old_cells * added * kPageBytes;
  return true;
}

void Space::Lengthen(PageId head, uint32_t span) {
  for (uint32_t i = std::exchange(arena_.page(head).span, span); i < span; ++i) {
    arena_.page(head + i) = {.span = i, .kind = PageKind::kLargeTail, .condemned = true};
  }
}

bool Space::OpenRun(size_t size_class) {
  SizeClass& state = classes_[size_class];
  while (state.current != kNoPage || TurnPage(size_class)) {
    const Page& page = arena_.page(state.current);
    const CellBits& used = arena_.bits(state.current).used;
    const size_t first = used.FindClear(state.next_cell, page.CellCount());
    if (first == page.CellCount()) {
      state.current = kNoPage;
      continue;
    }
    state.next_cell = stress_ ? first + 1 : used.FindSet(first, page.CellCount());
    MarkUsed(state.current, first, state.next_cell);

    std::byte* start = arena_.address(state.current) + first * page.small_bytes;
    const size_t bytes = (state.next_cell - first) * page.small_bytes;
    Unpoison(start, bytes);
    if (page.old_cells != 0) std::memset(start, 0, bytes);  // Otherwise it came zeroed.
    run(size_class) = {.next = start, .end = start + bytes};
    return true;
  }
  return false;
}

bool Space::TurnPage(size_t size_class) {
  SizeClass& state = classes_[size_class];
  PageId id = state.with_room;
  if (id != kNoPage) {
    state.with_room = arena_.page(id).next;
  } else {
    id = pool_.Take(1, Contents::kZero);
    if (id == kNoPage) return false;
    arena_.page(id) = SmallPage(kClassBytes[size_class]);
    Poison(arena_.address(id), kPageBytes);
  }
  MakeYoung(id);
  state.current = id;
  state.next_cell = 0;
  return true;
}

void Space::MakeYoung(PageId id) {
  Page& page = arena_.page(id);
  page.young = true;
  page.condemned = true;
  page.next = std::exchange(young_pages_, id);
}

void Space::MarkUsed(PageId id, size_t first_cell, size_t end_cell) {
  PageBits& bits = arena_.bits(id);
  bits.used.Set(first_cell, end_cell);
  if (!fast.marking) bits.white.Set(first_cell, end_cell);
  allocated_bytes_ += (end_cell - first_cell) * arena_.page(id).CellBytes();
}

void Space::CloseRuns() {
  for (size_t size_class = 1; size_class < classes_.size(); ++size_class) {
    SizeClass& state = classes_[size_class];
    const PageId id = std::exchange(state.current, kNoPage);
    if (id == kNoPage) continue;
    const FreeRun unused = std::exchange(run(size_class), {});
    const auto bytes = static_cast<size_t>(unused.end - unused.next);
    const size_t first = state.next_cell - bytes / kClassBytes[size_class];
    arena_.bits(id).used.Clear(first, state.next_cell);
    arena_.bits(id).white.Clear(first, state.next_cell);
    allocated_bytes_ -= bytes;
    Poison(unused.next, bytes);
  }
}

bool Space::IsWhite(Word word) const {
  const size_t offset = OffsetOf(word, arena_.base());
  if (offset >= arena_.end() * kPageBytes) return false;
  const PageId id = arena_.HeadOf(offset / kPageBytes);
  return arena_.bits(id).white.Test(arena_.page(id).CellAt(offset));
}

void Space::Whiten(PageId id) {
  if (!arena_.page(id).HasCells()) return;
  arena_.page(id).condemned = true;
  arena_.bits(id).white = arena_.bits(id).used;
}

void Space::SweepYoung() {
  while (young_pages_ != kNoPage) {
    Sweep(std::exchange(young_pages_, arena_.page(young_pages_).next));
  }
}

void Space::BeginFullSweep() {
  for (; young_pages_ != kNoPage; young_pages_ = arena_.page(young_pages_).next) {
    arena_.page(young_pages_).young = false;
  }
  classes_.fill({});
}

void Space::SweepOld(PageId id) {
  // A young page was taken after marking ended: its white cells are new, not dead.
  if (arena_.page(id).HasCells() && !arena_.page(id).young) Sweep(id);
}

void Space::Sweep(PageId id) {
  Page& page = arena_.page(id);
  PageBits& bits = arena_.bits(id);
  if (stress_ || kPoisons) SpoilWhiteCells(id);

  size_t survivors = 0;
  for (size_t i = 0; i * CellBits::kWordBits < page.CellCount(); ++i) {
    bits.used.words[i] &= ~std::exchange(bits.white.words[i], 0);
    survivors += std::popcount(bits.used.words[i]);
  }
  old_bytes_ -= page.old_cells * page.CellBytes();
  old_bytes_ += survivors * page.CellBytes();
  page.old_cells = survivors;
  page.young = false;
  page.condemned = false;

  if (survivors == 0) {
    Free(id);
  } else if ((page.CellCount() - survivors) * kLeastRoomDivisor >= page.CellCount()) {
    page.next = std::exchange(classes_[ClassFor(page.small_bytes)].with_room, id);
  }
}

// Makes any use of a dead cell show.
void Space::SpoilWhiteCells(PageId id) {
  const Page& page = arena_.page(id);
  arena_.bits(id).white.ForEachStretch(0, page.CellCount(), [&](size_t first, size_t end) {
    std::byte* start = arena_.address(id) + first * page.CellBytes();
    const size_t bytes = (end - first) * page.CellBytes();
    if (stress_) std::memset(start, kDeadByte, std::min(bytes, kPageBytes));
    Poison(start, bytes);
  });
}

void Space::Free(PageId id) {
  Page& page = arena_.page(id);
  const size_t count = page.kind == PageKind::kSmall ? 1 : page.span;
  std::fill_n(&page, count, Page{});
  pool_.Give(id, count);
}

}  // namespace fw::gc
