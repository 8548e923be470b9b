#include "stdlib/csv/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "runtime/base/utf8.h"
#include "stdlib/Err/result.h"

namespace fw::stdlib {
namespace {

using std::string_view;
using Step = CsvParser::Step;

// `text` follows the opening quote.
std::optional<CsvField> FindClosingQuote(string_view text) {
  size_t doubled = 0;
  for (size_t at = 0; (at = text.find('"', at)) != string_view::npos; at += 2, ++doubled) {
    if (at + 1 == text.size() || text[at + 1] != '"') return CsvField{text.substr(0, at), doubled};
  }
  return std::nullopt;
}

void Add(List<Str>& row, const CsvField& field) {
  row.Push(field.doubled_quotes == 0
               ? Str::From(field.inside)
               : Str::Build(field.size(), [&](char* out) { field.CopyTo(out); }));
}

[[gnu::always_inline]] inline void Add(CsvFields& row, const CsvField& field) {
  if (++row.count <= CsvFields::kMostKept)
    row.kept.emplace_back(field.inside, field.doubled_quotes);
}

}  // namespace

std::string BadSeparator(string_view separator) {
  return "A CSV separator is one byte, and not a quote or a line end: " + Excerpt(separator);
}

void CsvField::CopyTo(char* out) const {
  for (size_t i = 0; i < inside.size(); i += inside[i] == '"' ? 2 : 1) *out++ = inside[i];
}

Step CsvParser::Next(string_view& text, bool is_complete, List<Str>* row) {
  const Step step = ReadRow(text, is_complete, *row);
  if (step != Step::kRow) row->Erase(0, row->length);
  return step;
}

Step CsvParser::Next(string_view& text, bool is_complete, CsvFields& row) {
  row.kept.clear();
  row.count = 0;
  return ReadRow(text, is_complete, row);
}

template <class Row>
Step CsvParser::ReadRow(string_view& text, bool is_complete, Row& row) {
  if (is_at_start_) {
    if (const Step step = ReadPreamble(text, is_complete); step != Step::kRow) return step;
  }
  // The end of the last row, and any blank lines.
  for (; text.starts_with('\r') || text.starts_with('\n'); text.remove_prefix(1)) {
    if (text[0] == '\r' || !follows_return_) ++line_;
    follows_return_ = text[0] == '\r';
  }
  if (text.empty()) return is_complete ? Step::kEnd : Step::kNeedsMore;
  row_line_ = line_;
  follows_return_ = false;
  return ReadFields(text, is_complete, row);
}

// A byte order mark, and the line such as "sep=;" by which Excel is told the separator.
Step CsvParser::ReadPreamble(string_view& text, bool is_complete) {
  constexpr string_view kHint = "sep=";
  const size_t line_end = text.find_first_of("\r\n");
  if (line_end == string_view::npos && !is_complete) return Step::kNeedsMore;
  if (utf8::HasUtf16Mark(text)) {
    problem_ =
        "line 1: this is UTF-16 text; save it as UTF-8, "
        R"(or give csv::parse the result of text::decode(bytes, "UTF-16"))";
    return Step::kMalformed;
  }
  string_view first = text.substr(0, line_end);
  if (first.starts_with(utf8::kByteOrderMark)) {
    first.remove_prefix(utf8::kByteOrderMark.size());
    text.remove_prefix(utf8::kByteOrderMark.size());
  }
  if (first.starts_with(kHint) && IsCsvSeparator(first.substr(kHint.size()))) {
    separator_ = first.back();
    text.remove_prefix(first.size());
  }
  is_at_start_ = false;
  return Step::kRow;
}

// Tests sixteen bytes at a time, while there are that many.
[[gnu::always_inline]] inline const char* CsvParser::EndOfField(string_view text) const {
  using Block = char __attribute__((vector_size(16)));
  for (; text.size() >= sizeof(Block); text.remove_prefix(sizeof(Block))) {
    const auto block = Read<Block>(text.data());
    const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(
        (block == separator_) | (block == '\n') | (block == '\r'));
    if ((low | high) != 0)
      return text.data() + (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) / 8;
  }
  return std::ranges::find_if(text, [this](char c) { return EndsField(c); });
}

// A quote inside a field that does not start with one is an ordinary character.
template <class Row>
Step CsvParser::ReadFields(string_view& text, bool is_complete, Row& row) {
  size_t count = 0;
  int32_t inner_lines = 0;
  for (string_view rest = text;; rest.remove_prefix(1), ++count) {
    if (rest.starts_with('"')) {
      const std::optional<CsvField> field = FindClosingQuote(rest.substr(1));
      if (!field) {
        return is_complete ? Malformed(count, "the quote is never closed") : Step::kNeedsMore;
      }
      rest.remove_prefix(field->inside.size() + 2);
      if (!rest.empty() && !EndsField(rest[0])) {
        return Malformed(count, fmt::format("expected '{}' after the closing quote", separator_));
      }
      inner_lines += static_cast<int32_t>(std::ranges::count(field->inside, '\n'));
      Add(row, *field);
    } else {
      const char* end = EndOfField(rest);
      Add(row, {.inside = {rest.begin(), end}});
      rest = {end, rest.end()};
    }
    if (rest.empty() && !is_complete) return Step::kNeedsMore;
    if (rest.starts_with(separator_)) continue;
    text = rest;
    line_ += inner_lines;
    return Step::kRow;
  }
}

Step CsvParser::Malformed(size_t fields_before, string_view what) {
  problem_ = fmt::format("line {}, field {}: {}", row_line_, fields_before + 1, what);
  return Step::kMalformed;
}

}  // namespace fw::stdlib
