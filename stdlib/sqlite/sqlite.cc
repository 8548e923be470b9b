#include <algorithm>

#include "runtime/io/descriptor.h"
#include "runtime/object/heap.h"
#include "runtime/object/native.h"
#include "stdlib/Err/result.h"
#include "stdlib/sqlite/connection.h"
#include "stdlib/sqlite/memory.h"
#include "stdlib/typed/rows.h"
#include "stdlib/typed/sql.h"

namespace fw::stdlib {
namespace sqlite {
namespace {

using Database = Handle<std::shared_ptr<Connection>, "sqlite::Database", "sqlite::open">;
using Outcome = Result<ErrResult*>;

struct Cursor {
  explicit Cursor(std::shared_ptr<Connection> connection) : connection(std::move(connection)) {}
  ~Cursor() { connection->Abandon(query); }

  void NoteBatch() {
    fetched = query.batch.count();
    error = connection->error;
    batch_memory.Resize(std::max(batch_memory.bytes(), query.batch.bytes()));
  }

  [[nodiscard]] bool has_more() const { return taken < fetched || query.statement != nullptr; }

  // It never waits, so a cancelled task can call it.
  void Close() {
    is_closed = true;
    if (is_fetching) return;
    taken = fetched;
    connection->Abandon(query);
  }

  std::shared_ptr<Connection> connection;
  Query query{.keeps_rows = true};
  size_t fetched = 0;  // Values in the batch. None while the worker has it.
  size_t taken = 0;
  heap::ExternalMemory batch_memory;
  Error error;               // What comes after the batch.
  bool is_fetching = false;  // The worker has `query`, so the task that fetches must close it.
  bool is_closed = false;
  bool was_left = false;  // A loop closed it before its end.
};

struct Rows : Handle<Cursor, "sqlite::Rows", "Database.query"> {
  Traced<List<Str>*> columns;
};

struct Records : Instance<"sqlite::Records", "Rows.records"> {
  [[nodiscard]] bool is_blank() const { return rows == nullptr; }
  Rows* CheckedRows() { return rows; }

