#include "stdlib/text/separators.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "runtime/base/utf8.h"
#include "stdlib/Err/result.h"
#include "stdlib/text/text.h"

namespace fw::stdlib {
namespace {

using std::string_view;

constexpr string_view kDigits = "0123456789";
constexpr string_view kMinusSign = "\u2212";
constexpr string_view kSeparators[] = {",", ".", " ", "'", "\u2019", "\u00A0", "\u202F", "\u2009"};

bool Take(string_view& text, string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

string_view TakeDigits(string_view& text) {
  const auto* end = std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; });
  const string_view digits(text.begin(), end);
  text.remove_prefix(digits.size());
  return digits;
}

// Separators must divide thousands, so that "1.5" is never fifteen where the mark is a comma.
bool TakeWholePart(string_view& text, string_view decimal_mark, std::string& plain) {
  const string_view first = TakeDigits(text);
  plain += first;
  const auto* separator = std::ranges::find_if(
      kSeparators, [&](string_view one) { return one != decimal_mark && text.starts_with(one); });
  if (separator == std::end(kSeparators)) return true;
  if (first.empty() || first.size() > 3 || first[0] == '0') return false;
  while (Take(text, *separator)) {
    const string_view group = TakeDigits(text);
    if (group.size() != 3) return false;
    plain += group;
  }
  return true;
}

std::optional<double> ReadNumber(string_view text, string_view decimal_mark) {
  std::string plain;
  if (!Take(text, "+") && (Take(text, "-") || Take(text, kMinusSign))) plain += '-';
  if (!TakeWholePart(text, decimal_mark, plain)) return std::nullopt;
  if (Take(text, decimal_mark)) plain.append(".").append(TakeDigits(text));
  if (!text.empty() && text[0] != 'e' && text[0] != 'E') return std::nullopt;
  plain += text;
  double value = 0;
  const char* end = plain.data() + plain.size();
  const auto [stop, error] = std::from_chars(plain.data(), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

FaultPtr CheckDecimalMark(string_view mark) {
  if (mark == "." || mark == ",") return nullptr;
  return Fail(R"(A decimal mark is "." or ",", not {}.)", Excerpt(mark));
}

Fallible<double> ParseNumber(Context& cx, string_view text, string_view decimal_mark) {
  if (FaultPtr fault = CheckDecimalMark(decimal_mark)) return fault;
  if (const auto value = ReadNumber(Trim(text), decimal_mark))
    return std::tuple(*value, ErrResult::Ok(cx));
  return std::tuple(
      0.0, ErrResult::Invalid(cx, "Not a number: " + Excerpt(text),
                              decimal_mark == "," ? "expected a form like 1234,5 or 1.234,5"
                                                  : "expected a form like 1234.5 or 1,234.5"));
}

Result<std::string> FormatNumber(double value, int32_t places, string_view decimal_mark,
                                 string_view separator) {
  constexpr int32_t kMostPlaces = 100;
  if (FaultPtr fault = CheckDecimalMark(decimal_mark)) return fault;
  if (separator == decimal_mark)
    return Fail("{} cannot be both the decimal mark and the separator.", Excerpt(separator));
  if (places < 0 || places > kMostPlaces)
    return Fail("A number has from 0 to {} places, not {}.", kMostPlaces, places);
  std::string number = fmt::format("{:.{}f}", value, places);
  std::ranges::replace(number, '.', decimal_mark[0]);
  return GroupThousands(number, separator);
}

}  // namespace

std::string GroupThousands(string_view number, string_view separator) {
  std::string grouped(number.substr(0, number.find_first_of(kDigits)));
  number.remove_prefix(grouped.size());
  const string_view digits = TakeDigits(number);
  for (size_t i = 0; i < digits.size(); ++i) {
    if (i > 0 && (digits.size() - i) % 3 == 0) grouped += separator;
    grouped += digits[i];
  }
  return grouped.append(number);
}

std::optional<GroupedSpec> GroupedSpec::Of(string_view spec) {
  const auto aligns_at = [&](size_t at) { return spec.find_first_of("<>^", at) == at; };
  const size_t fill = utf8::Decode(spec).size;
  const string_view alignment = spec.substr(0, aligns_at(fill) ? fill + 1 : aligns_at(0) ? 1 : 0);
  spec.remove_prefix(alignment.size());
  const string_view flags = spec.substr(0, spec.find_first_not_of("+- #"));
  spec.remove_prefix(flags.size());
  const string_view width = TakeDigits(spec);
  if (!Take(spec, ",")) return std::nullopt;
  if (width.starts_with('0') || spec.find_first_not_of(".0123456789defgEFG}") != string_view::npos)
    throw fmt::format_error("a comma goes with decimal digits, and not with leading zeros");
  return GroupedSpec{fmt::format("{}{}", flags, spec),
                     fmt::format("{}{}}}", alignment.empty() ? ">" : alignment, width)};
}

void DefineTextSeparators(Module& m) {
  m.Def<ParseNumber>("parseNumber", {"s", R"(decimalMark = ".")"});
  m.Def<FormatNumber>("formatNumber", {"value", "places", "decimalMark", "separator"});
}

}  // namespace fw::stdlib
