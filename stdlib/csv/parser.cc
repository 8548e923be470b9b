#include "stdlib/csv/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <utility>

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

// Finds separators and line ends. It tests a block at once, and keeps a bit for each of its bytes,
// so that one field need not wait for the search of the one before.
class FieldEnds {
 public:
  FieldEnds(string_view text, char separator) : untested_(text), separator_(separator) {}

  // The end of the text, once there are no more.
  [[gnu::always_inline]] const char* Next() {
    while (ends_ == 0) {
      if (untested_.size() < sizeof(Block)) return NextNearEnd();
      Block bytes;
      block_ = untested_.data();
      std::memcpy(&bytes, block_, sizeof bytes);
      ends_ = std::bit_cast<uint64_t>(
          __builtin_convertvector((bytes == separator_) | (bytes == '\n') | (bytes == '\r'), Bits));
      untested_.remove_prefix(sizeof(Block));
    }
    return block_ + std::countr_zero(std::exchange(ends_, ends_ & (ends_ - 1)));
  }

 private:
  using Block = char __attribute__((vector_size(64)));
  using Bits = bool __attribute__((ext_vector_type(64)));

  [[gnu::always_inline]] const char* NextNearEnd() {
    const char* end = std::ranges::find_if(untested_, [c = separator_](char each) {
      return each == c || each == '\n' || each == '\r';
    });
    untested_ = {end + (end != untested_.end() ? 1 : 0), untested_.end()};
    return end;
  }

  string_view untested_;
  const char* block_ = nullptr;
  uint64_t ends_ = 0;
  char separator_;
};

void Add(List<Str>& row, const CsvField& field) {
  row.Push(field.doubled_quotes == 0
               ? Str::From(field.inside)
               : Str::Build(field.size(), [&](char* out) { field.CopyTo(out); }));
}

// Part by part: a copy of a whole field would wait for the stores that built it.
[[gnu::always_inline]] inline void Add(CsvFields& row, CsvField field) {
  if (++row.count > CsvFields::kMostKept) return;
  CsvField& kept = row.kept.emplace_back();
  kept.inside = {field.inside.data(), field.inside.size()};
  kept.doubled_quotes = field.doubled_quotes;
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

// A quote inside a field that does not start with one is an ordinary character.
template <class Row>
Step CsvParser::ReadFields(string_view& text, bool is_complete, Row& row) {
  const char separator = separator_;
  FieldEnds ends(text, separator);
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
      ends = FieldEnds(rest.substr(rest.empty() ? 0 : 1), separator);
    } else {
      const char* end = ends.Next();
      Add(row, {.inside = {rest.begin(), end}});
      rest = {end, rest.end()};
    }
    if (rest.empty() && !is_complete) return Step::kNeedsMore;
    if (rest.starts_with(separator)) continue;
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
