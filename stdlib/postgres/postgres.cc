#include "runtime/object/native.h"
#include "stdlib/Err/result.h"
#include "stdlib/postgres/client.h"
#include "stdlib/typed/rows.h"
#include "stdlib/typed/sql.h"

namespace fw::stdlib {
namespace postgres {
namespace {

using Outcome = Result<ErrResult*>;

struct Database : Handle<std::shared_ptr<Client>, "postgres::Database", "postgres::open"> {};

struct Rows : Handle<std::shared_ptr<Cursor>, "postgres::Rows", "Database.query"> {
  Traced<List<Str>*> columns;
};

using Notifications = Handle<std::shared_ptr<Listener>, "postgres::Listener", "Database.listen">;

template <class T>
T* Share(Context& cx, typename T::Object object) {
  return NewHandle<T>(cx, std::make_unique<typename T::Object>(std::move(object)));
}

Outcome ResultOf(Context& cx, const Pool& pool, const Error& error) {
  if (!error) return ErrResult::Ok(cx);
  if (IsCancellation(error)) return Cancelled();
  using enum ErrResult::Code;
  return ErrResult::Error(cx, error->kind == Problem::Kind::kMisuse ? kInvalidArgument : kFailed,
                          "PostgreSQL failed on " + pool.target.name(), error->reason);
}

// After a failure to connect the Database is still of use, since each call tries again.
Fallible<Database*> Open(Context& cx, const std::string& url, int32_t pool_size) {
  io::reclaim_descriptors = heap::Collect;
  Target target;
  Error error = pool_size < 1 ? Misuse("poolSize must be at least 1") : target.Parse(url);
  const auto client = std::make_shared<Client>(std::move(target), pool_size);
  if (error) client->Close();
  if (!error) error = client->Connect();
  return WithResult(Share<Database>(cx, client), ResultOf(cx, *client->pool, error));
}

Error Run(Client& client, const std::string& sql, const List<Dyn>* values,
          const std::shared_ptr<Cursor>& cursor) {
  Parameters parameters;
  Error error = parameters.Assign(values->items());
  return error ? error : client.Run(sql, parameters, cursor);
}

Outcome Execute(Context& cx, Database& database, const std::string& sql, List<Dyn>* values) {
  const std::shared_ptr<Client>& client = *database;
  return ResultOf(cx, *client->pool, Run(*client, sql, values, nullptr));
}

Outcome ExecuteScript(Context& cx, Database& database, const std::string& sql) {
  const std::shared_ptr<Client>& client = *database;
  return ResultOf(cx, *client->pool, client->RunScript(sql));
}

Fallible<Rows*> Query(Context& cx, Database& database, const std::string& sql, List<Dyn>* values) {
  const std::shared_ptr<Client>& client = *database;
  const auto cursor = std::make_shared<Cursor>(client->pool);
  cursor->error = Run(*client, sql, values, cursor);
  Rows* rows = Share<Rows>(cx, cursor);
  rows->columns = NewList<Str>(cx);
  for (const Batch::Column& column : cursor->batch.columns())
    rows->columns->Push(Str::From(column.name));
  return WithResult(rows, ResultOf(cx, *client->pool, cursor->error));
}

Result<Str> WithParameters(List<Str>* pieces, List<Dyn>* other_values) {
  return typed::SqlWithParameters(pieces, other_values, "${}");
}

Outcome Transact(Context& cx, Database& database, Callback<ErrResult*()> body) {
  const std::shared_ptr<Client>& client = *database;
  if (const Error error = client->Begin()) return ResultOf(cx, *client->pool, error);
  Outcome outcome = body(cx);
  if (outcome.ok() && *outcome == nullptr) outcome = typed::TransactionGaveNull();
  if (outcome.ok() && (*outcome)->code == ErrResult::Code::kOk)
    return ResultOf(cx, *client->pool, client->Commit());
  client->RollBack();
  return outcome;
}

int64_t Changes(Database& database) { return (*database)->changes(); }

Result<int64_t> LastInsertId(Database& database) {
  if (const std::optional<int64_t> id = (*database)->last_insert_id()) return *id;
  return Fail(
      "PostgreSQL gave no id for the last INSERT.\n"
      "End the statement with RETURNING and its integer key, as in RETURNING id.");
}

void LimitWait(Database& database, int64_t milliseconds) {
  (*database)->pool->wait_limit_ms = milliseconds;
}

void Close(Database& database) { (*database)->Close(); }

Result<std::tuple<List<Dyn>*, bool>> NextRow(Context& cx, Rows& rows) {
  const std::shared_ptr<Cursor>& cursor = *rows;
  if (cursor->was_left) return typed::RowsWereLeft();
  if (cursor->FillIfEmpty()) return Cancelled();
  Batch& batch = cursor->batch;
  if (batch.empty()) return std::tuple(NewList<Dyn>(cx), false);
  List<Dyn>* row = NewList<Dyn>(cx, std::ssize(batch.columns()));
  batch.BeginRow();
  for (const Batch::Column& column : batch.columns()) row->Push(batch.Take(cx, column));
  return std::tuple(row, true);
}

Outcome Ending(Context& cx, Rows& rows) {
  const Cursor& cursor = **rows;
  return cursor.error ? ResultOf(cx, *cursor.pool, cursor.error) : ErrResult::EndOfInput(cx);
}

// A numeric comes as text, which a field that is a number reads.
bool StoreNext(Context& cx, Batch& batch, typed::RowFiller& filler, std::byte* row, size_t index) {
  const Batch::Column& column = batch.columns()[index];
  const Dyn value = batch.Take(cx, column);
  const bool is_numeric = column.type.family == Family::kNumeric && value.tag == Tag::kStr;
  if (!is_numeric || filler.ShapeAt(index).Is(TypeKind::kDyn))
    return filler.Store(row, index, value);
  const Str digits = value.str();
  return filler.StoreParsed(row, index, digits.view());
}

// Adds the rows to `results`, until that has `most`.
Outcome Collect(Context& cx, Rows& rows, AnyList* results, int32_t most) {
  const std::shared_ptr<Cursor>& cursor = *rows;
  std::vector<std::string> names;
  for (const Batch::Column& column : cursor->batch.columns()) names.push_back(column.name);
  typed::RowFiller filler(results->element_type(), names);
  if (!filler.problem().empty()) return typed::Misfit(cx, filler.problem());
  while (results->length < most) {
    if (cursor->FillIfEmpty()) return Cancelled();
    if (cursor->batch.empty()) return ResultOf(cx, *cursor->pool, cursor->error);
    std::byte* row = filler.Add(results);
    cursor->batch.BeginRow();
    for (size_t index = 0; index < names.size(); ++index) {
      if (StoreNext(cx, cursor->batch, filler, row, index)) continue;
      return typed::Misfit(cx, fmt::format("row {}: {}", results->length, filler.problem()));
    }
  }
  return ErrResult::Ok(cx);
}

// It may wait, so it takes the Context.
void CloseRows(Context& /*cx*/, Rows& rows) { (*rows)->Close(); }

void LeaveRows(Context& cx, Rows& rows) {
  (*rows)->was_left |= (*rows)->has_more();
  CloseRows(cx, rows);
}

Fallible<Notifications*> Listen(Context& cx, Database& database, std::string channel) {
  const std::shared_ptr<Listener> listener = (*database)->NewListener(std::move(channel));
  const Error error = listener->Start();
  return WithResult(Share<Notifications>(cx, listener), ResultOf(cx, *listener->pool, error));
}

Fallible<Str> NextNotification(Context& cx, Notifications& notifications) {
  const std::shared_ptr<Listener>& listener = *notifications;
  std::optional<std::string> payload;
  const Error error = listener->Next(payload);
  if (!error && !payload) return std::tuple(Str(), ErrResult::EndOfInput(cx));
  return WithResult(Str::From(payload.value_or("")), ResultOf(cx, *listener->pool, error));
}

void StopListening(Notifications& notifications) { (*notifications)->Close(); }

}  // namespace
}  // namespace postgres

void DefinePostgres(Module& m) {
  m.Def<postgres::Open>("open", {"url", "poolSize = 10"});
  m.Def<postgres::WithParameters>("_withParameters", {"pieces", "otherValues"});
  m.Def<postgres::Collect>("_collect<T>", {"rows", "results", "most"}).objection = typed::WhyNotRow;
  typed::DefineSqlHelpers(m);
  m.Class<postgres::Database>();
  m.Method<postgres::Execute>("execute", {"sql", "values = []"});
  m.Method<postgres::ExecuteScript>("executeScript", {"sql"});
  m.Method<postgres::Query>("query", {"sql", "values = []"});
  m.Method<postgres::Transact>("transaction", {"body"});
  m.Method<postgres::Changes>("changes");
  m.Method<postgres::LastInsertId>("lastInsertId");
  m.Method<postgres::Listen>("listen", {"channel"});
  m.Method<postgres::LimitWait>("limitWait", {"milliseconds"});
  m.Method<postgres::Close>("close");
  m.Class<postgres::Rows>({{"columns", &postgres::Rows::columns}});
  m.Method<postgres::NextRow>("_nextRow");
  m.Method<postgres::Ending>("_ending");
  m.Method<postgres::CloseRows>("close");
  m.Method<postgres::LeaveRows>("_leave");
  m.Class<postgres::Notifications>();
  m.Method<postgres::NextNotification>("next");
  m.Method<postgres::StopListening>("close");
}

}  // namespace fw::stdlib
