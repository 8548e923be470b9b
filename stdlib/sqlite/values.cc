#include "stdlib/sqlite/values.h"

#include <sqlite3.h>

#include <bit>

#include "runtime/object/print.h"

namespace fw::stdlib::sqlite {

void Values::Clear() {
  values_.clear();
  text_.clear();
}

void Values::Add(std::string_view text) {
  values_.push_back({Tag::kStr, text_.size(), text.size()});
  text_ += text;
}

bool Values::Add(Dyn value) {
  if (value.tag > Tag::kStr) return false;
  if (value.tag == Tag::kStr || value.tag == Tag::kChar) {
    const Str text = ToStr(value);
    Add(text.view());
  } else {
    values_.push_back({value.tag, value.bits});
  }
  return true;
}

void Values::AddRow(sqlite3_stmt* statement) {
  const int columns = sqlite3_data_count(statement);
  for (int column = 0; column < columns; ++column) {
    sqlite3_value* value = sqlite3_column_value(statement, column);
    const auto add_bytes = [&](const void* bytes) {
      const auto size = static_cast<size_t>(sqlite3_value_bytes(value));
      if (bytes == nullptr && size > 0) throw std::bad_alloc();
      Add(std::string_view(static_cast<const char*>(bytes), size));
    };
    switch (sqlite3_value_type(value)) {
      case SQLITE_INTEGER: Add(Dyn::Of(int64_t{sqlite3_value_int64(value)})); break;
      case SQLITE_FLOAT: Add(Dyn::Of(sqlite3_value_double(value))); break;
      case SQLITE_TEXT: add_bytes(sqlite3_value_text(value)); break;
      case SQLITE_BLOB: add_bytes(sqlite3_value_blob(value)); break;
      default: Add(Dyn::Null());
    }
  }
}

int Values::BindTo(sqlite3_stmt* statement) const {
  int number = 0;
  for (const auto [tag, bits, size] : values_) {
    const Dyn value{tag, bits};
    ++number;
    const int status = tag == Tag::kStr ? sqlite3_bind_text64(statement, number, &text_[bits], size,
                                                              SQLITE_STATIC, SQLITE_UTF8)
                       : tag == Tag::kNull ? sqlite3_bind_null(statement, number)
                       : value.IsDecimal() ? sqlite3_bind_double(statement, number, value.decimal())
                                           : sqlite3_bind_int64(statement, number, value.integer());
    if (status != SQLITE_OK) return status;
  }
  return SQLITE_OK;
}

Dyn Values::At(size_t index) const {
  const auto [tag, bits, size] = values_[index];
  return tag == Tag::kStr ? Dyn::Of(Str::From({&text_[bits], size})) : Dyn{tag, bits};
}

}  // namespace fw::stdlib::sqlite
