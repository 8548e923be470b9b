// The statements that one connection has prepared on the server.
//
// Invariant: each of them is either kept here, or listed as dropped until the server has freed it.

#pragma once

#include <list>
#include <string>
#include <unordered_map>
#include <vector>

#include "stdlib/postgres/types.h"

namespace fw::stdlib::postgres {

struct Statement {
  std::string sql;
  std::string name;
  std::vector<SqlType> parameters;
};

class Statements {
 public:
  // Makes every connection prepare its statements again.
  static void NoteSchemaChange() { ++latest_schema_; }

  const Statement* Find(std::string_view sql);
  std::string NewName() { return "flowwing_" + std::to_string(++names_); }
  // Drops the least recently used, if there are too many.
  const Statement* Keep(Statement statement);
  void Drop(std::string_view sql);
  // For when the server has freed them all.
  void Forget();

  std::vector<std::string> dropped;  // Their names.

 private:
  static constexpr size_t kMaxKept = 128;
  static constinit inline uint64_t latest_schema_ = 0;

  std::list<Statement> kept_;  // The most recently used is first.
  std::unordered_map<std::string_view, std::list<Statement>::iterator> by_sql_;
  uint64_t names_ = 0;
  uint64_t schema_ = latest_schema_;
};

}  // namespace fw::stdlib::postgres
