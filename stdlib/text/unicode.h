// Case, white space and width by Unicode's rules, from utf8proc's tables.
//
// Invariant: a byte that is not UTF-8 is kept as it is. It is no letter and no space, and takes one
// column. ASCII never reaches the tables.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/object/slot.h"
#include "runtime/object/str.h"

namespace fw::stdlib {

inline bool IsAscii(std::string_view text) {
  uint64_t bits = 0;
  if (text.size() < sizeof bits) {
    for (const char byte : text) bits |= static_cast<uint8_t>(byte);
  } else {
    bits = Read<uint64_t>(text.end() - sizeof bits);
    for (size_t at = 0; at + sizeof bits < text.size(); at += sizeof bits)
      bits |= Read<uint64_t>(&text[at]);
  }
  return (bits & 0x80808080'80808080) == 0;
}

// The full case mappings, in which one letter may become several.
Str ToUpper(std::string_view text);
Str ToLower(std::string_view text);
// A canonical caseless match: an accent may be part of its letter in one and follow it in the
// other.
bool EqualsIgnoreCase(std::string_view a, std::string_view b);

// Whether all of `text` is letters and their accents.
bool AreLetters(std::string_view text);

constexpr bool IsAsciiSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// The size of the white space character at one end of `text`, or else 0.
size_t SpaceAtStart(std::string_view text);
size_t SpaceAtEnd(std::string_view text);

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
