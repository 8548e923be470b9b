// Numbers as scripts print and read them.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/object/str.h"

namespace fw {

// A decimal is written in the shortest form that reads back as the same value.
class NumberText {
 public:
  explicit NumberText(int64_t value);
  explicit NumberText(double value);
  explicit NumberText(float value);

  [[nodiscard]] std::string_view view() const { return {digits_, size_}; }

 private:
  char digits_[40];
  size_t size_ = 0;
};

Str IntegerToStr(int64_t value);

// Blanks and a sign may come first, and nothing after. Empty if the value is out of range too.
std::optional<int64_t> ParseInteger(std::string_view text);

// The digits of a short string are read at once, a lane of its word for each.
inline std::optional<int64_t> ParseInteger(Str text) {
  constexpr uint64_t kEach = 0x01010101'01010101;
  if (!text.is_inline() || text.empty()) return ParseInteger(text.view());
  uint64_t digits = (text.word() ^ (kEach * '0')) << (64 - 8 * text.size());
  if (((digits | (digits + kEach * 6)) & (kEach * 0xF0)) != 0) return ParseInteger(text.view());
  digits = (digits * 10 + (digits >> 8)) & 0x00FF'00FF'00FF'00FF;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF'0000FFFF;
  return static_cast<uint32_t>(digits * 10'000 + (digits >> 32));
}

// As strtod and strtof read it, but all of it.
std::optional<double> ParseDeci(std::string_view text);
std::optional<float> ParseDeci32(std::string_view text);

}  // namespace fw
