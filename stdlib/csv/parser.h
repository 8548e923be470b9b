// Reads CSV a row at a time, from text that may arrive in pieces.
//
// Invariant: nothing of a row is consumed until all of it has arrived, so the rows are the same
// wherever the pieces end.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/object/list.h"

namespace fw::stdlib {

constexpr bool IsCsvSeparator(std::string_view text) {
  return text.size() == 1 && text != "\"" && text != "\r" && text != "\n";
}
std::string BadSeparator(std::string_view separator);

// A field where it lies in the text, without the quotes around it.
struct CsvField {
  [[nodiscard]] size_t size() const { return inside.size() - doubled_quotes; }
  // Writes size() bytes.
  void CopyTo(char* out) const;

  std::string_view inside;
  size_t doubled_quotes = 0;
};

struct CsvFields {
  static constexpr size_t kMostKept = 65'536;

  std::vector<CsvField> kept;
  size_t count = 0;
};

class CsvParser {
 public:
  enum class Step : uint8_t { kRow, kNeedsMore, kEnd, kMalformed };

  explicit CsvParser(char separator) : separator_(separator) {}

  // Moves the first row of `text` into `row`. `is_complete` says that no more text will follow.
  Step Next(std::string_view& text, bool is_complete, List<Str>* row);
  // The same, with no copies: `row` points into the text.
  Step Next(std::string_view& text, bool is_complete, CsvFields& row);

  // Where the row last read starts, from 1.
  int32_t row_line() const { return row_line_; }
  // After kMalformed, such as "line 3, field 2: ...".
  const std::string& problem() const { return problem_; }

 private:
  Step ReadPreamble(std::string_view& text, bool is_complete);
  template <class Row>
  Step ReadRow(std::string_view& text, bool is_complete, Row& row);
  template <class Row>
  Step ReadFields(std::string_view& text, bool is_complete, Row& row);
  Step Malformed(size_t fields_before, std::string_view what);
  bool EndsField(char c) const { return c == separator_ || c == '\n' || c == '\r'; }

  char separator_;
  bool is_at_start_ = true;
  bool follows_return_ = false;  // So a line feed that comes next ends the same line.
  int32_t line_ = 1;
  int32_t row_line_ = 0;
  std::string problem_;
};

}  // namespace fw::stdlib