  Traced<Rows*> rows;
};

ErrResult* ResultOf(Context& cx, const Connection& connection, const Error& error) {
  if (!error) return ErrResult::Ok(cx);
  using enum ErrResult::Code;
  return ErrResult::Error(cx, error->is_misuse ? kInvalidArgument : kFailed,
                          "SQLite failed on " + connection.path, error->reason);
}

// Under a Lock. `work` returns an Error, and captures nothing on the task's stack.
template <class Work>
[[gnu::always_inline]] inline Outcome Perform(Context& cx, Connection& connection, Work work) {
  if (!connection.worker.Run(
          [&connection, work = std::move(work)] { connection.error = work(connection); })) {
    return Cancelled();
  }
  CountMemory();
  if (connection.error && connection.error->is_out_of_memory) throw std::bad_alloc();
  return ResultOf(cx, connection, connection.error);
}

bool HasSucceeded(Outcome& outcome) {
  return outcome.ok() && *outcome != nullptr && (*outcome)->code == ErrResult::Code::kOk;
}

// For a caller that has more to do even if memory runs out.
Outcome Catching(auto attempt) {
  try {
    return attempt();
  } catch (const std::bad_alloc&) {
    return FaultFromException();
  }
}

template <class Work>
Outcome PerformLocked(Context& cx, Connection& connection, Work work) {
  const Connection::Lock lock(connection);
  return lock.is_held() ? Perform(cx, connection, std::move(work)) : Cancelled();
}

Outcome RunScript(Context& cx, Connection& connection, std::string sql) {
  return PerformLocked(cx, connection,
                       [sql = std::move(sql)](Connection& held) { return held.RunScript(sql); });
}

// Under a Lock.
[[gnu::always_inline]] inline Outcome Start(Context& cx, Connection& connection, Query& query,
                                            std::string_view sql,
                                            std::span<const Dyn> values = {}) {
  query.parameters.Clear();
  for (const Dyn value : values) {
    if (query.parameters.Add(value)) continue;
    if (const Type* type = TypeOfDyn(value); type->constant != nullptr) {
      query.parameters.Add(Dyn::Of(typed::TextOf(value)));
      continue;
    }
    connection.error = Misuse(fmt::format("value {} is a {}, which a column cannot hold",
                                          query.parameters.count() + 1, Spell(TypeOfDyn(value))));
    return ResultOf(cx, connection, connection.error);
  }
  query.statement = connection.StatementFor(sql);
  return Perform(cx, connection, [&query](Connection& held) { return held.Start(query); });
}

Fallible<Database*> Open(Context& cx, std::string path, bool is_read_only) {
  io::reclaim_descriptors = heap::Collect;
  const auto connection = std::make_shared<Connection>(std::move(path));
  auto* database =
      NewHandle<Database>(cx, std::make_unique<std::shared_ptr<Connection>>(connection));
  return WithResult(database, PerformLocked(cx, *connection, [=](Connection& held) {
                      return held.Open(is_read_only);
                    }));
}

Result<> Close(Context& cx, Database& database) {
  return PerformLocked(cx, **database,
                       [](Connection& held) {
                         held.worker.WillBlock();
                         held.Close();
                         return Error();
                       })
      .TakeFault();
}

[[gnu::always_inline]] inline Outcome Execute(Context& cx, Database& database, Str sql,
                                              List<Dyn>* values) {
  Connection& connection = **database;
  const Connection::Lock lock(connection);
  if (!lock.is_held()) return Cancelled();
  return Start(cx, connection, connection.command, sql.view(), values->items());
}

Outcome ExecuteScript(Context& cx, Database& database, std::string sql) {
  return RunScript(cx, **database, std::move(sql));
}

Fallible<Rows*> StartQuery(Context& cx, Database& database, Str sql, List<Dyn>* values) {
  Rows* rows = NewHandle<Rows>(cx, std::make_unique<Cursor>(*database));
  Cursor& cursor = **rows;
  const Connection::Lock lock(*cursor.connection);
  if (!lock.is_held()) return Cancelled();
  Outcome outcome = Start(cx, *cursor.connection, cursor.query, sql.view(), values->items());
  cursor.NoteBatch();
  rows->columns = NewList<Str>(cx);
  for (const std::string& name : cursor.query.columns) rows->columns->Push(Str::From(name));
  return WithResult(rows, std::move(outcome));
}

// Another task that reads the same rows may have fetched more by the time that we get the Lock.
Result<> FetchMore(Context& cx, Cursor& cursor) {
  if (cursor.was_left) return typed::RowsWereLeft();
  if (!cursor.is_fetching && !cursor.has_more()) return {};
  Query& query = cursor.query;
  const Connection::Lock lock(*cursor.connection);
  if (!lock.is_held()) return Cancelled();
  if (cursor.taken < cursor.fetched || cursor.error || query.statement == nullptr) return {};
  query.batch.Clear();
  cursor.taken = cursor.fetched = 0;
  cursor.is_fetching = true;
  Outcome outcome = Catching([&] {
    return Perform(cx, *cursor.connection,
                   [&query](Connection& held) { return held.Fetch(query); });
  });
  cursor.is_fetching = false;
  cursor.NoteBatch();
  if (cursor.is_closed) cursor.Close();
  return outcome.TakeFault();
}

Result<std::tuple<List<Dyn>*, bool>> NextRow(Context& cx, Rows& rows) {
  Cursor& cursor = *rows;
  if (cursor.taken == cursor.fetched) {
    if (Result<> more = FetchMore(cx, cursor); !more.ok()) return more.TakeFault();
  }
  const size_t width = std::min(cursor.query.columns.size(), cursor.fetched - cursor.taken);
  List<Dyn>* row = NewList<Dyn>(cx, static_cast<int64_t>(width));
  for (size_t column = 0; column < width; ++column)
    row->Push(cursor.query.batch.At(cursor.taken + column));
  cursor.taken += width;
  return std::tuple(row, width > 0);
}

ErrResult* Ending(Context& cx, Rows& rows) {
  const Cursor& cursor = *rows;
  return cursor.error ? ResultOf(cx, *cursor.connection, cursor.error) : ErrResult::EndOfInput(cx);
}

// Adds the rows to `results`, until that has `most`.
Outcome Collect(Context& cx, Cursor& cursor, AnyList* results, int32_t most) {
  typed::RowFiller filler(results->element_type(), cursor.query.columns);
  if (!filler.problem().empty()) return typed::Misfit(cx, filler.problem());
  while (results->length < most) {
    if (cursor.taken == cursor.fetched) {
      if (Result<> more = FetchMore(cx, cursor); !more.ok()) return more.TakeFault();
      if (cursor.taken == cursor.fetched) return ResultOf(cx, *cursor.connection, cursor.error);
    }
    std::byte* row = filler.Add(results);
    for (size_t column = 0; column < filler.width(); ++column) {
      if (filler.Store(row, column, cursor.query.batch.At(cursor.taken++))) continue;
      return typed::Misfit(cx, fmt::format("row {}: {}", results->length, filler.problem()));
    }
  }
  return ErrResult::Ok(cx);
}

Outcome Select(Context& cx, Database& database, Str sql, List<Dyn>* values, AnyList* results,
               int32_t most) {
  const auto cursor = std::make_unique<Cursor>(*database);  // The worker may not use our stack.
  const Connection::Lock lock(*cursor->connection);
  if (!lock.is_held()) return Cancelled();
  Outcome started = Start(cx, *cursor->connection, cursor->query, sql.view(), values->items());
  if (!HasSucceeded(started)) return started;
  cursor->NoteBatch();
  return Collect(cx, *cursor, results, most);
}

Result<Str> WithParameters(List<Str>* pieces, List<Dyn>* other_values) {
  return typed::SqlWithParameters(pieces, other_values, "?");
}

void CloseRows(Rows& rows) { rows->Close(); }

void LeaveRows(Rows& rows) {
  Cursor& cursor = *rows;
  if (cursor.is_closed) return;
  cursor.was_left = cursor.is_fetching || cursor.has_more();
  cursor.Close();
}

// The outermost takes the write lock at once: taking it later can fail without waiting.
Outcome Transact(Context& cx, Database& database, Callback<ErrResult*()> body) {
  Connection& connection = **database;
  const Connection::Lock lock(connection);
  if (!lock.is_held()) return Cancelled();
  const bool is_inner = connection.is_in_transaction();
  const auto run = [&](const char* sql) {
    return Catching([&] { return Start(cx, connection, connection.command, sql); });
  };
  Outcome outcome = run(is_inner ? "SAVEPOINT nested" : "BEGIN IMMEDIATE");
  if (outcome.ok() && !HasSucceeded(outcome)) return outcome;
  ++connection.transactions;
  if (outcome.ok()) outcome = body(cx);
  if (outcome.ok() && *outcome == nullptr) outcome = typed::TransactionGaveNull();
  if (HasSucceeded(outcome)) outcome = run(is_inner ? "RELEASE nested" : "COMMIT");
  --connection.transactions;
  if (HasSucceeded(outcome) || !connection.is_in_transaction()) return outcome;
  Outcome undone =
      RunScript(cx, connection, is_inner ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK");
  return undone.ok() ? std::move(outcome) : std::move(undone);
}

int64_t Changes(Database& database) { return (*database)->changes(); }
int64_t LastInsertId(Database& database) { return (*database)->last_insert_id(); }

}  // namespace
}  // namespace sqlite

void DefineSqlite(Module& m) {
  m.Def<sqlite::Open>("open", {"path", "readOnly = false"});
  m.Def<sqlite::Select>("_select<T>", {"database", "sql", "values", "results", "most"}).objection =
      typed::WhyNotRow;
  m.Def<sqlite::WithParameters>("_withParameters", {"pieces", "otherValues"});
  typed::DefineSqlHelpers(m);
  m.Class<sqlite::Database>();
  m.Method<sqlite::Execute>("execute", {"sql", "values = []"});
  m.Method<sqlite::ExecuteScript>("executeScript", {"sql"});
  m.Method<sqlite::StartQuery>("query", {"sql", "values = []"});
  m.Method<sqlite::Transact>("transaction", {"body"});
  m.Method<sqlite::Changes>("changes");
  m.Method<sqlite::LastInsertId>("lastInsertId");
  m.Method<sqlite::Close>("close");
  m.Class<sqlite::Rows>({{"columns", &sqlite::Rows::columns}});
  m.Method<sqlite::NextRow>("_nextRow");
  m.Method<sqlite::Ending>("_ending");
  m.Method<sqlite::CloseRows>("close");
  m.Method<sqlite::LeaveRows>("_leave");
  m.Class<sqlite::Records>({{"_rows", &sqlite::Records::rows}});
  m.Method<&sqlite::Records::CheckedRows>("_checkedRows");
}

}  // namespace fw::stdlib
