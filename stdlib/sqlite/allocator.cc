#include "stdlib/sqlite/allocator.h"

#include <sqlite3.h>

#include <array>
#include <utility>

namespace fw::stdlib::sqlite {
namespace {

constexpr int kSizeStep = 64;

constinit sqlite3_mem_methods plain = {};
constinit std::array<void*, 16> spare_by_size = {};
constinit thread_local bool is_scripts_thread = false;

// Null if no block of that size is kept. Only the scripts' thread keeps any, so there is no lock.
void** SpareOf(int size) {
  const bool is_kept =
      is_scripts_thread && size % kSizeStep == 0 && size / kSizeStep < std::ssize(spare_by_size);
  return is_kept ? &spare_by_size[size / kSizeStep] : nullptr;
}

int RoundUp(int size) { return (size + kSizeStep - 1) / kSizeStep * kSizeStep; }

void* Allocate(int size) {
  size = RoundUp(size);
  void** spare = SpareOf(size);
  return spare != nullptr && *spare != nullptr ? std::exchange(*spare, nullptr)
                                               : plain.xMalloc(size);
}

void Free(void* block) {
  if (void** spare = SpareOf(plain.xSize(block)); spare != nullptr && *spare == nullptr) {
    *spare = block;
  } else {
    plain.xFree(block);
  }
}

}  // namespace

void InstallAllocator() {
  if (plain.xMalloc != nullptr) return;  // Initialising failed, and is being tried again.
  is_scripts_thread = true;
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &plain);
  sqlite3_mem_methods ours = plain;
  ours.xMalloc = Allocate;
  ours.xFree = Free;
  sqlite3_config(SQLITE_CONFIG_MALLOC, &ours);
}

}  // namespace fw::stdlib::sqlite
