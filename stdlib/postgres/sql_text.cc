#include "stdlib/postgres/sql_text.h"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <initializer_list>

namespace fw::stdlib::postgres {
namespace {

using Keywords = std::initializer_list<std::string_view>;

bool IsWordByte(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string_view TakeWord(std::string_view& sql) {
  const auto* start = std::ranges::find_if(sql, IsWordByte);
  const auto* end = std::find_if_not(start, sql.end(), IsWordByte);
  sql = {end, sql.end()};
  return {start, end};
}

// Comments nest.
void SkipBlockComment(std::string_view& sql) {
  int depth = 0;
  do {
    const int change = sql.starts_with("/*") ? 1 : sql.starts_with("*/") ? -1 : 0;
    depth += change;
    sql.remove_prefix(change == 0 ? 1 : 2);
  } while (depth > 0 && !sql.empty());
}

std::string_view TakeFirstWord(std::string_view& sql) {
  while (!sql.empty() && !IsWordByte(sql[0])) {
    if (sql.starts_with("/*")) {
      SkipBlockComment(sql);
    } else {
      sql.remove_prefix(sql.starts_with("--") ? std::min(sql.find('\n'), sql.size()) : 1);
    }
  }
  return TakeWord(sql);
}

bool IsAmong(std::string_view word, Keywords keywords) {
  return std::ranges::any_of(keywords, [&](std::string_view keyword) {
    return keyword.size() == word.size() &&
           strncasecmp(keyword.data(), word.data(), word.size()) == 0;
  });
}

bool Mentions(std::string_view sql, Keywords keywords) {
  while (!sql.empty()) {
    if (IsAmong(TakeWord(sql), keywords)) return true;
  }
  return false;
}

}  // namespace

bool IsPlainQuery(std::string_view sql) {
  const std::string_view first = TakeFirstWord(sql);
  return IsAmong(first, {"select", "values", "table", "fetch"}) ||
         (IsAmong(first, {"with"}) && !Mentions(sql, {"insert", "update", "delete", "merge"}));
}

bool IsCommit(std::string_view sql) { return IsAmong(TakeFirstWord(sql), {"commit", "end"}); }

bool IsRollback(std::string_view sql) {
  return IsAmong(TakeFirstWord(sql), {"rollback", "abort"}) && !Mentions(sql, {"to"});
}

std::string QuoteIdentifier(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string OnOneLine(std::string_view message) {
  std::string line;
  for (const char c : message) {
    if (c != '\t') line += c == '\n' ? ' ' : c;
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

}  // namespace fw::stdlib::postgres
