// Reads CSV that has a header into records of a known type.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "stdlib/csv/parser.h"
#include "stdlib/typed/rows.h"

namespace fw::stdlib {

// For the checker.
std::string WhyNotCsvRow(const Type* type, std::string_view specifier);

class CsvTable {
 public:
  explicit CsvTable(const Type* row_type) : row_type_(row_type) {}

  // Reads the header if it has not yet, then adds rows to `results` until that has `most`, which
  // gives kRow. After kMalformed, `results` is of no use.
  CsvParser::Step Read(CsvParser& parser, std::string_view& text, bool is_complete,
                       AnyList* results, int64_t most);

  [[nodiscard]] const Type* row_type() const { return row_type_; }
  // After kMalformed, such as "line 3: price: ...".
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  bool TakeHeader();
  bool TakeRow(AnyList* results);
  bool TakeField(std::byte* row, size_t column);
  std::string_view TextOf(const CsvField& field);
  bool Refuse(std::string why);

  const Type* row_type_;
  std::optional<typed::RowFiller> filler_;
  CsvFields fields_;
  std::string unquoted_;
  std::string problem_;
};

}  // namespace fw::stdlib
