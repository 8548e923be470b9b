#include "runtime/base/utf8.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace fw::utf8 {
namespace {

constexpr size_t EncodedSize(char32_t c) {
  return c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
}

}  // namespace

size_t Encode(char32_t c, char* out) {
  if (!IsOneByte(c) && !IsScalar(c)) c = kReplacement;
  const size_t size = IsOneByte(c) ? 1 : EncodedSize(c);
  for (size_t i = size - 1; i > 0; --i, c >>= 6) out[i] = static_cast<char>(0x80 | (c & 0x3F));
  out[0] = static_cast<char>(size == 1 ? c : c | (0xF00U >> size));
  return size;
}

Decoded Decode(std::string_view text) {
  constexpr Decoded kStray{.code = kReplacement, .size = 1, .valid = false};
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return {.code = lead, .size = 1, .valid = true};
  const auto size = static_cast<uint32_t>(std::countl_one(lead));
  if (size < 2 || size > kMaxBytes || size > text.size()) return kStray;
  char32_t code = lead & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!IsContinuation(byte)) return kStray;
    code = code << 6 | (byte & 0x3F);
  }
  if (!IsScalar(code) || EncodedSize(code) != size) return kStray;
  return {.code = code, .size = size, .valid = true};
}

size_t ValidPrefixSize(std::string_view text) {
  constexpr size_t kBlock = 32;
  const auto is_ascii_before = [&](size_t end) {
    uint64_t words[kBlock / sizeof(uint64_t)];
    std::memcpy(words, &text[end - kBlock], kBlock);
    return ((words[0] | words[1] | words[2] | words[3]) & 0x80808080'80808080) == 0;
  };
  size_t size = 0;
  while (size < text.size()) {
    const size_t end = std::min(size + kBlock, text.size());  // The last block overlaps.
    if (end >= kBlock && is_ascii_before(end)) {
      size = end;
      continue;
    }
    while (size < end) {
      if (static_cast<uint8_t>(text[size]) < 0x80) {
        ++size;
      } else if (const Decoded next = Decode(text.substr(size)); next.valid) {
        size += next.size;
      } else {
        return size;
      }
    }
  }
  return size;
}

size_t CountCharacters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, IsContinuation);
}

}  // namespace fw::utf8
