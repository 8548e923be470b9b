// Code points in and out of byte strings, which need not be valid UTF-8.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace fw::utf8 {

inline constexpr char32_t kReplacement = 0xFFFD;
inline constexpr size_t kMaxBytes = 4;
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr bool IsScalar(char32_t c) { return c < 0xD800 || (c > 0xDFFF && c <= 0x10FFFF); }
constexpr bool IsContinuation(char byte) { return (byte & 0xC0) == 0x80; }

// Writes at most kMaxBytes and returns how many. What is not a code point becomes kReplacement.
size_t Encode(char32_t c, char* out);

struct Decoded {
  char32_t code;
  uint32_t size;
  bool valid;
};

// The first character of `text`, which is not empty. A stray byte is one kReplacement.
Decoded Decode(std::string_view text);

size_t CountCharacters(std::string_view text);

}  // namespace fw::utf8
