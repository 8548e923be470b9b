// Rows that have come from the server, and are not yet a script's values.

#pragma once

#include <string>
#include <vector>

#include "runtime/object/abi.h"
#include "stdlib/postgres/types.h"

namespace fw::stdlib::postgres {

class Batch {
 public:
  struct Column {
    std::string name;
    SqlType type;
  };

  // Also takes its columns from the first result.
  void Add(const PGresult* result);
  void Clear();

  // Call BeginRow, and then Take for each column.
  void BeginRow() { ++taken_; }
  Dyn Take(Context& cx, const Column& column);

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] bool empty() const { return taken_ == bytes_.size(); }
  [[nodiscard]] size_t bytes() const { return bytes_.size(); }

 private:
  static constexpr char kRowMark = '\n';  // It starts each row, since one may have no columns.

  std::vector<Column> columns_;
  std::string bytes_;  // For each value: its size, or -1 for null; then its text, and a zero.
  size_t taken_ = 0;
};

}  // namespace fw::stdlib::postgres
