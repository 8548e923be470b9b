// The values of number, character and string tokens.

#include <charconv>
#include <cstdlib>
#include <optional>

#include "runtime/base/utf8.h"
#include "runtime/syntax/grammar.h"

namespace fw::syntax {
namespace {

std::optional<uint64_t> ReadDigits(std::string_view digits, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  return error == std::errc() && end == digits.end() ? std::optional(value) : std::nullopt;
}

struct Escape {
  uint64_t value;
  size_t size;
  bool is_byte;
};

// `text` starts with the backslash.
std::optional<Escape> ReadEscape(std::string_view text) {
  constexpr std::string_view kLetters = "nrt0\\\"'";
  constexpr char kMeanings[] = "\n\r\t\0\\\"'";
  if (const size_t at = kLetters.find(text[1]); at != std::string_view::npos) {
    return Escape{static_cast<uint64_t>(kMeanings[at]), 2, false};
  }
  if (text[1] == 'x' && text.size() >= 4) {
    if (const auto byte = ReadDigits(text.substr(2, 2), 16)) return Escape{*byte, 4, true};
  }
  const size_t close = text.substr(0, 12).find('}');
  if (text.starts_with("\\u{") && close != std::string_view::npos) {
    const auto code = ReadDigits(text.substr(3, close - 3), 16);
    if (code && utf8::IsScalar(*code)) return Escape{*code, close + 1, false};
  }
  return std::nullopt;
}

}  // namespace

const Expr* Parser::ParseInteger(Span start, bool is_negative) {
  const Span span = Advance().span;
  std::string digits(source_.Text(span));
  std::erase(digits, '_');
  const bool is_long = digits.ends_with('l');
  if (is_long) digits.pop_back();
  const bool is_hex = digits.size() > 2 && (digits[1] | 0x20) == 'x';
  const std::optional<uint64_t> value =
      is_hex ? ReadDigits(digits.substr(2), 16) : ReadDigits(digits, 10);
  if (!value || (!is_hex && *value > uint64_t{INT64_MAX} + (is_negative ? 1 : 0))) {
    Fail(span, kNumberTooLarge, digits);
  }
  return Make<IntegerLiteral>(start, static_cast<int64_t>(is_negative ? 0 - *value : *value),
                              is_long);
}

const Expr* Parser::ParseDecimal() {
  const Span span = Advance().span;
  std::string text(source_.Text(span));
  std::erase(text, '_');
  const bool is_single = text.ends_with('f');
  const double value =
      is_single ? std::strtof(text.c_str(), nullptr) : std::strtod(text.c_str(), nullptr);
  return Make<DecimalLiteral>(span, value, is_single);
}

const Expr* Parser::ParseChar() {
  const Span span = Advance().span;
  const std::string text = Unescape({span.begin + 1, span.end - 1}, true);
  if (text.empty() || utf8::Decode(text).size != text.size()) Fail(span, kBadCharLiteral);
  return Make<CharLiteral>(span, utf8::Decode(text).code);
}

std::string_view Parser::ParseString() {
  const Token& token = Advance();
  return TextOf({token.span.begin + 1, token.span.end - 1}, token.kind == kRawStringLiteral);
}

std::string_view Parser::TextOf(Span contents, bool is_raw) {
  const std::string_view text = source_.Text(contents);
  if (text.find(is_raw ? '\r' : '\\') == std::string_view::npos) return text;
  if (!is_raw) return text_arena_.CopyText(Unescape(contents, false));
  // How the file's lines end does not change what the program does.
  std::string lines;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!text.substr(i).starts_with("\r\n")) lines += text[i];
  }
  return text_arena_.CopyText(lines);
}

const Expr* Parser::ParseInterpolation() {
  const Level level(*this);
  const Span start = Peek().span;
  const bool is_raw = source_.Text(start)[1] == '`';
  Few<std::string_view> pieces;
  Few<Hole> holes;
  uint32_t text_start = start.begin + 2;
  while (true) {
    const Token& piece = Advance();
    pieces.push_back(TemplateText({text_start, piece.span.end - 1}, is_raw));
    if (piece.kind == kWholeTemplate || piece.kind == kTemplateEnd) break;
    holes.push_back(ParseHole(text_start));
  }
  return Make<Interpolation>(start, arena_.Copy(pieces), arena_.Copy(holes));
}

// Stops at the piece in which the hole ends, and says where its text starts.
Hole Parser::ParseHole(uint32_t& text_start) {
  const auto parse_value = [&] {
    if (At(kTemplateMiddle) || At(kTemplateEnd)) Fail(Peek().span, kEmptyHole);
    const Expr* value = ParseExpr();
    if (!At(kTemplateMiddle) && !At(kTemplateEnd)) Unexpected("'}'");
    return value;
  };
  const Expr* value = parse_value();
  text_start = Peek().span.begin + 1;
  if (source_.Text(Peek().span)[0] != ':') return {value};
  Few<std::string_view> specifier;
  Few<const Expr*> sizes;
  while (true) {
    const std::string_view rest = source_.Text(Peek().span).substr(1);
    const size_t end = rest.find_first_of("{}");
    specifier.push_back(rest.substr(0, end));
    text_start = Peek().span.begin + end + 2;
    if (rest[end] == '}') return {value, arena_.Copy(specifier), arena_.Copy(sizes)};
    Advance();
    sizes.push_back(parse_value());
  }
}

// A brace is written twice, but for those of a `\u{...}`.
std::string_view Parser::TemplateText(Span contents, bool is_raw) {
  std::string text;
  uint32_t copied = contents.begin;
  for (uint32_t at = copied; at < contents.end; ++at) {
    const std::string_view rest = source_.Text({at, contents.end});
    if (rest[0] == '\\' && !is_raw) {
      const std::optional<Escape> escape = rest.size() > 1 ? ReadEscape(rest) : std::nullopt;
      if (!escape) break;
      at += escape->size - 1;
    } else if (rest[0] == '{' || rest[0] == '}') {
      if (rest.size() == 1 || rest[1] != rest[0]) Fail({at, at + 1}, kLoneBrace);
      text += TextOf({copied, ++at}, is_raw);
      copied = at + 1;
    }
  }
  const std::string_view last = TextOf({copied, contents.end}, is_raw);
  return text.empty() ? last : text_arena_.CopyText(text.append(last));
}

std::string Parser::Unescape(Span contents, bool bytes_are_code_points) {
  std::string value;
  for (uint32_t at = contents.begin; at < contents.end;) {
    const std::string_view rest = source_.Text({at, contents.end});
    if (rest[0] != '\\') {
      value += rest[0];
      ++at;
      continue;
    }
    const std::optional<Escape> escape = ReadEscape(rest);
    if (!escape) Fail({at, at + 1 + utf8::Decode(rest.substr(1)).size}, kBadEscape);
    char bytes[utf8::kMaxBytes] = {static_cast<char>(escape->value)};
    const bool is_byte = escape->is_byte && !bytes_are_code_points;
    value.append(bytes, is_byte ? 1 : utf8::Encode(escape->value, bytes));
    at += escape->size;
  }
  return value;
}

}  // namespace fw::syntax
