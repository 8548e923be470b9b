// One byte of hash, which rules out most values before they are compared. It is not keyed, so it
// suits only searches that stay bounded when every byte is the same.

#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/object/slot.h"
#include "runtime/object/str.h"

namespace fw::stdlib {

inline uint8_t ByteHash(uint64_t word) { return word * 0x9E3779B97F4A7C15 >> 56; }

// Of more than Str::kMaxInline bytes. It reads only their ends.
inline uint8_t ByteHashOfLong(std::string_view text) {
  return ByteHash(Read<uint64_t>(text.data()) * 31 + Read<uint64_t>(text.end() - 8) + text.size());
}

inline uint8_t ByteHash(Str text) {
  return text.is_inline() ? ByteHash(text.word()) : ByteHashOfLong(text.view());
}

}  // namespace fw::stdlib
