#include "runtime/base/percent.h"

#include <algorithm>
#include <charconv>

namespace fw::percent {

std::string Encode(std::string_view text, const ByteSet& kept) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  const size_t escapes = std::ranges::count_if(text, [&](char byte) { return !kept.Has(byte); });
  std::string escaped(text.size() + 2 * escapes, '%');
  char* out = escaped.data();
  for (const unsigned char byte : text) {
    if (kept.Has(byte)) {
      *out++ = static_cast<char>(byte);
    } else {
      out[1] = kDigits[byte >> 4];
      out[2] = kDigits[byte & 15];
      out += 3;
    }
  }
  return escaped;
}

std::string Decode(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const std::string_view digits = text.substr(i + 1, 2);
    const bool is_escape =
        text[i] == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    decoded += is_escape ? byte : text[i];
    if (is_escape) i += 2;
  }
  return decoded;
}

}  // namespace fw::percent
