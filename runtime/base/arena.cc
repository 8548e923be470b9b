#include "runtime/base/arena.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

namespace fw {

void Arena::AddBlock(size_t least) {
  constexpr size_t kFirstBytes = size_t{4} << 10;
  constexpr size_t kLaterBytes = size_t{48} << 10;
  const size_t size = std::max(least, blocks_.empty() ? kFirstBytes : kLaterBytes);
  free_ = {blocks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(size)).get(), size};
  if (size < kLaterBytes) return;
  // One call maps the pages in a fraction of the time of a fault for each. If it fails, they fault.
  const size_t before = -reinterpret_cast<uintptr_t>(free_.data()) & (getpagesize() - 1);
  if (before < size) madvise(free_.data() + before, size - before, MADV_POPULATE_WRITE);
}

}  // namespace fw
