// How a Connection prepares a statement, and learns the types of its parameters.

#include <fmt/format.h>

#include "runtime/object/number_text.h"
#include "stdlib/postgres/connection.h"

namespace fw::stdlib::postgres {

Error Connection::Prepare(const std::string& sql, const Statement*& prepared) {
  prepared = statements_.Find(sql);
  if (prepared != nullptr) return {};
  const bool was_cut_short = std::exchange(is_preparing_, true);
  Statement statement{.sql = sql, .name = statements_.NewName()};
  Error error = FreeDroppedStatements();
  if (!error)
    error = Finish(pq.sendPrepare(raw_.get(), statement.name.c_str(), sql.c_str(), 0, nullptr));
  if (!error) {
    error = Describe(statement);
    if (error) statements_.dropped.push_back(statement.name);
  }
  if (!error) prepared = statements_.Keep(std::move(statement));
  is_preparing_ = was_cut_short || IsCancellation(error);
  return error;
}

// A transaction that has failed takes no command but its end.
Error Connection::FreeDroppedStatements() {
  if (statements_.dropped.empty() || has_failed_transaction()) return {};
  const std::vector<std::string> names = std::exchange(statements_.dropped, {});
  return RunScript(fmt::format("DEALLOCATE {}", fmt::join(names, "; DEALLOCATE ")));
}

Error Connection::Describe(Statement& statement) {
  if (Error error = Finish(pq.sendDescribePrepared(raw_.get(), statement.name.c_str())))
    return error;
  const Owned<PGresult> description = std::move(latest_result_);
  for (int i = 0; i < pq.nparams(description.get()); ++i) {
    SqlType& type = statement.parameters.emplace_back();
    if (Error error = FindType(pq.paramtype(description.get(), i), type)) return error;
  }
  return {};
}

// Follows domains and arrays down to what they are made of.
Error Connection::FindType(Oid oid, SqlType& type) {
  while (oid != 0) {
    if (const std::optional<SqlType> known = BuiltInType(oid)) {
      type = {known->family, type.is_array || known->is_array};
      break;
    }
    const std::string sql = fmt::format(
        "SELECT CASE WHEN typtype = 'd' THEN typbasetype WHEN typcategory = 'A' THEN typelem END, "
        "typcategory = 'A' FROM pg_catalog.pg_type WHERE oid = {}",
        oid);
    if (Error error = Finish(pq.sendQuery(raw_.get(), sql.c_str()))) return error;
    const PGresult* found = latest_result_.get();
    if (pq.ntuples(found) != 1 || pq.nfields(found) != 2) break;
    oid = ParseInteger(pq.getvalue(found, 0, 0)).value_or(0);
    type.is_array |= *pq.getvalue(found, 0, 1) == 't';
  }
  return {};
}

}  // namespace fw::stdlib::postgres
