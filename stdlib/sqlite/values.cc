#include "stdlib/sqlite/values.h"

#include <sqlite3.h>

#include <cmath>

#include "runtime/base/utf8.h"

namespace fw::stdlib::sqlite {
namespace {

// SQLite replaces the noncharacters U+FFFE and U+FFFF as it does stray bytes.
bool SurvivesUtf16(std::string_view text) {
  while (!text.empty()) {
    size_t size = 1;
    if (static_cast<uint8_t>(text[0]) >= 0x80) {
      const utf8::Decoded next = utf8::Decode(text);
      if (!next.valid || next.code == 0xFFFE || next.code == 0xFFFF) return false;
      size = next.size;
    }
    text.remove_prefix(size);
  }
  return true;
}

}  // namespace

std::optional<size_t> Values::FindNan() const {
  for (size_t i = 0; i < values_.size(); ++i) {
    const Dyn value{values_[i].tag(), values_[i].bits};
    if (value.IsDecimal() && std::isnan(value.decimal())) return i;
  }
  return std::nullopt;
}

std::optional<size_t> Values::FindRawBytes() const {
  for (size_t i = 0; i < values_.size(); ++i) {
    if (values_[i].tag() == Tag::kStr && !SurvivesUtf16(TextOf(values_[i]))) return i;
  }
  return std::nullopt;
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
  for (const Value& held : values_) {
    const Dyn value{held.tag(), held.bits};
    ++number;
    const int status = value.tag == Tag::kStr
                           ? sqlite3_bind_text64(statement, number, TextOf(held).data(), held.size,
                                                 SQLITE_STATIC, SQLITE_UTF8)
                       : value.tag == Tag::kNull ? sqlite3_bind_null(statement, number)
                       : value.IsDecimal() ? sqlite3_bind_double(statement, number, value.decimal())
                                           : sqlite3_bind_int64(statement, number, value.integer());
    if (status != SQLITE_OK) return status;
  }
  return SQLITE_OK;
}

}  // namespace fw::stdlib::sqlite
