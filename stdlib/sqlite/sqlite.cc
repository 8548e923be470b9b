#include <algorithm>

#include "gc/collector.h"
#include "runtime/io/descriptor.h"
#include "runtime/object/native.h"
#include "stdlib/Err/result.h"
#include "stdlib/sqlite/connection.h"
#include "stdlib/sqlite/memory.h"

namespace fw::stdlib {
namespace sqlite {
namespace {

using Database = Handle<std::shared_ptr<Connection>>;
using Outcome = Result<ErrResult*>;

struct Cursor {
  explicit Cursor(std::shared_ptr<Connection> connection) : connection(std::move(connection)) {}
  ~Cursor() { connection->Abandon(query); }

  void NoteBatch() {
    fetched = query.batch.count();
    trouble = connection->trouble;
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
  gc::ExternalMemory batch_memory;
  Trouble trouble;           // What comes after the batch.
  bool is_fetching = false;  // The worker has `query`, so the task that fetches must close it.
  bool is_closed = false;
  bool was_left = false;  // A loop closed it before its end.
};

// `new Database()` and `new Rows()` have no handle.
template <class T>
T& Owned(Handle<T>* handle) {
  if (handle == nullptr) throw std::invalid_argument("This did not come from sqlite::open.");
  return *handle->object;
}

ErrResult* ResultOf(Context& cx, const Connection& connection, const Trouble& trouble) {
  if (!trouble) return ErrResult::Ok(cx);
  using enum ErrResult::Code;
  return ErrResult::Error(cx, trouble->is_misuse ? kInvalidArgument : kFailed,
                          "SQLite failed on " + connection.path, trouble->reason);
}

// During a Turn. `work` gives a Trouble, and captures nothing on the task's stack.
template <class Work>
[[gnu::always_inline]] inline Outcome Perform(Context& cx, Connection& connection, Work work) {
  if (!connection.worker.Run(
          [&connection, work = std::move(work)] { connection.trouble = work(connection); })) {
    return Cancelled();
  }
  CountMemory();
  if (connection.trouble && connection.trouble->is_out_of_memory) throw std::bad_alloc();
  return ResultOf(cx, connection, connection.trouble);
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
Outcome PerformInTurn(Context& cx, Connection& connection, Work work) {
  const Connection::Turn turn(connection);
  return turn.is_held() ? Perform(cx, connection, std::move(work)) : Cancelled();
}

Outcome RunScript(Context& cx, Connection& connection, std::string sql) {
  return PerformInTurn(cx, connection,
                       [sql = std::move(sql)](Connection& held) { return held.RunScript(sql); });
}

// During a Turn.
[[gnu::always_inline]] inline Outcome Start(Context& cx, Connection& connection, Query& query,
                                            std::string_view sql,
                                            std::span<const Dyn> values = {}) {
  query.parameters.Clear();
  for (const Dyn value : values) {
    if (query.parameters.Add(value)) continue;
    connection.trouble = Misuse(fmt::format("value {} is a {}, which a column cannot hold",
                                            query.parameters.count() + 1, Spell(TypeOfDyn(value))));
    return ResultOf(cx, connection, connection.trouble);
  }
  query.statement = connection.StatementFor(sql);
  return Perform(cx, connection, [&query](Connection& held) { return held.Start(query); });
}

Giving<Database*> Open(Context& cx, std::string path, bool is_read_only) {
  io::reclaim_descriptors = gc::Collect;
  const auto connection = std::make_shared<Connection>(std::move(path));
  Database* database = Database::Adopt(std::make_unique<std::shared_ptr<Connection>>(connection));
  return Give(database, PerformInTurn(cx, *connection,
                                      [=](Connection& held) { return held.Open(is_read_only); }));
}

Outcome Close(Context& cx, Database* database) {
  return PerformInTurn(cx, *Owned(database), [](Connection& held) {
    held.worker.WillBlock();
    held.Close();
    return Trouble();
  });
}

[[gnu::always_inline]] inline Outcome Execute(Context& cx, Database* database, Str sql,
                                              List<Dyn>* values) {
  Connection& connection = *Owned(database);
  const Connection::Turn turn(connection);
  if (!turn.is_held()) return Cancelled();
  return Start(cx, connection, connection.command, sql.view(), values->items());
}

Outcome ExecuteScript(Context& cx, Database* database, std::string sql) {
  return RunScript(cx, *Owned(database), std::move(sql));
}

Giving<Handle<Cursor>*> StartQuery(Context& cx, Database* database, Str sql, List<Dyn>* values) {
  auto* handle = Handle<Cursor>::Adopt(std::make_unique<Cursor>(Owned(database)));
  Cursor& cursor = *handle->object;
  const Connection::Turn turn(*cursor.connection);
  if (!turn.is_held()) return Cancelled();
  Outcome outcome = Start(cx, *cursor.connection, cursor.query, sql.view(), values->items());
  cursor.NoteBatch();
  return Give(handle, std::move(outcome));
}

List<Str>* Columns(Context& cx, Handle<Cursor>* rows) {
  List<Str>* names = NewList<Str>(cx);
  for (const std::string& name : Owned(rows).query.columns) names->Push(Str::From(name));
  return names;
}

// Another task that reads the same rows may have fetched more by the time that our Turn comes.
Result<> FetchMore(Context& cx, Cursor& cursor) {
  if (cursor.was_left) {
    return Fail(
        "These rows were closed when a loop over them was left.\n"
        "To go on reading, put the source in a variable, and loop over that variable.");
  }
  if (!cursor.is_fetching && !cursor.has_more()) return {};
  Query& query = cursor.query;
  const Connection::Turn turn(*cursor.connection);
  if (!turn.is_held()) return Cancelled();
  if (cursor.taken < cursor.fetched || cursor.trouble || query.statement == nullptr) return {};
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

Result<std::tuple<List<Dyn>*, bool>> NextRow(Context& cx, Handle<Cursor>* rows) {
  Cursor& cursor = Owned(rows);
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

ErrResult* Ending(Context& cx, Handle<Cursor>* rows) {
  const Cursor& cursor = Owned(rows);
  return cursor.trouble ? ResultOf(cx, *cursor.connection, cursor.trouble)
                        : ErrResult::EndOfInput(cx);
}

void CloseRows(Handle<Cursor>* rows) { Owned(rows).Close(); }

void LeaveRows(Handle<Cursor>* rows) {
  if (rows == nullptr || rows->object->is_closed) return;
  Cursor& cursor = *rows->object;
  cursor.was_left = cursor.is_fetching || cursor.has_more();
  cursor.Close();
}

bool HasSucceeded(Outcome& outcome) {
  return outcome.ok() && *outcome != nullptr && (*outcome)->code == ErrResult::Code::kOk;
}

// The outermost takes the write lock at once: taking it later can fail without waiting.
Outcome Transact(Context& cx, Database* database, Callback<ErrResult*()> body) {
  Connection& connection = *Owned(database);
  const Connection::Turn turn(connection);
  if (!turn.is_held()) return Cancelled();
  const bool is_inner = connection.is_in_transaction();
  const auto run = [&](const char* sql) {
    return Catching([&] { return Start(cx, connection, connection.command, sql); });
  };
  Outcome outcome = run(is_inner ? "SAVEPOINT nested" : "BEGIN IMMEDIATE");
  if (outcome.ok() && !HasSucceeded(outcome)) return outcome;
  ++connection.transactions;
  if (outcome.ok()) outcome = body(cx);
  if (outcome.ok() && *outcome == nullptr) outcome = Fail("A transaction's body returned null.");
  if (HasSucceeded(outcome)) outcome = run(is_inner ? "RELEASE nested" : "COMMIT");
  --connection.transactions;
  if (HasSucceeded(outcome) || !connection.is_in_transaction()) return outcome;
  Outcome undone =
      RunScript(cx, connection, is_inner ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK");
  return undone.ok() ? std::move(outcome) : std::move(undone);
}

int64_t Changes(Database* database) { return Owned(database)->changes(); }
int64_t LastInsertId(Database* database) { return Owned(database)->last_insert_id(); }

}  // namespace
}  // namespace sqlite

void DefineSqlite(Module& m) {
  m.Def<sqlite::Open>("_open", {"path", "readOnly"});
  m.Def<sqlite::Close>("_close", {"database"});
  m.Def<sqlite::Execute>("_execute", {"database", "sql", "values"});
  m.Def<sqlite::ExecuteScript>("_executeScript", {"database", "sql"});
  m.Def<sqlite::StartQuery>("_query", {"database", "sql", "values"});
  m.Def<sqlite::Transact>("_transaction", {"database", "body"});
  m.Def<sqlite::Changes>("_changes", {"database"});
  m.Def<sqlite::LastInsertId>("_lastInsertId", {"database"});
  m.Def<sqlite::Columns>("_columns", {"rows"});
  m.Def<sqlite::NextRow>("_nextRow", {"rows"});
  m.Def<sqlite::Ending>("_ending", {"rows"});
  m.Def<sqlite::CloseRows>("_closeRows", {"rows"});
  m.Def<sqlite::LeaveRows>("_leaveRows", {"rows"});
}

}  // namespace fw::stdlib
