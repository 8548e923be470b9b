#include "stdlib/postgres/connection.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/object/number_text.h"
#include "stdlib/postgres/sql_text.h"

namespace fw::stdlib::postgres {
namespace {

constexpr int64_t kPatience = sched::FromMilliseconds(2000);
constexpr int64_t kCancelAgainAfter = sched::FromMilliseconds(50);

std::string_view FieldOf(const PGresult* result, int code) {
  const char* field = pq.resultErrorField(result, code);
  return field != nullptr ? field : "";
}

std::string ReasonOf(const PGresult* result) {
  const std::string_view state = FieldOf(result, PG_DIAG_SQLSTATE);
  if (state.empty()) return OnOneLine(pq.resultErrorMessage(result));
  const std::string_view detail = FieldOf(result, PG_DIAG_MESSAGE_DETAIL);
  return fmt::format("{} [{}]{}{}", FieldOf(result, PG_DIAG_MESSAGE_PRIMARY), state,
                     detail.empty() ? "" : ": ", detail);
}

std::optional<int64_t> FirstInteger(const PGresult* row) {
  if (pq.nfields(row) == 0) return std::nullopt;
  const bool is_integer =
      BuiltInType(pq.ftype(row, 0)).value_or(SqlType{}).family == Family::kInteger;
  return is_integer ? ParseInteger(pq.getvalue(row, 0, 0)) : std::nullopt;
}

}  // namespace

Connection::Insistence::Insistence(Connection& connection)
    : connection_(connection),
      was_shielded_(sched::SetShielded(sched::Current(), true)),
      outer_deadline_(connection.deadline_) {
  connection.deadline_ = std::min(outer_deadline_, sched::DeadlineAfter(kPatience));
}

Connection::Insistence::~Insistence() {
  connection_.deadline_ = outer_deadline_;
  sched::SetShielded(sched::Current(), was_shielded_);
}

Error Connection::Open(const Target& target) {
  if (Error error = target.Connect(raw_)) return error;
  if (const io::Status status = socket_.Watch(raw_.get()); !status.ok())
    return Lose(status.reason());
  if (pq.setnonblocking(raw_.get(), 1) != 0) return Lose(pq.errorMessage(raw_.get()));
  // A server's own settings may write dates in another order, and round decimals.
  return RunScript("SET DateStyle = ISO; SET extra_float_digits = 3");
}

void Connection::Close() {
  socket_.Close();
  raw_.reset();
  has_unread_results_ = false;
}

Error Connection::Lose(std::string_view reason) {
  Error error = Failure(
      fmt::format("the connection was lost{}: {}",
                  has_unread_results_ ? ", and the statement may or may not have taken effect" : "",
                  failure_ ? failure_->reason : OnOneLine(reason)));
  Close();
  return error;
}

Error Connection::Exchange(To direction) {
  const io::Status status = socket_.Await(direction, deadline_);
  if (!is_open()) return Failure("the connection was closed");
  if (status == io::kCancelled) {
    // Half of a command cannot be taken back.
    direction == To::kRead ? Interrupt() : Close();
    return Cancellation();
  }
  if (!status.ok()) return Lose(status.reason());
  if (!ConsumeInput(raw_.get())) return Lose(pq.errorMessage(raw_.get()));
  return {};
}

Error Connection::Flush(int was_sent) {
  effects_ = {};
  failure_.reset();
  blame_ = Blame::kOther;
  if (was_sent == 0) return Lose(pq.errorMessage(raw_.get()));
  has_unread_results_ = true;
  while (const int state = pq.flush(raw_.get())) {
    if (state < 0) return Lose(pq.errorMessage(raw_.get()));
    if (Error error = Exchange(To::kReadOrWrite)) return error;
  }
  return {};
}

Error Connection::Finish(int was_sent) {
  Error error = Flush(was_sent);
  return error ? error : Read();
}

Error Connection::RunScript(const std::string& sql) {
  const int was_sent = pq.sendQuery(raw_.get(), sql.c_str());
  pq.setSingleRowMode(raw_.get());
  return Finish(was_sent);
}

Error Connection::Run(const std::string& sql, const Parameters& parameters, Batch* rows,
                      size_t enough) {
  for (bool may_retry = !is_in_transaction();; may_retry = false) {
    const Statement* statement = nullptr;
    if (Error error = Prepare(sql, statement)) return error;
    if (Error error = parameters.Send(raw_.get(), statement->name, statement->parameters))
      return error->kind == Problem::Kind::kMisuse ? error : Flush(0);
    pq.setSingleRowMode(raw_.get());
    Error error = Flush(1);
    if (!error) error = Read(rows, enough);
    if (!error || !is_open() || IsCancellation(error) || blame_ == Blame::kOther) return error;
    statements_.Drop(sql);
    // The server refuses a stale statement before it runs any of it, so this repeats nothing.
    if (!may_retry || blame_ != Blame::kStaleStatement) return error;
  }
}

Error Connection::Read(Batch* rows, size_t enough) {
  while (rows == nullptr || rows->bytes() < enough) {
    if (!is_open()) return Failure("the connection was closed");
    while (pq.isBusy(raw_.get()) != 0) {
      if (Error error = Exchange(To::kRead)) return error;
    }
    Owned<PGresult> result(pq.getResult(raw_.get()));
    if (result != nullptr) {
      Note(std::move(result), rows);
      if (!is_open()) return failure_;
      continue;
    }
    if (pq.status(raw_.get()) != CONNECTION_OK) return Lose(pq.errorMessage(raw_.get()));
    has_unread_results_ = false;
    state_ = pq.transactionStatus(raw_.get());
    return std::exchange(failure_, std::nullopt);
  }
  return {};
}

void Connection::Note(Owned<PGresult> result, Batch* rows) {
  switch (pq.resultStatus(result.get())) {
    case PGRES_SINGLE_TUPLE:
      if (rows != nullptr) rows->Add(result.get());
      break;
    case PGRES_TUPLES_OK:
      if (rows != nullptr) rows->Add(result.get());
      [[fallthrough]];
    case PGRES_COMMAND_OK: NoteCompletion(result.get()); break;
    case PGRES_EMPTY_QUERY: break;
    case PGRES_COPY_IN:
    case PGRES_COPY_OUT:
    case PGRES_COPY_BOTH:
      failure_ = Misuse("COPY cannot use STDIN or STDOUT here");
      Close();
      break;
    default: NoteFailure(result.get());
  }
  latest_result_ = std::move(result);
}

void Connection::NoteCompletion(PGresult* result) {
  const std::string_view tag = pq.cmdStatus(result);
  const std::string_view verb = tag.substr(0, tag.find(' '));
  if (verb == "INSERT" || verb == "UPDATE" || verb == "DELETE" || verb == "MERGE") {
    effects_.changes = ParseInteger(pq.cmdTuples(result));
    if (verb != "INSERT" || effects_.changes == 0) return;
    const bool follows_row = pq.resultStatus(latest_result_.get()) == PGRES_SINGLE_TUPLE;
    effects_.has_inserted = true;
    effects_.returned_id = follows_row ? FirstInteger(latest_result_.get()) : std::nullopt;
  } else if (tag == "DISCARD ALL" || tag == "DEALLOCATE ALL") {
    statements_.Forget();
  } else if (verb == "ALTER" || verb == "DROP") {
    Statements::NoteSchemaChange();
  }
}

void Connection::NoteFailure(const PGresult* result) {
  if (failure_) return;
  failure_ = Failure(ReasonOf(result));
  // A change to a table can leave a prepared statement with the wrong types.
  if (FieldOf(result, PG_DIAG_SQLSTATE).starts_with("42")) blame_ = Blame::kPerhapsStatement;
  if (FieldOf(result, PG_DIAG_SOURCE_FUNCTION) == "RevalidateCachedQuery" &&
      FieldOf(result, PG_DIAG_CONTEXT).empty()) {
    blame_ = Blame::kStaleStatement;
  }
}

// The server ignores a request that comes before it has begun the command, so it is repeated.
void Connection::Interrupt() {
  const Insistence insistence(*this);
  int64_t next_request = 0;
  while (has_unread_results_) {
    if (pq.isBusy(raw_.get()) == 0) {
      Batch dropped;
      Read(&dropped, 1);
    } else if (sched::Now() >= deadline_) {
      Close();
    } else if (sched::Now() >= next_request) {
      // A request that is still on its way could stop the next command.
      if (!RequestCancellation(raw_.get(), deadline_)) Close();
      next_request = sched::DeadlineAfter(kCancelAgainAfter);
    } else {
      socket_.Await(To::kRead, next_request);
      if (is_open() && !ConsumeInput(raw_.get())) Close();
    }
  }
}

Error Connection::AwaitNotification(std::string& payload) {
  while (is_open()) {
    if (const Owned<PGnotify> notification{pq.notifies(raw_.get())}) {
      payload = notification->extra;
      return {};
    }
    if (Error error = Exchange(To::kRead)) return error;
  }
  return Failure("the connection was closed");
}

}  // namespace fw::stdlib::postgres
