#include "runtime/object/number_text.h"

#include <fmt/compile.h>

#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

namespace fw {
namespace {

template <class T>
std::optional<T> ParseWhole(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

template <class T>
std::optional<T> ParseDecimal(std::string_view text, T (*parse_in_c)(const char*, char**)) {
  if (const std::optional<T> plain = ParseWhole<T>(text)) return plain;
  // Only C takes leading blanks, a plus sign, hex, and values that overflow to infinity.
  const std::string terminated(text);
  char* end = nullptr;
  const T value = parse_in_c(terminated.c_str(), &end);
  if (text.empty() || end != terminated.c_str() + text.size()) return std::nullopt;
  return value;
}

// The sign of a NaN depends on the machine, so it is left out.
template <class T>
size_t WriteDecimal(char* out, T value) {
  return fmt::format_to(out, FMT_COMPILE("{}"), std::isnan(value) ? std::abs(value) : value) - out;
}

// Most decimals in real data have few places, and this saves about 20 ns on each of them. No two
// numbers of up to 15 digits read as the same value, so one that reads back is the shortest.
std::optional<size_t> WriteFewPlaces(char* digits, double value) {
  constexpr int kScale = 1'000'000;
  const double size = std::abs(value);
  if (!(size >= 1e-4 && size < 1e9)) return std::nullopt;
  const auto scaled = static_cast<int64_t>(size * kScale * 2 + 1) / 2;
  if (static_cast<double>(scaled) / kScale != size) return std::nullopt;
  char* out = digits;
  if (value < 0) *out++ = '-';
  out = fmt::format_to(out, FMT_COMPILE("{}"), static_cast<uint32_t>(scaled / kScale));
  auto fraction = static_cast<uint32_t>(scaled % kScale);
  if (fraction != 0) *out++ = '.';
  for (; fraction != 0; fraction = fraction * 10 % kScale)
    *out++ = static_cast<char>('0' + fraction * 10 / kScale);
  return out - digits;
}

}  // namespace

NumberText::NumberText(int64_t value)
    : size_(std::to_chars(digits_, std::end(digits_), value).ptr - digits_) {}

NumberText::NumberText(double value) {
  const std::optional<size_t> size = WriteFewPlaces(digits_, value);
  size_ = size ? *size : WriteDecimal(digits_, value);
}

NumberText::NumberText(float value) : size_(WriteDecimal(digits_, value)) {}

Str IntegerToStr(int64_t value) {
  if (value < 0 || value >= 10'000'000) return Str::From(NumberText(value).view());
  // Splits all eight digits at once, a lane of the word for each, and drops the leading zeroes.
  const auto number = static_cast<uint64_t>(value);
  const uint64_t fours = number / 10'000 | number % 10'000 << 32;
  const uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000007F'0000007F;
  const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const uint64_t tens = (twos * 103 >> 10) & 0x000F'000F'000F'000F;
  const uint64_t digits = tens | (twos - 10 * tens) << 8;
  const int zeroes = std::countr_zero(digits | uint64_t{1} << 56) / 8;
  return Str::Inline((digits + 0x30303030'30303030) >> (8 * zeroes), 8 - zeroes);
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  while (!text.empty() && text[0] <= ' ' && std::isspace(static_cast<uint8_t>(text[0])) != 0) {
    text.remove_prefix(1);
  }
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return ParseWhole<int64_t>(text);
}

std::optional<double> ParseDeci(std::string_view text) { return ParseDecimal(text, std::strtod); }

std::optional<float> ParseDeci32(std::string_view text) { return ParseDecimal(text, std::strtof); }

}  // namespace fw
