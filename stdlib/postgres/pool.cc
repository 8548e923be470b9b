#include "stdlib/postgres/pool.h"

#include <fmt/core.h>

#include <algorithm>

namespace fw::stdlib::postgres {
namespace {

constexpr int64_t kLongWait = sched::FromMilliseconds(100);
// Looking at a connection takes a system call, and tells nothing new of one that has just answered.
constexpr int64_t kTrustedFor = sched::FromMilliseconds(1);

}  // namespace

Error Pool::Borrow(Lease& lease, const std::function<Error()>& on_delay) {
  if (free_ > 0) {
    --free_;
  } else if (Error error = AwaitTurn(on_delay)) {
    return error;
  }
  std::unique_ptr<Connection> connection = TakeIdle();
  if (connection == nullptr) connection = std::make_unique<Connection>();
  Lease lent(connection.release(), [pool = shared_from_this()](Connection* returned) {
    pool->TakeBack(std::unique_ptr<Connection>(returned));
  });
  if (Error error = CheckOpen()) return error;
  if (Error error = lent->is_open() ? Error() : lent->Open(target)) {
    lent->Close();
    return error;
  }
  lease = std::move(lent);
  return {};
}

Error Pool::AwaitTurn(const std::function<Error()>& on_delay) {
  struct Place {
    ~Place() {
      const bool is_unused = waiter->has_turn && !is_used;
      (waiter->has_turn ? pool.woken_ : pool.waiting_).erase(waiter);
      if (is_unused) pool.PassTurn();
    }
    Pool& pool;
    std::list<Waiter>::iterator waiter;
    bool is_used = false;
  } place{*this, waiting_.insert(waiting_.end(), {sched::Current()})};

  const auto is_over = [&] { return place.waiter->has_turn || is_closed_; };
  const int64_t deadline = sched::DeadlineAfter(sched::FromMilliseconds(wait_limit_ms));
  io::Status status =
      parked_.ParkUntil(is_over, std::min(deadline, sched::DeadlineAfter(kLongWait)));
  if (status == io::kTimedOut) {
    if (Error error = on_delay()) return error;
    status = parked_.ParkUntil(is_over, deadline);
  }
  if (status == io::kCancelled) return Cancellation();
  place.is_used = place.waiter->has_turn;
  if (place.is_used) return {};
  if (is_closed_) return CheckOpen();
  return Failure(fmt::format("the pool is exhausted: none of its {} connections came free in {} ms",
                             size_, wait_limit_ms));
}

void Pool::PassTurn() {
  if (waiting_.empty()) {
    ++free_;
    return;
  }
  woken_.splice(woken_.end(), waiting_, waiting_.begin());
  woken_.back().has_turn = true;
  sched::Unpark(woken_.back().task);
}

std::unique_ptr<Connection> Pool::TakeIdle() {
  while (!idle_.empty()) {
    auto [connection, since] = std::move(idle_.back());
    idle_.pop_back();
    if (sched::kSystemClock.now() - since < kTrustedFor || !connection->HasBeenDismissed())
      return std::move(connection);
  }
  return nullptr;
}

void Pool::TakeBack(std::unique_ptr<Connection> connection) {
  if (connection->is_reusable() && !is_closed_)
    idle_.push_back({std::move(connection), sched::kSystemClock.now()});
  PassTurn();
}

void Pool::Close() {
  is_closed_ = true;
  idle_.clear();
  parked_.WakeAll();
}

}  // namespace fw::stdlib::postgres
