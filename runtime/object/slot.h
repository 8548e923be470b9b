// Types are known before the run, so a value is untagged bits whose Kind the code knows.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace fw {

// How a value is held. In a slot, kI8 is extended to 32 bits, and only the low 32 bits of a 32-bit
// value count. kDyn takes two slots.
enum class Kind : uint8_t { kI8, kI32, kI64, kF32, kF64, kRef, kStr, kDyn };
inline constexpr int kKindCount = 8;

constexpr int SlotCount(Kind kind) { return kind == Kind::kDyn ? 2 : 1; }
constexpr bool IsTraced(Kind kind) { return kind >= Kind::kRef; }

// In a field or an element.
constexpr size_t SizeOf(Kind kind) {
  switch (kind) {
    case Kind::kI8: return 1;
    case Kind::kI32:
    case Kind::kF32: return 4;
    case Kind::kDyn: return 16;
    default: return 8;
  }
}

using Slot = uint64_t;

// NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer.
template <class T>
T Read(const void* place) {
  T value;
  std::memcpy(static_cast<void*>(&value), place, sizeof(T));
  return value;
}

// Fills whole slots, so that a later copy of the slot never waits for a narrower store.
template <class T>
void Write(Slot* slots, const T& value) {
  if constexpr (sizeof(T) < sizeof(int32_t)) {
    *slots = static_cast<uint32_t>(static_cast<int32_t>(value));
  } else if constexpr (sizeof(T) == sizeof(int32_t)) {
    *slots = Read<uint32_t>(&value);
  } else if constexpr (sizeof(T) == sizeof(Slot)) {
    *slots = Read<Slot>(&value);
  } else {
    // Kept apart: a vector load of two slots would wait for both of the stores that wrote them.
    Slot second = Read<Slot>(reinterpret_cast<const char*>(&value) + sizeof(Slot));
    asm("" : "+r"(second));
    slots[0] = Read<Slot>(&value);
    slots[1] = second;
  }
}
// NOLINTEND(bugprone-sizeof-expression)

}  // namespace fw
