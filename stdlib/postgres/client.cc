#include "stdlib/postgres/client.h"

#include "stdlib/postgres/sql_text.h"

namespace fw::stdlib::postgres {
namespace {

constexpr int64_t kBetweenCollections = sched::FromMilliseconds(1000);

void Update(Effects& known, const Effects& newer) {
  if (newer.changes) known.changes = newer.changes;
  if (newer.has_inserted) known = newer;
}

}  // namespace

Client::Session& Client::OwnSession() {
  Session& session = sessions_.try_emplace(sched::Current(), *this).first->second;
  if (!session.is_linked()) session.Attach();
  return session;
}

void Client::EndSession() {
  const std::shared_ptr<Client> alive = shared_from_this();  // A collection may come meanwhile.
  Undo(sessions_.at(sched::Current()), "ROLLBACK");
  sessions_.erase(sched::Current());
}

Error Client::FetchOwnStreams() {
  for (const auto& [stream, task] : std::vector(streams_)) {
    const std::shared_ptr<Cursor> cursor = task == sched::Current() ? stream.lock() : nullptr;
    if (Error error = cursor != nullptr ? cursor->FetchAll() : Error()) return error;
  }
  return {};
}

// What a task waits for may be held by its own rows, or by rows that nobody can reach.
Error Client::Borrow(Lease& connection) {
  return pool->Borrow(connection, [this] {
    std::erase_if(streams_, [](const Stream& stream) { return stream.IsOver(); });
    if (!streams_.empty() && sched::Now() >= next_collection_) {
      heap::Collect();
      next_collection_ = sched::DeadlineAfter(kBetweenCollections);
    }
    return FetchOwnStreams();
  });
}

// Makes a transaction's connection ready for another command.
Error Client::Resume(Session& session) {
  Connection& connection = *session.transaction;
  for (const Stream& stream : std::vector(streams_)) {
    const std::shared_ptr<Cursor> cursor = stream.cursor.lock();
    if (cursor == nullptr || !cursor->Holds(connection)) continue;
    if (Error error = cursor->FetchAll()) return error;
  }
  if (Error error = connection.has_unread_results() ? connection.Read() : Error()) return error;
  if (!connection.is_open()) return Failure("the transaction was lost with its connection");
  if (!connection.is_in_transaction()) return Misuse("the transaction has already ended");
  return {};
}

// `command` takes a Lease, and gives an Error.
Error Client::Perform(const std::string& sql, auto command) {
  if (Error error = pool->CheckOpen()) return error;
  if (io::HoldsZeroByte(sql)) return Misuse("the SQL has a zero byte");
  if (sched::IsCancelled()) return Cancellation();
  Session& session = OwnSession();
  Lease connection = session.transaction;
  const bool was_in_transaction = connection != nullptr;
  Error error = was_in_transaction ? Resume(session) : Borrow(connection);
  if (connection == nullptr) return error;
  if (!error) {
    // The server takes such a COMMIT for a ROLLBACK, and reports success.
    const bool is_doomed = connection->has_failed_transaction() && IsCommit(sql);
    error = command(connection);
    if (!error && is_doomed) error = Failure("the transaction was rolled back: a statement failed");
  }
  if (!error) {
    Update(session.effects, connection->effects());
    Update(latest_effects_, connection->effects());
  }
  if (session.depth > 0) return error;
  if (was_in_transaction && !connection->is_open()) {
    if (!IsCommit(sql) && !IsRollback(sql)) return error;
    if (IsRollback(sql) && !IsCancellation(error)) error.reset();
  }
  session.transaction = connection->is_in_transaction() ? std::move(connection) : nullptr;
  return error;
}

Error Client::Connect() {
  Lease connection;
  return Borrow(connection);
}

Error Client::RunScript(const std::string& sql) {
  return Perform(sql, [&](const Lease& connection) { return connection->RunScript(sql); });
}

// A write is read to its end, since it is not committed before that.
Error Client::Run(const std::string& sql, const Parameters& parameters,
                  const std::shared_ptr<Cursor>& cursor) {
  return Perform(sql, [&](const Lease& connection) {
    if (cursor == nullptr) return connection->Run(sql, parameters, nullptr, SIZE_MAX);
    const size_t enough = IsPlainQuery(sql) ? Cursor::kBatchBytes : SIZE_MAX;
    Error error = connection->Run(sql, parameters, &cursor->batch, enough);
    cursor->Continue(connection, error);
    if (cursor->holds_connection()) {
      std::erase_if(streams_, [](const Stream& stream) { return stream.IsOver(); });
      streams_.push_back({cursor, sched::Current()});
    }
    return error;
  });
}

Error Client::Begin() {
  Session& session = OwnSession();
  const bool is_inner = session.transaction != nullptr;
  if (Error error = RunScript(is_inner ? "SAVEPOINT nested" : "BEGIN")) {
    if (!is_inner) Undo(session, "ROLLBACK");  // A cancelled BEGIN may have run.
    return error;
  }
  if (session.depth++ == 0) session.is_nested = is_inner;
  return {};
}

Error Client::Commit() {
  Session& session = OwnSession();
  const bool is_inner = session.is_in_savepoint();
  if (Error error = RunScript(is_inner ? "RELEASE nested" : "COMMIT")) {
    RollBack();
    return error;
  }
  --session.depth;
  if (!is_inner) session.transaction.reset();
  return {};
}

void Client::RollBack() {
  Session& session = OwnSession();
  Undo(session, session.is_in_savepoint() ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK");
  --session.depth;
}

// If it fails, closing the connection undoes the whole transaction.
void Client::Undo(Session& session, const std::string& sql) {
  const Lease connection = session.transaction;
  if (connection == nullptr) return;
  const bool is_whole = IsRollback(sql);
  if (is_whole && connection->has_unread_results()) connection->Close();
  if (connection->is_in_transaction()) {
    connection->Insist([&] {
      Resume(session);  // A failure among the last rows is undone too.
      const bool is_ready = connection->is_open() && !connection->has_unread_results();
      if (!is_ready || connection->RunScript(sql)) connection->Close();
    });
  }
  if (is_whole) session.transaction.reset();
}

std::shared_ptr<Listener> Client::NewListener(std::string channel) {
  auto listener = std::make_shared<Listener>(pool, std::move(channel));
  std::erase_if(listeners_, [](const auto& known) { return known.expired(); });
  listeners_.push_back(listener);
  return listener;
}

void Client::Close() {
  pool->Close();
  for (const std::weak_ptr<Listener>& known : listeners_) {
    if (const std::shared_ptr<Listener> listener = known.lock()) listener->Close();
  }
  for (const auto& [task, session] : sessions_) {
    if (session.transaction != nullptr) session.transaction->Close();
  }
}

int64_t Client::changes() const {
  const auto own = sessions_.find(sched::Current());
  const int64_t anyones = latest_effects_.changes.value_or(0);
  return own == sessions_.end() ? anyones : own->second.effects.changes.value_or(anyones);
}

std::optional<int64_t> Client::last_insert_id() const {
  const auto own = sessions_.find(sched::Current());
  const bool has_own = own != sessions_.end() && own->second.effects.has_inserted;
  const Effects& effects = has_own ? own->second.effects : latest_effects_;
  return effects.has_inserted ? effects.returned_id : 0;
}

}  // namespace fw::stdlib::postgres
