// One connection to the server, on which one task at a time sends a command and reads its results.
//
// Invariant: a wait that is cancelled leaves the connection with nothing to read, or else closed.

#pragma once

#include <optional>
#include <string>

#include "stdlib/postgres/batch.h"
#include "stdlib/postgres/parameters.h"
#include "stdlib/postgres/socket.h"
#include "stdlib/postgres/statements.h"
#include "stdlib/postgres/target.h"

namespace fw::stdlib::postgres {

// What a command did, once all of its results are read.
struct Effects {
  std::optional<int64_t> changes;  // Of a write.
  bool has_inserted = false;
  std::optional<int64_t> returned_id;  // The first value of the last row, if it is an integer.
};

class Connection {
 public:
  Error Open(const Target& target);
  // It never waits. The server rolls back what is not committed.
  void Close();

  // Runs any number of statements, and drops their rows.
  Error RunScript(const std::string& sql);
  // Starts one statement, and then does as Read.
  Error Run(const std::string& sql, const Parameters& parameters, Batch* rows, size_t enough);
  // Reads to the end, or until `rows` holds `enough` bytes. With no `rows`, they are dropped.
  Error Read(Batch* rows = nullptr, size_t enough = SIZE_MAX);
  // Stops the command on the server, and drops its results. It waits even in a cancelled task.
  void Interrupt();

  // Runs `work` even in a cancelled task. A server that keeps it waiting long loses the connection.
  void Insist(auto work) {
    const Insistence insistence(*this);
    work();
  }

  Error AwaitNotification(std::string& payload);

  [[nodiscard]] bool is_open() const { return raw_ != nullptr; }
  [[nodiscard]] bool has_unread_results() const { return has_unread_results_; }
  [[nodiscard]] bool is_in_transaction() const { return is_open() && state_ != PQTRANS_IDLE; }
  [[nodiscard]] bool has_failed_transaction() const { return state_ == PQTRANS_INERROR; }
  [[nodiscard]] bool is_reusable() const {
    return is_open() && !has_unread_results_ && !is_in_transaction() && !is_preparing_;
  }
  // A server says nothing to an idle connection, except as it ends it.
  [[nodiscard]] bool HasBeenDismissed() const { return socket_.IsReady(To::kRead); }
  [[nodiscard]] const Effects& effects() const { return effects_; }

 private:
  class Insistence {
   public:
    explicit Insistence(Connection& connection);
    ~Insistence();

   private:
    Connection& connection_;
    bool was_shielded_;
    int64_t outer_deadline_;
  };

  // In preparing.cc.
  Error Prepare(const std::string& sql, const Statement*& prepared);
  Error FreeDroppedStatements();
  Error Describe(Statement& statement);
  Error FindType(Oid oid, SqlType& type);

  // These follow a call of libpq that sends a command, and take what it returned.
  Error Flush(int was_sent);
  Error Finish(int was_sent);

  Error Exchange(To direction);
  Error Lose(std::string_view reason);
  void Note(Owned<PGresult> result, Batch* rows);
  void NoteCompletion(PGresult* result);
  void NoteFailure(const PGresult* result);

  Owned<PGconn> raw_;
  Socket socket_;
  Statements statements_;
  PGTransactionStatusType state_ = PQTRANS_IDLE;  // As the latest command to end left it.
  int64_t deadline_ = sched::kNever;
  bool has_unread_results_ = false;
  bool is_preparing_ = false;  // If that is cut short, the server may keep what we do not know of.

  // Of the latest command.
  Effects effects_;
  Error failure_;
  Owned<PGresult> latest_result_;
  enum class Blame : uint8_t { kOther, kPerhapsStatement, kStaleStatement } blame_ = Blame::kOther;
};

}  // namespace fw::stdlib::postgres
