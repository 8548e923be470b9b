// A connection to a database, which tasks take turns to use.
//
// Invariant: SQLite is called only during a Turn, or while nobody has one. So it needs no mutex,
// although its work may move to another thread.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/sched/scheduler.h"
#include "stdlib/sqlite/values.h"
#include "stdlib/sqlite/worker.h"

struct sqlite3;

namespace fw::stdlib::sqlite {

struct Problem {
  std::string reason;
  bool is_misuse = false;  // The call was wrong, whatever the database holds.
};
using Trouble = std::shared_ptr<const Problem>;  // Null if there was none.

Trouble Misuse(std::string reason);

struct Statement {
  std::string sql;
  sqlite3_stmt* compiled = nullptr;
};

// One run of a statement.
struct Query {
  std::unique_ptr<Statement> statement;  // Only while there are rows to come.
  Values parameters;
  bool keeps_rows = false;
  std::vector<std::string> columns;
  Values batch;
};

class Connection {
 public:
  // Holds the connection for the running task, which may already hold it.
  class Turn {
   public:
    explicit Turn(Connection& connection) : connection_(connection), is_held_(connection.Take()) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      if (is_held_) connection_.Release();
    }

    // False if the task was cancelled while it waited.
    [[nodiscard]] bool is_held() const { return is_held_; }

   private:
    Connection& connection_;
    bool is_held_;
  };

  explicit Connection(std::string path) : path(std::move(path)) {}
  ~Connection() { Close(); }

  // These are work for `worker`.
  Trouble Open(bool is_read_only);
  void Close();
  Trouble RunScript(const std::string& sql);
  Trouble Start(Query& query);
  Trouble Fetch(Query& query);

  // One that is compiled already, if such a one is idle.
  std::unique_ptr<Statement> StatementFor(std::string_view sql);
  // Ends a query early. This alone needs no Turn.
  void Abandon(Query& query);

  [[nodiscard]] bool is_in_transaction() const;

  const std::string path;
  Worker worker;
  Query command;         // For statements whose rows nobody reads, so that its buffers are reused.
  Trouble trouble;       // Of the latest work.
  int transactions = 0;  // How many calls of `transaction` are under way.
  int64_t changes = 0;
  int64_t last_insert_id = 0;

 private:
  bool Take();
  void Release();

  void InstallHandlers();
  [[nodiscard]] Trouble CheckUsable() const;
  [[nodiscard]] Trouble Check(int status) const;
  Trouble Compile(Statement& statement);
  [[nodiscard]] Trouble Bind(const Query& query) const;
  [[nodiscard]] bool StoresUtf16() const;
  void Recycle(std::unique_ptr<Statement> statement);

  sqlite3* database_ = nullptr;
  std::vector<sqlite3_stmt*> compiled_;
  std::vector<std::unique_ptr<Statement>> idle_;  // The most recently used is last.
  std::vector<std::unique_ptr<Statement>> abandoned_;

  sched::Task* holder_ = nullptr;
  int turns_ = 0;
  int waiting_ = 0;
  sched::WaitList queue_;
};

}  // namespace fw::stdlib::sqlite
