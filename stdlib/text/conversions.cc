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

template <class T>
Parsed<T> Refuse(Context& cx, std::string_view problem, std::string_view text) {
  return {T{}, ErrResult::Invalid(cx, fmt::format("{}: {}", problem, Excerpt(text)))};
}

Parsed<int64_t> ParseInt(Context& cx, std::string_view text) {
  if (const auto value = ParseInteger(text)) return {*value, ErrResult::Ok(cx)};
  const bool is_too_large = std::abs(ParseDeci(text).value_or(0)) >= 0x1p63 &&
                            text.find_first_not_of(" +-0123456789") == std::string_view::npos;
  return Refuse<int64_t>(cx, is_too_large ? "Too large for an int64" : "Not an integer", text);
}

// "nan" and "inf" are refused, since one such cell would spoil a whole sum.
Parsed<double> ParseFiniteDeci(Context& cx, std::string_view text) {
  const std::optional<double> value = ParseDeci(text);
  if (value && std::isfinite(*value)) return {*value, ErrResult::Ok(cx)};
  return Refuse<double>(cx, value ? "Not a finite number" : "Not a number", text);
}

Str ToBase64(std::string_view bytes) {
  return Str::Build(base64::encoded_size(bytes.size()),
                    [&](char* out) { base64::encode(out, bytes.data(), bytes.size()); });
}

// Line ends are skipped and padding is optional.
Parsed<Str> FromBase64(Context& cx, std::string_view text) {
  std::string digits(text);
  std::erase_if(digits, [](char c) { return c == '\n' || c == '\r'; });
  if (digits.size() % 4 == 0 && digits.ends_with('=')) {
    digits.resize(digits.size() - (digits.ends_with("==") ? 2 : 1));
  }
  size_t read = 0;
  const Str bytes = Str::Build(digits.size() * 3 / 4, [&](char* out) {
    read = base64::decode(out, digits.data(), digits.size()).second;
  });
  if (read < digits.size()) return Refuse<Str>(cx, "Not base64, from", digits.substr(read));
  if (read % 4 == 1) return Refuse<Str>(cx, "Base64 that is cut short", text);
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
  if (stray != text.end()) return Refuse<Str>(cx, "Not hex, from", {stray, text.end()});
  if (text.size() % 2 != 0) return Refuse<Str>(cx, "An odd number of hex digits", text);
  const Str bytes = Str::Build(
      text.size() / 2, [&](char* out) { boost::algorithm::unhex(text.begin(), text.end(), out); });
  return {bytes, ErrResult::Ok(cx)};
}

}  // namespace

void DefineTextConversions(Module& m) {
  m.Def<ParseInt>("parseInt", {"s"});
  m.Def<ParseFiniteDeci>("parseDeci", {"s"});
  m.Def<ToBase64>("toBase64", {"bytes"});
  m.Def<FromBase64>("fromBase64", {"s"});
  m.Def<ToHex>("toHex", {"bytes"});
  m.Def<FromHex>("fromHex", {"s"});
}

}  // namespace fw::stdlib
