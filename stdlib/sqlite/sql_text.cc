#include "stdlib/sqlite/sql_text.h"

#include <sqlite3.h>

#include <algorithm>

#include "runtime/base/utf8.h"

namespace fw::stdlib::sqlite {
namespace {

// A comment may be ended by the end of the text.
std::string_view After(std::string_view text, std::string_view ending) {
  const size_t found = text.find(ending);
  return text.substr(found == std::string_view::npos ? text.size() : found + ending.size());
}

}  // namespace

std::string_view SkipToStatement(std::string_view sql) {
  while (true) {
    sql.remove_prefix(std::min(sql.find_first_not_of(" \t\n\v\f\r;"), sql.size()));
    if (sql.starts_with("--")) {
      sql = After(sql, "\n");
    } else if (sql.starts_with("/*")) {
      sql = After(sql.substr(2), "*/");
    } else if (sql.starts_with(utf8::kByteOrderMark)) {
      sql.remove_prefix(utf8::kByteOrderMark.size());
    } else {
      return sql;
    }
  }
}

bool StartsWithKeyword(std::string_view sql, std::string_view keyword) {
  sql = SkipToStatement(sql);
  return sql.size() >= keyword.size() &&
         sqlite3_strnicmp(sql.data(), keyword.data(), static_cast<int>(keyword.size())) == 0;
}

}  // namespace fw::stdlib::sqlite
