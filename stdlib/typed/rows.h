// Fills records from the rows of a table, by the names of its columns. It knows no source of rows.
//
// Invariant: once a row from Add has been given a value for each column, every field has one.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stdlib/typed/scalars.h"

namespace fw::stdlib::typed {

class RowFiller {
 public:
  // `row` is a type that WhyNotRow accepts: a record, or the single value of a lone column. A field
  // takes the column of its own name, or else one whose LooseName is the same. Check `problem`.
  RowFiller(const Type* row, std::span<const std::string> columns);

  // Adds a row to `rows`, with the fields that have no column filled in. It is to be filled before
  // the list changes again.
  std::byte* Add(AnyList* rows) const;

  // As a database gives it: null, a number, a bool, a string or a list. 0 and 1 are bools too.
  bool Store(std::byte* row, size_t column, Dyn value);
  // From a format in which all is text.
  [[gnu::always_inline]] bool StoreParsed(std::byte* row, size_t column, std::string_view text) {
    const Target target = TargetOf(row, column);
    if (target.shape->Is(TypeKind::kStr)) return StoreText(target, text);
    return typed::StoreParsed(target, text) || RefuseParsed(column, text);
  }
  // The row has no value there. False if one is required.
  bool StoreAbsent(std::byte* row, size_t column);

  [[nodiscard]] size_t width() const { return columns_.size(); }
  [[nodiscard]] const Shape& ShapeAt(size_t column) const { return *columns_[column].shape; }
  // Empty, or why the columns or the latest value do not fit, as in "price: expected a number...".
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  struct Column {
    const Shape* shape;
    size_t offset = 0;
    const Member* member = nullptr;
  };

  void Match(std::span<const std::string> names);
  Target TargetOf(std::byte* row, size_t column) const {
    return {row + columns_[column].offset, columns_[column].shape};
  }
  [[gnu::cold]] bool Refuse(size_t column, std::string_view reason);
  [[gnu::cold]] bool RefuseParsed(size_t column, std::string_view text);

  const Shape& row_;
  std::vector<Column> columns_;
  std::vector<const Member*> absent_;
  std::string problem_;
};

}  // namespace fw::stdlib::typed
