#include "stdlib/text/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/base/text_limit.h"
#include "runtime/base/utf8.h"

namespace fw::stdlib {
namespace {

using std::string_view;
using Code = utf8proc_int32_t;

constexpr Code kNextLine = 0x85;
constexpr Code kDottedCapitalI = 0x130;
constexpr Code kCombiningDotAbove = 0x307;
constexpr Code kCapitalSigma = 0x3A3;
constexpr Code kFinalSigma = 0x3C2;
constexpr Code kRightQuote = 0x2019;
constexpr Code kEmojiSelector = 0xFE0F;

constexpr char AsciiUpper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }
constexpr char AsciiLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

// Removes the first character of `text`. A stray byte is a raw one, which utf8proc takes for an
// unassigned code.
Code TakeCode(string_view& text) {
  const utf8::Decoded first = utf8::Decode(text);
  const char32_t code = first.valid ? first.code : utf8::CharOfByte(text[0]);
  text.remove_prefix(first.size);
  return static_cast<Code>(code);
}

void AppendCode(std::string& text, Code code) {
  char bytes[utf8::kMaxBytes];
  text.append(bytes, utf8::Encode(code, bytes));
}

bool IsIn(Code code, std::initializer_list<utf8proc_category_t> categories) {
  return std::ranges::count(categories, utf8proc_category(code)) > 0;
}

// What one character becomes under case folding, and decomposition too if that is asked for.
class Folded {
 public:
  explicit Folded(Code code, int more_options = 0) : codes_{code} {
    if (!utf8::IsScalar(code)) return;
    const auto options = static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | more_options);
    size_ = utf8proc_decompose_char(code, codes_.data(), std::ssize(codes_), options, nullptr);
  }

  [[nodiscard]] std::span<const Code> codes() const { return {codes_.data(), size_}; }

 private:
  std::array<Code, 16> codes_;  // Folding gives at most three, and each decomposes to at most four.
  size_t size_ = 1;
};

// utf8proc has only the one-to-one mappings. Each longer one, such as "ß" to "SS", is the upper
// case of the letter's folding.
void AppendUpper(std::string& text, Code code) {
  const Folded folded(code);
  if (folded.codes().size() == 1 || IsIn(code, {UTF8PROC_CATEGORY_LU}))
    return AppendCode(text, utf8proc_toupper(code));
  for (const Code part : folded.codes()) AppendCode(text, utf8proc_toupper(part));
}

bool IsCased(Code code) {
  return IsIn(code, {UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LL, UTF8PROC_CATEGORY_LT});
}

bool IsCaseIgnorable(Code code) {
  return code == '\'' || code == '.' || code == ':' || code == kRightQuote ||
         IsIn(code, {UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_ME, UTF8PROC_CATEGORY_CF,
                     UTF8PROC_CATEGORY_LM, UTF8PROC_CATEGORY_SK});
}

bool ContinuesWord(string_view rest) {
  while (!rest.empty()) {
    if (const Code code = TakeCode(rest); !IsCaseIgnorable(code)) return IsCased(code);
  }
  return false;
}

// A letter and the marks that follow it, folded, decomposed and in canonical order.
void TakeFoldedLetter(string_view& text, std::vector<Code>& codes) {
  const auto combining_class = [](Code code) {
    return utf8proc_get_property(code)->combining_class;
  };
  codes.clear();
  for (string_view rest = text; !rest.empty(); text = rest) {
    const Folded folded(TakeCode(rest), UTF8PROC_DECOMPOSE);
    if (!codes.empty() && combining_class(folded.codes()[0]) == 0) break;
    codes.insert(codes.end(), folded.codes().begin(), folded.codes().end());
  }
  for (auto run = codes.begin(); run != codes.end();) {
    const auto end = std::ranges::find(run + 1, codes.end(), 0, combining_class);
    if (end - run > 1) std::ranges::stable_sort(run, end, {}, combining_class);
    run = end;
  }
}

std::string CaselessKey(string_view text) {
  std::string key;
  for (std::vector<Code> codes; !text.empty(); CheckTextSize(key.size())) {
    TakeFoldedLetter(text, codes);
    for (const Code code : codes) AppendCode(key, code);
  }
  return key;
}

// Empty unless all of `text` is ASCII. Checking as it goes saves a pass.
template <char (*kChange)(char)>
std::optional<Str> MapAscii(string_view text) {
  uint8_t all_bits = 0;
  const Str changed = Str::Build(text.size(), [&all_bits, text](char* out) {
    uint8_t bits = 0;
    for (const char byte : text) {
      bits |= static_cast<uint8_t>(byte);
      *out++ = kChange(byte);
    }
    all_bits = bits;
  });
  return all_bits < 0x80 ? std::optional(changed) : std::nullopt;
}

