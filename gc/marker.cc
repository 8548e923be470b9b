#include "gc/marker.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace fw::gc {
namespace {

// A longer cell is scanned this much at a time.
constexpr size_t kChunkBytes = 4 * kKiB;

// How many cells are on their way from memory while one is scanned.
constexpr size_t kPrefetchDepth = 16;

// The cost of finding that a page's cards are clean, and which cells of a dirty card are old.
constexpr size_t kGlanceWork = 8;
constexpr size_t kCardWork = 32;

// If a page's old cells take no more, it is quicker to scan them all than to go by its cards.
constexpr size_t kSparseBytes = 1 * kKiB;

bool AnyDirty(std::span<const uint8_t, kCardsPerPage> cards) {
  std::array<Word, kCardsPerPage / sizeof(Word)> words{};
  std::memcpy(words.data(), cards.data(), cards.size());
  Word any = 0;
  for (const Word word : words) any |= word;
  return any != 0;
}

}  // namespace

void Marker::Begin() {
  frontier_ = {.base = arena_.base(),
               .extent = arena_.end() * kPageBytes,
               .pages = &arena_.page(0),
               .bits = &arena_.bits(0),
               .top = arena_.mark_stack()};
  // A layout with no cells left may have been replaced by another at the same address.
  for (Shape& shape : shapes_) shape.layout = nullptr;
}

// A stack has poisoned gaps between its variables.
[[clang::no_sanitize("address")]] void Marker::MarkConservatively(std::span<const Word> words) {
  Frontier frontier = frontier_;
  for (const Word word : words) frontier.Mark(word);
  frontier_.top = frontier.top;
}

[[gnu::noinline]] Marker::Shape Marker::MakeShape(const Layout* layout, size_t cell_bytes) {
  Shape shape{.layout = layout, .cell_bytes = cell_bytes};
  ForEachSlot(*layout, {.cell_bytes = cell_bytes}, [&](size_t offset, bool tagged) {
    (tagged ? shape.tagged : shape.plain) |= Word{1} << (offset / sizeof(Word));
  });
  return shape;
}

inline const Marker::Shape& Marker::ShapeOf(const Layout* layout, size_t cell_bytes) {
  const size_t hash = reinterpret_cast<uintptr_t>(layout) / alignof(Layout) + cell_bytes / kGranule;
  Shape& shape = shapes_[hash % shapes_.size()];
  if (shape.layout != layout || shape.cell_bytes != cell_bytes) [[unlikely]] {
    shape = MakeShape(layout, cell_bytes);
  }
  return shape;
}

[[gnu::always_inline]] inline void Marker::ScanShort(Frontier& frontier, const Cell* cell,
                                                     size_t cell_bytes) {
  const Shape& shape = ShapeOf(cell->layout, cell_bytes);
  for (Word slots = shape.plain; slots != 0; slots &= slots - 1) {
    frontier.MarkSlot(WordAt(cell, std::countr_zero(slots) * sizeof(Word)));
  }
  for (Word slots = shape.tagged; slots != 0; slots &= slots - 1) {
    const size_t offset = std::countr_zero(slots) * sizeof(Word);
    if (HasReferenceTag(cell, offset)) frontier.MarkSlot(WordAt(cell, offset));
  }
}

void Marker::ScanPart(const Cell* cell, CellPart part) {
  Frontier frontier = frontier_;
  ForEachReference(cell, part, [&](size_t offset) { frontier.MarkSlot(WordAt(cell, offset)); });
  frontier_.top = frontier.top;
}

// Scans the chunk of a long cell that starts at `offset`, leaving the rest on the stack.
size_t Marker::ScanLong(size_t offset) {
  const PageId head = arena_.HeadOf(offset / kPageBytes);
  const Page& page = arena_.page(head);
  const size_t start = head * kPageBytes + page.CellAt(offset) * page.small_bytes;
  const auto* cell = reinterpret_cast<const Cell*>(arena_.base() + start);
  if (cell->layout->runs.empty()) return kMaxShapeBytes;

  const size_t from = offset - start;
  const size_t to = std::min(from + kChunkBytes, page.CellBytes());
  if (to < page.CellBytes()) frontier_.Push(start + to);
  ScanPart(cell, {.cell_bytes = page.CellBytes(), .from = from, .to = to});
  return to - from;
}

