// Case, white space and width by Unicode's rules, from utf8proc's tables.
//
// Invariant: a byte that is not UTF-8 is kept as it is. It is no letter and no space, and takes one
// column. ASCII never reaches the tables.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/object/str.h"

namespace fw::stdlib {

// It has no early exit, so that the compiler vectorizes it.
inline bool IsAscii(std::string_view text) {
  uint8_t bits = 0;
  for (const char byte : text) bits |= static_cast<uint8_t>(byte);
  return bits < 0x80;
}

// The full case mappings, in which one letter may become several.
Str ToUpper(std::string_view text);
Str ToLower(std::string_view text);
// A canonical caseless match: an accent may be part of its letter in one and follow it in the
// other.
bool EqualsIgnoreCase(std::string_view a, std::string_view b);

size_t NonAsciiSpaceAtStart(std::string_view text);
size_t NonAsciiSpaceAtEnd(std::string_view text);

constexpr bool IsAsciiSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// The size of the white space character at one end of `text`, which is not empty, or else 0.
inline size_t SpaceAtStart(std::string_view text) {
  return text.front() < 0 ? NonAsciiSpaceAtStart(text) : size_t{IsAsciiSpace(text.front())};
}
inline size_t SpaceAtEnd(std::string_view text) {
  return text.back() < 0 ? NonAsciiSpaceAtEnd(text) : size_t{IsAsciiSpace(text.back())};
}

// A grapheme cluster: what a reader takes for one character, such as a letter with its accents.
struct Grapheme {
  size_t size;
  size_t width;
};
// `text` is not empty. Two ASCII characters are never one cluster, not even CR and LF.
Grapheme FirstGrapheme(std::string_view text);

// In a terminal's columns.
size_t DisplayWidth(std::string_view text);

}  // namespace fw::stdlib
