// Parameters on their way to SQLite, and rows on their way back.
//
// Invariant: they are plain copies, so a pool thread may use them.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/object/dyn.h"

struct sqlite3_stmt;

namespace fw::stdlib::sqlite {

class Values {
 public:
  [[nodiscard]] size_t count() const { return values_.size(); }
  [[nodiscard]] size_t bytes() const { return values_.size() * sizeof(Dyn) + text_.size(); }
  void Clear();

  // False for an instance, a list, a map or a function.
  bool Add(Dyn value);
  // The statement's current row.
  void AddRow(sqlite3_stmt* statement);

  // Gives SQLite's status. The statement borrows the text.
  int BindTo(sqlite3_stmt* statement) const;
  [[nodiscard]] Dyn At(size_t index) const;

 private:
  // A number or null is held as in a dyn. For a string, `bits` is where it starts in `text_`.
  struct Value {
    Tag tag;
    uint64_t bits;
    size_t size = 0;
  };

  void Add(std::string_view text);

  std::vector<Value> values_;
  std::string text_;
};

}  // namespace fw::stdlib::sqlite
