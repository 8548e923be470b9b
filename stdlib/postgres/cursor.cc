#include "stdlib/postgres/cursor.h"

#include <algorithm>

namespace fw::stdlib::postgres {

void Cursor::Continue(Lease connection, Error outcome) {
  error = IsCancellation(outcome) ? Failure("the query was cancelled") : std::move(outcome);
  connection_ = connection->has_unread_results() ? std::move(connection) : nullptr;
  memory_.Resize(std::max(memory_.bytes(), batch.bytes()));
}

Error Cursor::Fetch(size_t enough) {
  while (is_fetching_) {
    if (sched::Park(other_readers_) == sched::Wake::kCancelled) return Cancellation();
  }
  if (connection_ == nullptr) return {};
  if (batch.empty()) batch.Clear();
  Error outcome;
  {
    struct Fetching {
      ~Fetching() {
        cursor.is_fetching_ = false;
        cursor.other_readers_.WakeAll();
      }
      Cursor& cursor;
    } const fetching{*this};
    is_fetching_ = true;
    outcome = connection_->Read(&batch, enough);
  }
  Continue(connection_, outcome);
  if (is_closed_) Close();
  return IsCancellation(outcome) ? outcome : Error();
}

// Cancelling would end a transaction, so there the next statement drops the rest of the rows.
void Cursor::Close() {
  is_closed_ = true;
  batch.Clear();
  if (is_fetching_ || connection_ == nullptr) return;
  const Lease connection = std::move(connection_);
  if (!connection->is_in_transaction()) connection->Interrupt();
}

}  // namespace fw::stdlib::postgres
