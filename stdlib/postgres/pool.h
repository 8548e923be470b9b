// A bounded number of connections, which tasks borrow in the order that they ask.
//
// Invariant: an idle connection has nothing to read, and is in no transaction. One that comes back
// in any other state is closed.

#pragma once

#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "stdlib/postgres/connection.h"

namespace fw::stdlib::postgres {

// The connection goes back to its pool with the last copy.
using Lease = std::shared_ptr<Connection>;

class Pool : public std::enable_shared_from_this<Pool> {
 public:
  Pool(Target target, int size) : target(std::move(target)), size_(size), free_(size) {}

  // `on_delay` is called once if the wait grows long, and may give connections back.
  Error Borrow(Lease& lease, const std::function<Error()>& on_delay);
  void Close();

  [[nodiscard]] Error CheckOpen() const {
    return is_closed_ ? Misuse("the database is closed") : Error();
  }

  const Target target;
  int64_t wait_limit_ms = 30'000;

 private:
  struct Idle {
    std::unique_ptr<Connection> connection;
    int64_t since;
  };
  struct Waiter {
    sched::Task* task;
    bool has_turn = false;
  };

  Error AwaitTurn(const std::function<Error()>& on_delay);
  void PassTurn();
  std::unique_ptr<Connection> TakeIdle();
  void TakeBack(std::unique_ptr<Connection> connection);

  int size_;
  int free_;  // Turns that nobody has. There are none while any task waits.
  bool is_closed_ = false;
  std::vector<Idle> idle_;  // The most recently used is last.
  std::list<Waiter> waiting_;
  std::list<Waiter> woken_;
  io::Waiters parked_;
};

}  // namespace fw::stdlib::postgres
