#include "gc/arena.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "gc/poison.h"
#include "gc/small_pages.h"

namespace fw::gc {
namespace {

constexpr size_t kHugePageBytes = 2 * kMiB;
constexpr size_t kHugeCellBytes = 2 * kHugePageBytes;
constexpr size_t kMinCapacity = 8 * kMiB;
constexpr size_t kKeptMarkStackBytes = 64 * kKiB;

constexpr PageId kEndOfSmallHeap = kFirstPage + 3 * kMiB / kPageBytes;
constexpr size_t kPagesMappedAtOnce = 256 * kKiB / kPageBytes;

size_t MappingBytes(size_t capacity) {
  const size_t tables = (kCardMask + 1) + 2 * sizeof(PageSet) +
                        capacity / kPageBytes * (sizeof(Page) + sizeof(PageBits)) +
                        capacity / kGranule * sizeof(uint32_t);
  // Compiled code may read a field of a cell that turns out to be too short for it.
  return tables + kHugePageBytes + capacity + kPageBytes;
}

// Under a limit on address space, stacks and malloc need their share.
size_t WantedCapacity() {
  rlimit limit{.rlim_cur = RLIM_INFINITY, .rlim_max = RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return std::min<size_t>(kMaxHeapBytes, limit.rlim_cur / 3);
}

uintptr_t RoundUp(uintptr_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

template <class T>
T* Carve(std::byte*& next, size_t count) {
  T* table = reinterpret_cast<T*>(next);
  next += count * sizeof(T);
  return table;
}

// Discards the whole system pages within the range.
void Discard(void* first, size_t bytes) {
  const auto unit = static_cast<size_t>(getpagesize());
  const auto address = reinterpret_cast<uintptr_t>(first);
  const size_t skipped = RoundUp(address, unit) - address;
  if (bytes < skipped + unit) return;
  madvise(static_cast<std::byte*>(first) + skipped, (bytes - skipped) / unit * unit, MADV_DONTNEED);
}

}  // namespace

Arena::Arena() {
  for (size_t wanted = WantedCapacity(); mapping_.empty(); wanted /= 2) {
    if (wanted < kMinCapacity) throw std::bad_alloc();
    capacity_ = wanted / kHugePageBytes * kHugePageBytes;
    void* memory = mmap(nullptr, MappingBytes(capacity_), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory != MAP_FAILED) mapping_ = {static_cast<std::byte*>(memory), MappingBytes(capacity_)};
  }
  // Where huge pages are the default, the first touch of each table would clear 2 MiB.
  madvise(mapping_.data(), mapping_.size(), MADV_NOHUGEPAGE);

  std::byte* next = mapping_.data();
  cards_ = Carve<uint8_t>(next, kCardMask + 1);
  bits_ = Carve<PageBits>(next, capacity_ / kPageBytes);
  mark_stack_ = Carve<uint32_t>(next, capacity_ / kGranule);
  page_sets_ = Carve<PageSet>(next, 2);
  pages_ = Carve<Page>(next, capacity_ / kPageBytes);
  const auto tables_end = reinterpret_cast<uintptr_t>(next);
  base_ = next + (RoundUp(tables_end, kHugePageBytes) - tables_end);
  fast = {.base = base_, .cards = cards_};
}

Arena::~Arena() {
  fast = {};
  Unpoison(base_, end_ * kPageBytes);
  munmap(mapping_.data(), mapping_.size());
}

void Arena::Prepare(PageId first, size_t count) {
  const auto end = static_cast<PageId>(first + count);
  if (end_ <= kEndOfSmallHeap && end > kEndOfSmallHeap) {
    // Starting a child process would otherwise copy the page tables of the whole heap.
    madvise(address(kEndOfSmallHeap), capacity_ - kEndOfSmallHeap * kPageBytes, MADV_DONTFORK);
  }
  // A heap that has grown this far is growing fast, and one call costs much less than the faults.
  const size_t stretch = RoundUp(first, kPagesMappedAtOnce);
  if (end > end_ && first >= kEndOfSmallHeap && count <= kPagesMappedAtOnce && stretch < end)
    madvise(address(stretch), kPagesMappedAtOnce * kPageBytes, MADV_POPULATE_WRITE);
  end_ = std::max(end_, end);

  // The first touch of a huge page can stall for milliseconds, so only a huge cell gets them.
  if (count * kPageBytes >= kHugeCellBytes)
    madvise(address(first), count * kPageBytes, MADV_HUGEPAGE);
}

void PreferSmallPages(Cell* cell, size_t bytes) {
  if (bytes >= kHugeCellBytes) madvise(cell, bytes, MADV_NOHUGEPAGE);
}

void Arena::DiscardPages(PageId first, size_t count) const {
  // The system's pages may be larger than ours, and then the edges have to be cleared by hand.
  if (static_cast<size_t>(getpagesize()) > kPageBytes) {
    Unpoison(address(first), count * kPageBytes);
    std::fill_n(address(first), count * kPageBytes, std::byte{0});
  }
  madvise(address(first), count * kPageBytes, MADV_NOHUGEPAGE);
  Discard(address(first), count * kPageBytes);
  Discard(&bits_[first], count * sizeof(PageBits));
}

void Arena::DiscardMarkStack() const {
  const size_t reachable_bytes = end_ * kPageBytes / kGranule * sizeof(uint32_t);
  if (end_ <= kEndOfSmallHeap) return;
  Discard(mark_stack_ + kKeptMarkStackBytes / sizeof(uint32_t),
          reachable_bytes - kKeptMarkStackBytes);
}

}  // namespace fw::gc
