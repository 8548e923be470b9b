#include "runtime/sched/slabs.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "runtime/sched/context.h"

namespace fw::sched {
namespace {

// The sanitizer can only check what comes from malloc.
constexpr size_t kLargestSlabWords = kSanitized ? 0 : 256;
constexpr size_t kSmallestChunk = size_t{64} << 10;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kLargestChunk = 4 * kHugePage;

struct Budget {
  bool Charge(size_t bytes) {
    if (measure != nullptr && held + bytes > kLargestChunk)
      limit = std::min(limit, std::exchange(measure, nullptr)());
    if (held + bytes > limit) return false;
    held += bytes;
    return true;
  }

  size_t held = 0;
  size_t limit = SIZE_MAX;
  size_t (*measure)() = nullptr;
};
constinit Budget budget;

// Hands out consecutive pieces of chunks that double in size.
class Arena {
 public:
  size_t mapped() const { return mapped_; }

  void* Allocate(size_t bytes) {
    if (static_cast<size_t>(end_ - next_) < bytes && !AddChunk()) return nullptr;
    return std::exchange(next_, next_ + bytes);
  }

  void Release() {
    while (Chunk* chunk = newest_) {
      newest_ = chunk->older;
      munmap(chunk, chunk->bytes);
    }
    budget.held -= mapped_;
    *this = {};
  }

 private:
  struct alignas(64) Chunk {
    Chunk* older;
    size_t bytes;
  };

  bool AddChunk() {
    const size_t bytes = std::clamp(mapped_, kSmallestChunk, kLargestChunk);
    if (!budget.Charge(bytes)) return false;
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
      budget.held -= bytes;
      return false;
    }
    // With many tasks, page faults would otherwise cost more than the tasks do.
    if (bytes >= kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
    newest_ = new (memory) Chunk{newest_, bytes};
    next_ = static_cast<char*>(memory) + sizeof(Chunk);
    end_ = static_cast<char*>(memory) + bytes;
    mapped_ += bytes;
    return true;
  }

  Chunk* newest_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
  size_t mapped_ = 0;
};

struct FreePiece {
  FreePiece* next;
};

constinit Arena permanent;
constinit Arena slabs;
constinit std::array<FreePiece*, kLargestSlabWords / 2 + 1> free_pieces = {};
constinit size_t pieces_in_use = 0;

Word* AllocateLarge(size_t bytes) {
  if (!budget.Charge(bytes)) return nullptr;
  void* memory = std::malloc(bytes);
  if (memory == nullptr) budget.held -= bytes;
  return static_cast<Word*>(memory);
}

}  // namespace

Word* AllocateWords(size_t capacity) {
  if (capacity > kLargestSlabWords) return AllocateLarge(capacity * sizeof(Word));
  FreePiece*& first = free_pieces[capacity / 2];
  void* piece = first ? std::exchange(first, first->next) : slabs.Allocate(capacity * sizeof(Word));
  if (piece != nullptr) ++pieces_in_use;
  return static_cast<Word*>(piece);
}

void FreeWords(Word* words, size_t capacity) {
  if (capacity > kLargestSlabWords) {
    budget.held -= capacity * sizeof(Word);
    return std::free(words);
  }
  FreePiece*& first = free_pieces[capacity / 2];
  first = new (words) FreePiece{first};
  --pieces_in_use;
}

void* AllocateForever(size_t bytes) { return permanent.Allocate(bytes); }

void TrimSlabs() {
  if (pieces_in_use > 0 || slabs.mapped() <= kHugePage) return;
  slabs.Release();
  free_pieces = {};
}

void SetMemoryLimit(size_t bytes) { budget.limit = bytes; }
void SetMemoryLimitLazily(size_t (*measure)()) { budget.measure = measure; }

}  // namespace fw::sched
