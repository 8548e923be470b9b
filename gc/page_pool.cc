#include "gc/page_pool.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "gc/memory_limit.h"
#include "gc/poison.h"

namespace fw::gc {
namespace {

// Any container has this much, so a short script never reads its limit.
constexpr size_t kAlwaysAvailable = 8 * kMiB;

}  // namespace

PagePool::PagePool(Arena& arena, size_t max_bytes)
    : arena_(arena),
      limit_(max_bytes == 0 ? arena.capacity() : std::min(max_bytes, arena.capacity())),
      limit_known_(max_bytes != 0) {
  search_from_.fill(kFirstPage);
}

PageId PagePool::Take(size_t count, Contents contents) {
  const PageId first = CanAfford(count) ? FindRoom(count) : kNoPage;
  if (first != kNoPage) Claim(first, count, contents);
  return first;
}

bool PagePool::TakeAt(PageId first, size_t count, Contents contents) {
  const size_t end = first + count;
  if (end * kPageBytes > arena_.capacity() || arena_.taken_pages().FindSet(first, end) != end ||
      !CanAfford(count))
    return false;
  Claim(first, count, contents);
  return true;
}

void PagePool::Claim(PageId first, size_t count, Contents contents) {
  const size_t end = first + count;
  arena_.Prepare(first, count);
  Unpoison(arena_.address(first), count * kPageBytes);
  arena_.spare_pages().ForEachStretch(first, end, [&](size_t from, size_t to) {
    if (contents == Contents::kZero) std::memset(arena_.address(from), 0, (to - from) * kPageBytes);
    arena_.spare_pages().Clear(from, to);
    spare_ -= to - from;
  });
  arena_.taken_pages().Set(first, end);
  taken_ += count;

  if (held_bytes() > limit_) Release(held_bytes() - limit_);
  peak_bytes_ = std::max(peak_bytes_, held_bytes());
}

void PagePool::Give(PageId first, size_t count) {
  Poison(arena_.address(first), count * kPageBytes);
  arena_.taken_pages().Clear(first, first + count);
  arena_.spare_pages().Set(first, first + count);
  taken_ -= count;
  spare_ += count;
  for (PageId before = 0; before < search_from_.size(); ++before) {
    search_from_[before] = std::clamp(first - before, kFirstPage, search_from_[before]);
  }
}

void PagePool::Release(size_t bytes) {
  PageSet& spare = arena_.spare_pages();
  size_t wanted = std::min(spare_, (bytes + kPageBytes - 1) / kPageBytes);
  spare_ -= wanted;
  for (size_t first = arena_.end(); wanted > 0;) {
    const size_t end = spare.EndOfLastSet(first);
    for (first = end; wanted > 0 && spare.Test(first - 1); --wanted) --first;
    spare.Clear(first, end);
    arena_.DiscardPages(first, end - first);
  }
}

void PagePool::LookUpLimit() {
  if (std::exchange(limit_known_, true)) return;
  // The rest is for stacks, code and buffers: running out must be an error, not a kill.
  limit_ = std::min(limit_, std::max(kAlwaysAvailable, AvailableMemory() / 4 * 3));
}

bool PagePool::CanAfford(size_t count) {
  const size_t bytes = (taken_ + count) * kPageBytes + external_bytes;
  if (bytes > kAlwaysAvailable) LookUpLimit();
  return bytes <= limit_;
}

PageId PagePool::FindRoom(size_t count) {
  const PageSet& taken = arena_.taken_pages();
  const size_t capacity = arena_.capacity() / kPageBytes;
  size_t first = search_from_[std::min(count, search_from_.size()) - 1];
  while (true) {
    first = taken.FindClear(first, capacity);
    if (first + count > capacity) return kNoPage;
    const size_t obstacle = taken.FindSet(first, first + count);
    if (obstacle == first + count) break;
    first = obstacle;
  }
  if (count <= search_from_.size()) search_from_[count - 1] = first + count;
  return first;
}

}  // namespace fw::gc
