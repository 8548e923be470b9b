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

  // The next value, row by row.
  Dyn Take(Context& cx, const Column& column);

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] bool empty() const { return taken_ == bytes_.size(); }
  [[nodiscard]] size_t bytes() const { return bytes_.size(); }

 private:
  std::vector<Column> columns_;
  std::string bytes_;  // For each value: its size, or -1 for null; then its text, and a zero.
  size_t taken_ = 0;
};

}  // namespace fw::stdlib::postgres