size_t WidthOf(Code code) { return utf8::IsOneByte(code) ? 1 : utf8proc_charwidth(code); }

}  // namespace

Str ToUpper(string_view text) {
  if (const std::optional<Str> ascii = MapAscii<AsciiUpper>(text)) return *ascii;
  std::string upper;
  for (; !text.empty(); CheckTextSize(upper.size())) {
    const Code code = TakeCode(text);
    code < 0x80 ? AppendCode(upper, AsciiUpper(static_cast<char>(code))) : AppendUpper(upper, code);
  }
  return Str::From(upper);
}

Str ToLower(string_view text) {
  if (const std::optional<Str> ascii = MapAscii<AsciiLower>(text)) return *ascii;
  std::string lower;
  for (bool follows_letter = false; !text.empty(); CheckTextSize(lower.size())) {
    const Code code = TakeCode(text);
    const bool is_final_sigma = code == kCapitalSigma && follows_letter && !ContinuesWord(text);
    AppendCode(lower, is_final_sigma ? kFinalSigma : utf8proc_tolower(code));
    if (code == kDottedCapitalI) AppendCode(lower, kCombiningDotAbove);
    if (!IsCaseIgnorable(code)) follows_letter = IsCased(code);
  }
  return Str::From(lower);
}

// No letter's folding depends on what comes before it, so an ASCII prefix is compared as bytes.
bool EqualsIgnoreCase(string_view a, string_view b) {
  const size_t common = std::min(a.size(), b.size());
  size_t same = 0;
  for (; same < common && static_cast<int8_t>(a[same] | b[same]) >= 0; ++same) {
    if (a[same] != b[same] && AsciiLower(a[same]) != AsciiLower(b[same])) return false;
  }
  if (same == common) return a.size() == b.size();
  return CaselessKey(a.substr(same)) == CaselessKey(b.substr(same));
}

bool AreLetters(std::string_view text) {
  for (utf8::Decoded next{}; !text.empty(); text.remove_prefix(next.size)) {
    next = utf8::Decode(text);
    if (!next.valid) return false;
    if (next.code < 0x80) {
      if ((next.code | 0x20) < 'a' || (next.code | 0x20) > 'z') return false;
      continue;
    }
    const utf8proc_category_t category =
        utf8proc_category(static_cast<utf8proc_int32_t>(next.code));
    if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_ME) return false;
  }
  return true;
}

size_t SpaceAtStart(string_view text) {
  if (text.empty()) return 0;
  if (static_cast<int8_t>(text[0]) >= 0) return IsAsciiSpace(text[0]) ? 1 : 0;
  string_view rest = text;
  const Code code = TakeCode(rest);
  const bool is_space = code == kNextLine || IsIn(code, {UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZL,
                                                         UTF8PROC_CATEGORY_ZP});
  return is_space ? text.size() - rest.size() : 0;
}

size_t SpaceAtEnd(string_view text) {
  if (text.empty()) return 0;
  size_t size = 1;
  while (size < std::min(text.size(), utf8::kMaxBytes) &&
         utf8::IsContinuation(text[text.size() - size])) {
    ++size;
  }
  return SpaceAtStart(text.substr(text.size() - size)) == size ? size : 0;
}

Grapheme FirstGrapheme(string_view text) {
  if (static_cast<int8_t>(text[0]) >= 0 && (text.size() == 1 || static_cast<int8_t>(text[1]) >= 0))
    return {.size = 1, .width = 1};
  string_view rest = text;
  Code last = TakeCode(rest);
  size_t width = WidthOf(last);
  utf8proc_int32_t state = 0;
  for (string_view after = rest; utf8::IsScalar(last) && !after.empty(); rest = after) {
    const Code code = TakeCode(after);
    if (!utf8::IsScalar(code) || utf8proc_grapheme_break_stateful(last, code, &state)) break;
    // A flag, and a symbol that is asked to be an emoji, are as wide as any other emoji.
    const bool is_emoji = code == kEmojiSelector || utf8proc_get_property(code)->boundclass ==
                                                        UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR;
    width = std::max(width, is_emoji ? 2 : WidthOf(code));
    last = code;
  }
  return {.size = text.size() - rest.size(), .width = width};
}

size_t DisplayWidth(string_view text) {
  if (IsAscii(text)) return text.size();
  size_t width = 0;
  while (!text.empty()) {
    const Grapheme first = FirstGrapheme(text);
    width += first.width;
    text.remove_prefix(first.size);
  }
  return width;
}

}  // namespace fw::stdlib
