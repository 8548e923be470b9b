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

// A `char` with this bit is one byte of 0x80 or more, rather than a code point. It is encoded as
// that byte, so that any string can be taken apart into chars and put together again.
inline constexpr char32_t kRawByte = 1 << 30;
constexpr char32_t CharOfByte(uint8_t byte) { return byte < 0x80 ? byte : byte | kRawByte; }
// A mask that does the same to a byte that has been sign-extended.
inline constexpr int32_t kCharOfSignedByte = kRawByte | 0xFF;
constexpr bool IsOneByte(char32_t c) { return c < 0x80 || c >= kRawByte; }
// The code point, or the byte.
constexpr int32_t NumberOf(char32_t c) { return static_cast<int32_t>(c & (kRawByte - 1)); }

// Whether `text` starts with UTF-16's byte order mark, in either order.
constexpr bool HasUtf16Mark(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

// Writes at most kMaxBytes and returns how many. What is neither a code point nor a raw byte
// becomes kReplacement.
size_t Encode(char32_t c, char* out);

struct Decoded {
  char32_t code;
  uint32_t size;
  bool valid;
};

// The first character of `text`, which is not empty. A stray byte is one kReplacement.
Decoded Decode(std::string_view text);

// How many bytes at the start of `text` are valid UTF-8.
size_t ValidPrefixSize(std::string_view text);

size_t CountCharacters(std::string_view text);

}  // namespace fw::utf8
