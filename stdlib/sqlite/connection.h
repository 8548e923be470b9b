// A connection to a database, which one task holds at a time.
//
// Invariant: SQLite is called only under a Lock, or while nobody has one. So it needs no mutex,
// although its work may move to another thread. A task that leaves a transaction open keeps the
// connection between its Locks, and the transaction is rolled back when that task ends.

#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/sched/scheduler.h"
#include "runtime/sched/task_end.h"
#include "stdlib/sqlite/values.h"
#include "stdlib/sqlite/worker.h"

struct sqlite3;

namespace fw::stdlib::sqlite {

struct Problem {
  std::string reason;
  bool is_misuse = false;  // The call was wrong, whatever the database holds.
  bool is_out_of_memory = false;
};
using Error = std::shared_ptr<const Problem>;  // Null if there was none.

Error Misuse(std::string reason);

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

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  // Holds the connection for the running task, which may already hold it.
  class Lock {
   public:
    explicit Lock(Connection& connection) : connection_(connection), is_held_(connection.Take()) {}
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() {
      if (is_held_) connection_.Release();
    }

    // False if the task was cancelled while it waited.
    [[nodiscard]] bool is_held() const { return is_held_; }

   private:
    Connection& connection_;
    bool is_held_;
  };

  explicit Connection(std::string path) : path(std::move(path)) {}
  ~Connection();

  // These are work for `worker`.
  Error Open(bool is_read_only);
  void Close();
  Error RunScript(const std::string& sql);
  Error Start(Query& query);
  Error Fetch(Query& query);

  // One that is compiled already, if such a one is idle.
  std::unique_ptr<Statement> StatementFor(std::string_view sql);
  // Ends a query early. This alone needs no Lock.
  void Abandon(Query& query);

  [[nodiscard]] bool is_in_transaction() const;

  // Of the running task's latest write, or anyone's if it has made none.
  [[nodiscard]] int64_t changes() const { return Count(&Counts::changes); }
  [[nodiscard]] int64_t last_insert_id() const { return Count(&Counts::last_insert_id); }

  const std::string path;
  Worker worker;
  Query command;         // For statements whose rows nobody reads, so that its buffers are reused.
  Error error;           // Of the latest work.
  int transactions = 0;  // How many calls of `transaction` are under way.

 private:
  static constexpr std::string_view kInMemory = ":memory:";

  struct Counts {
    void Update(const Counts& newer) {
      if (newer.changes) changes = newer.changes;
      if (newer.last_insert_id) last_insert_id = newer.last_insert_id;
    }

    std::optional<int64_t> changes;
    std::optional<int64_t> last_insert_id;
  };

  // What the connection keeps for one task, from its first Lock to its end.
  struct Session final : sched::TaskEndHook {
    explicit Session(Connection& connection) : connection(connection) {}
    void OnTaskEnd() noexcept override { connection.EndSession(); }

    Connection& connection;
    Counts counts;
  };

  // In ownership.cc.
  bool Take();
  bool AwaitOthers();
  void HandOver();
  void Release();
  void EndSession();
  [[nodiscard]] int64_t Count(std::optional<int64_t> Counts::* which) const;

  void InstallHandlers();
  bool WaitForLock();
  [[nodiscard]] Error CheckUsable() const;
  [[nodiscard]] Error Check(int status) const;
  Error PrepareOne(const std::string& sql, sqlite3_stmt*& compiled);
  Error CheckPragma(const Query& query);
  Error Compile(Query& query);
  int FirstStep(sqlite3_stmt* statement);
  Error Conclude(sqlite3_stmt* statement, int status, int64_t changes_before);
  void SyncAttached();
  [[nodiscard]] Error Bind(const Query& query) const;
  [[nodiscard]] bool StoresUtf16() const;
  void Recycle(std::unique_ptr<Statement> statement);

  sqlite3* database_ = nullptr;
  std::vector<sqlite3_stmt*> compiled_;
  std::vector<std::unique_ptr<Statement>> idle_;  // The most recently used is last.
  std::vector<std::unique_ptr<Statement>> abandoned_;
  int lock_waits_ = 0;  // Of the statement that is running.

  std::unordered_map<const sched::Task*, Session> sessions_;
  Counts lock_counts_;  // The work notes them here, since it may be on another thread.
  Counts latest_counts_;

  sched::Task* holder_ = nullptr;
  Session* holders_session_ = nullptr;
  int lock_depth_ = 0;
  std::list<sched::Task*> waiting_;
  sched::WaitList parked_;
};

}  // namespace fw::stdlib::sqlite
