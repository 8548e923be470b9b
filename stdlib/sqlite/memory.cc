#include "stdlib/sqlite/memory.h"

#include <sqlite3.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/object/heap.h"

namespace fw::stdlib::sqlite {
namespace {

[[clang::no_destroy]] constinit heap::ExternalMemory counted;

}  // namespace

void CountMemory() {
  constexpr int64_t kSmallestChange = 16 << 10;
  const int64_t used = sqlite3_memory_used();
  if (counted.bytes() > 0 &&
      std::abs(used - static_cast<int64_t>(counted.bytes())) < kSmallestChange)
    return;
  counted.Resize(used);
  const size_t limit = heap::MemoryLimit();
  const size_t room = limit - std::min(limit, heap::LiveBytes());
  sqlite3_hard_heap_limit64(static_cast<int64_t>(limit));
  sqlite3_soft_heap_limit64(static_cast<int64_t>(room / 2 + 1));  // Zero would mean no limit.
}

void CountFreedMemory() { counted.ShrinkTo(sqlite3_memory_used()); }

}  // namespace fw::stdlib::sqlite
