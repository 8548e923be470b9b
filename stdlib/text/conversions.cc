// Numbers, base64 and hex, to and from text. Bad input is a result, not an error.

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/beast/core/detail/base64.hpp>
#include <cmath>

#include "runtime/object/number_text.h"
#include "stdlib/Err/result.h"
#include "stdlib/text/text.h"

namespace fw::stdlib {
namespace {

namespace base64 = boost::beast::detail::base64;

template <class T>
using Parsed = std::tuple<T, ErrResult*>;

ErrResult* Refusal(Context& cx, std::string_view problem, std::string_view text) {
  return ErrResult::Invalid(cx, fmt::format("{}: {}", problem, Excerpt(text)));
}

// With no result object, so that compiled code need make none that the script ignores.
std::tuple<int64_t, bool> ParseInt(std::string_view text) {
  const std::optional<int64_t> value = ParseInteger(text);
  return {value.value_or(0), value.has_value()};
}

ErrResult* WhyNotAnInt(Context& cx, std::string_view text) {
  const bool is_too_large = std::abs(ParseDeci(text).value_or(0)) >= 0x1p63 &&
                            text.find_first_not_of(" +-0123456789") == std::string_view::npos;
  return Refusal(cx, is_too_large ? "Too large for an int64" : "Not a whole number", text);
}

// "nan" and "inf" are refused, since one such cell would ruin any sum of them.
Parsed<double> ParseFiniteDeci(Context& cx, std::string_view text) {
  const std::optional<double> value = ParseDeci(text);
  if (value && std::isfinite(*value)) return {*value, ErrResult::Ok(cx)};
  return {{}, Refusal(cx, value ? "Not a finite number" : "Not a number", text)};
}

Str ToBase64(std::string_view bytes) {
  return Str::Build(base64::encoded_size(bytes.size()),
                    [&](char* out) { base64::encode(out, bytes.data(), bytes.size()); });
}

// Beast goes a digit at a time, at a third of this speed. Returns how many digits were read.
size_t DecodeFullGroups(std::string_view digits, char* out) {
  const auto value = [&](size_t at) -> int32_t {
    return base64::get_inverse()[static_cast<uint8_t>(digits[at])];
  };
  size_t at = 0;
  for (; at + 4 <= digits.size(); at += 4) {
    const int32_t bits = value(at) << 18 | value(at + 1) << 12 | value(at + 2) << 6 | value(at + 3);
    if (bits < 0) break;
    for (const int shift : {16, 8, 0}) *out++ = static_cast<char>(bits >> shift);
  }
  return at;
}

// Line ends are skipped and padding is optional.
Parsed<Str> FromBase64(Context& cx, std::string_view text) {
  std::string joined;
  std::string_view digits = text;
  if (text.find('\n') != std::string_view::npos || text.find('\r') != std::string_view::npos) {
    std::erase_if(joined = text, [](char c) { return c == '\n' || c == '\r'; });
    digits = joined;
  }
  if (digits.size() % 4 == 0 && digits.ends_with('='))
    digits.remove_suffix(digits.ends_with("==") ? 2 : 1);
  size_t read = 0;
  const Str bytes = Str::Build(digits.size() * 3 / 4, [&](char* out) {
    read = DecodeFullGroups(digits, out);
    read += base64::decode(out + read / 4 * 3, digits.data() + read, digits.size() - read).second;
  });
  if (read < digits.size()) return {{}, Refusal(cx, "Not base64, from", digits.substr(read))};
  if (read % 4 == 1) return {{}, Refusal(cx, "Base64 that is cut short", text)};
  return {bytes, ErrResult::Ok(cx)};
}

Str ToHex(std::string_view bytes) {
  return Str::Build(2 * bytes.size(), [&](char* out) {
    boost::algorithm::hex_lower(bytes.begin(), bytes.end(), out);
  });
}

Parsed<Str> FromHex(Context& cx, std::string_view text) {
  const auto* stray = std::ranges::find_if(text, [](char c) {
    return static_cast<uint8_t>(c - '0') > 9 && static_cast<uint8_t>((c | 32) - 'a') > 5;
  });
  if (stray != text.end()) return {{}, Refusal(cx, "Not hex, from", {stray, text.end()})};
  if (text.size() % 2 != 0) return {{}, Refusal(cx, "An odd number of hex digits", text)};
  const Str bytes = Str::Build(
      text.size() / 2, [&](char* out) { boost::algorithm::unhex(text.begin(), text.end(), out); });
  return {bytes, ErrResult::Ok(cx)};
}

}  // namespace

void DefineTextConversions(Module& m) {
  m.Def<ParseInt>("_parseInt", {"s"});
  m.Def<WhyNotAnInt>("_whyNotAnInt", {"s"});
  m.Def<ParseFiniteDeci>("parseDeci", {"s"});
  m.Def<ToBase64>("toBase64", {"bytes"});
  m.Def<FromBase64>("fromBase64", {"s"});
  m.Def<ToHex>("toHex", {"bytes"});
  m.Def<FromHex>("fromHex", {"s"});
}

}  // namespace fw::stdlib