size_t Marker::Drain(size_t budget) {
  Frontier frontier = frontier_;
  const uint32_t* const bottom = arena_.mark_stack();
  std::array<size_t, kPrefetchDepth> queue{};
  size_t queued = 0;
  size_t scanned = 0;
  size_t work = 0;
  while (work < budget) {
    while (queued - scanned < kPrefetchDepth && frontier.top != bottom) {
      const size_t offset = frontier.Pop();
      __builtin_prefetch(frontier.base + offset);
      queue[queued++ % kPrefetchDepth] = offset;
    }
    if (scanned == queued) break;

    const size_t offset = queue[scanned++ % kPrefetchDepth];
    const size_t bytes = frontier.pages[offset / kPageBytes].small_bytes;
    if (bytes != 0 && bytes <= kMaxShapeBytes) [[likely]] {
      ScanShort(frontier, reinterpret_cast<const Cell*>(frontier.base + offset), bytes);
      work += bytes;
    } else {
      frontier_.top = frontier.top;
      work += ScanLong(offset);
      frontier.top = frontier_.top;
    }
  }
  while (scanned != queued) frontier.Push(queue[--queued % kPrefetchDepth]);
  frontier_.top = frontier.top;
  return work;
}

size_t Marker::ScanCards(PageId id) {
  const std::span cards = arena_.cards(id);
  size_t work = kGlanceWork;
  if (!AnyDirty(cards)) return work;

  const PageId head = arena_.HeadOf(id);
  const Page& page = arena_.page(head);
  if (page.old_cells * page.CellBytes() <= kSparseBytes) {
    if (page.old_cells != 0) work += ScanOldCells(id);
  } else {
    for (size_t card = 0; card < cards.size(); ++card) {
      if (cards[card] != 0) work += ScanCard(head, (id - head) * kPageBytes + card * kCardBytes);
    }
  }
  std::ranges::fill(cards, 0);
  return work;
}

// Of a page of small cells. Returns the work done.
size_t Marker::ScanOldCells(PageId id) {
  const Page& page = arena_.page(id);
  const PageBits& bits = arena_.bits(id);
  for (size_t first = 0; first < page.CellCount(); first += CellBits::kWordBits) {
    const size_t word = first / CellBits::kWordBits;
    for (Word old = bits.used.words[word] & ~bits.white.words[word]; old != 0; old &= old - 1)
      ScanOld(id, first + std::countr_zero(old), {.cell_bytes = page.small_bytes});
  }
  return page.old_cells * page.CellBytes();
}

void Marker::ScanOld(PageId head, size_t index, CellPart part) {
  const auto* cell = reinterpret_cast<const Cell*>(arena_.address(head) + index * part.cell_bytes);
  if (cell->layout == nullptr) return;  // Still waiting in an open run.
  part.cell_bytes <= kMaxShapeBytes ? ScanShort(frontier_, cell, part.cell_bytes)
                                    : ScanPart(cell, part);
}

// `from` is the card's offset from the start of `head`. Returns the work done.
size_t Marker::ScanCard(PageId head, size_t from) {
  const Page& page = arena_.page(head);
  const PageBits& bits = arena_.bits(head);
  const size_t bytes = page.CellBytes();
  const size_t to = from + kCardBytes;
  size_t work = kCardWork;
  const size_t first = page.CellAt(from);
  const size_t count = page.CellAt(to - 1) + 1 - first;
  for (Word old = bits.used.Extract(first, count) & ~bits.white.Extract(first, count); old != 0;
       old &= old - 1) {
    const size_t index = first + std::countr_zero(old);
    const size_t start = index * bytes;
    ScanOld(head, index,
            {.cell_bytes = bytes, .from = from - std::min(from, start), .to = to - start});
    work += std::min(bytes, kCardBytes);
  }
  return work;
}

}  // namespace fw::gc
