// The collected heap: single-threaded, non-moving mark and sweep.
//
// Invariant: every store into a cell that writes or overwrites a reference goes through `Store` or
// `WillWrite`, unless it fills in the cell last allocated, with no wait in between. A reference
// never lives only in `malloc` memory that no RootSource reports.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "gc/layout.h"

namespace fw::gc {

inline constexpr size_t kMaxInlineBytes = 256;
inline constexpr int kCardShift = 9;
inline constexpr uintptr_t kCardMask = (uintptr_t{1} << (36 - kCardShift)) - 1;

// Zeroed cells of one size, ready to be handed out.
struct FreeRun {
  std::byte* next = nullptr;
  std::byte* end = nullptr;
};

// What the inline paths read, here and in compiled code. It is process-wide because a packed
// reference and the barrier have nothing but a word to go on, so only one Heap lives at a time.
struct FastState {
  std::byte* base = nullptr;  // Of granule 0.
  uint8_t* cards = nullptr;
  bool marking = false;
  std::array<FreeRun, kMaxInlineBytes / kGranule + 1> runs;  // By size in granules.
  size_t major_cycles = 0;                                   // How many have ended.
};
extern constinit FastState fast;

// Collects if need be. Throws std::bad_alloc if there is still no room.
Cell* AllocateSlowly(const Layout* layout, size_t bytes);

// A zeroed cell of at least `bytes`, counting its header.
inline Cell* Allocate(const Layout* layout, size_t bytes) {
  if (bytes <= kMaxInlineBytes) {
    const size_t granules = (bytes + kGranule - 1) / kGranule;
    FreeRun& run = fast.runs[granules];
    if (run.next != run.end) [[likely]] {
      auto* cell = reinterpret_cast<Cell*>(run.next);
      run.next += granules * kGranule;
      cell->layout = layout;
      return cell;
    }
  }
  return AllocateSlowly(layout, bytes);
}

// As Allocate, for a layout with no references, but the contents may be anything.
Cell* AllocateUnzeroed(const Layout* layout, size_t bytes);

// Lengthens the large cell that `inside` points into, to at least `bytes` from there, if the pages
// after it are free. It never collects. The new part is zero if the layout has references.
bool TryExtend(const void* inside, size_t bytes);

// The size of the cell that a request for `bytes` gets.
size_t CellSizeFor(size_t bytes);

inline Word Pack(const Cell* cell) {
  return static_cast<Word>(reinterpret_cast<const std::byte*>(cell) - fast.base) / kGranule
         << kPackedShift;
}

inline Cell* Unpack(Word packed) {
  return reinterpret_cast<Cell*>(fast.base + (packed >> kPackedShift) * kGranule);
}

// Keeps what `old` may refer to alive for this cycle. Never collects and never throws.
void LogOverwritten(Word old) noexcept;

// The barrier: call it just before writing to `slot`, which may be anywhere, if it holds a
// reference or is about to. For a tagged pair, the slot is the second word.
inline void WillWrite(const void* slot) {
  if (fast.marking) [[unlikely]] {
    Word old = 0;
    __builtin_memcpy(&old, slot, sizeof old);
    LogOverwritten(old);
  }
  fast.cards[(reinterpret_cast<uintptr_t>(slot) >> kCardShift) & kCardMask] = 1;
}

// The same, before a bulk move into `bytes` bytes of word-aligned memory.
void WillWrite(const void* first, size_t bytes);

template <class T>
void Store(T* slot, std::type_identity_t<T> value) {
  static_assert(sizeof(T) == sizeof(Word));
  WillWrite(static_cast<const void*>(slot));
  *slot = value;
}

}  // namespace fw::gc
