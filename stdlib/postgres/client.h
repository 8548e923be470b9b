// What is behind a Database: a pool, and what each task has under way on it.
//
// Invariant: from the start of a transaction to its end, its task's statements run on its
// connection or fail. So none is committed by itself because that connection was lost.

#pragma once

#include <unordered_map>

#include "runtime/sched/task_end.h"
#include "stdlib/postgres/cursor.h"
#include "stdlib/postgres/listener.h"

namespace fw::stdlib::postgres {

class Client : public std::enable_shared_from_this<Client> {
 public:
  Client(Target target, int pool_size)
      : pool(std::make_shared<Pool>(std::move(target), pool_size)) {}

  Error Connect();
  void Close();

  Error RunScript(const std::string& sql);
  // With no `cursor`, the rows are dropped.
  Error Run(const std::string& sql, const Parameters& parameters,
            const std::shared_ptr<Cursor>& cursor);

  // A Begin that succeeds is followed by one of the other two. Within another it is a savepoint.
  Error Begin();
  Error Commit();
  void RollBack();

  std::shared_ptr<Listener> NewListener(std::string channel);

  // Of the running task's latest write, or anyone's if it has made none.
  [[nodiscard]] int64_t changes() const;
  // Empty if that INSERT returned none.
  [[nodiscard]] std::optional<int64_t> last_insert_id() const;

  const std::shared_ptr<Pool> pool;

 private:
  // What is kept for one task, from its first statement to its end.
  struct Session final : sched::TaskEndHook {
    explicit Session(Client& client) : client(client) {}
    void OnTaskEnd() noexcept override { client.EndSession(); }
    [[nodiscard]] bool is_in_savepoint() const { return depth > 1 || is_nested; }

    Client& client;
    Lease transaction;
    int depth = 0;           // How many Begins are under way.
    bool is_nested = false;  // The first of them came within a BEGIN that was written in SQL.
    Effects effects;
  };

  struct Stream {
    [[nodiscard]] bool IsOver() const {
      const std::shared_ptr<Cursor> alive = cursor.lock();
      return alive == nullptr || !alive->holds_connection();
    }

    std::weak_ptr<Cursor> cursor;
    const sched::Task* task;
  };

  Session& OwnSession();
  void EndSession();
  Error Perform(const std::string& sql, auto command);
  Error Borrow(Lease& connection);
  Error Resume(Session& session);
  Error FetchOwnStreams();
  void Undo(Session& session, const std::string& sql);

  std::unordered_map<const sched::Task*, Session> sessions_;
  std::vector<Stream> streams_;  // Cursors that may hold a connection.
  std::vector<std::weak_ptr<Listener>> listeners_;
  Effects latest_effects_;
  int64_t next_collection_ = 0;
};

}  // namespace fw::stdlib::postgres
