// Which task holds a Connection, and what the connection keeps for each task.

#include <sqlite3.h>

#include <utility>

#include "stdlib/sqlite/connection.h"

namespace fw::stdlib::sqlite {

// The connection is handed to each waiter in order, so a cancellation lets nobody overtake.
bool Connection::AwaitOthers() {
  if (holder_ == nullptr) return true;
  const auto place = waiting_.insert(waiting_.end(), sched::Current());
  sched::Wake wake = sched::Wake::kReady;
  while (wake == sched::Wake::kReady && holder_ != sched::Current()) wake = sched::Park(parked_);
  waiting_.erase(place);
  if (wake != sched::Wake::kReady && holder_ == sched::Current()) HandOver();
  return wake == sched::Wake::kReady;
}

void Connection::HandOver() {
  holder_ = waiting_.empty() ? nullptr : waiting_.front();
  if (holder_ != nullptr) sched::Unpark(holder_);
}

bool Connection::Take() {
  if (holder_ != sched::Current()) {
    Session& session = sessions_.try_emplace(sched::Current(), *this).first->second;
    if (!session.is_linked()) session.Attach();
    if (!AwaitOthers()) return false;
    holder_ = sched::Current();
    holders_session_ = &session;
    if (database_ != nullptr) sqlite3_set_last_insert_rowid(database_, last_insert_id());
  }
  ++lock_depth_;
  return true;
}

void Connection::Release() {
  for (std::unique_ptr<Statement>& statement : abandoned_) Recycle(std::move(statement));
  abandoned_.clear();
  holders_session_->counts.Update(lock_counts_);
  latest_counts_.Update(std::exchange(lock_counts_, {}));
  if (--lock_depth_ > 0 || is_in_transaction()) return;
  if (database_ == nullptr) worker.ReleaseStack();
  HandOver();
}

void Connection::EndSession() {
  const std::shared_ptr<Connection> alive = shared_from_this();  // A collection may come meanwhile.
  if (holder_ == sched::Current()) {
    const Lock lock(*this);
    worker.Run([this] {
      if (path != kInMemory) worker.WillBlock();
      sqlite3_exec(database_, "ROLLBACK", nullptr, nullptr, nullptr);
      if (is_in_transaction()) Close();  // That rolls back even if there is no memory left.
    });
  }
  sessions_.erase(sched::Current());
}

int64_t Connection::Count(std::optional<int64_t> Counts::* which) const {
  const auto own = sessions_.find(sched::Current());
  const int64_t anyones = (latest_counts_.*which).value_or(0);
  return own == sessions_.end() ? anyones : (own->second.counts.*which).value_or(anyones);
}

}  // namespace fw::stdlib::sqlite
