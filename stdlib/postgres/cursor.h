// The rows of one query, read from the server a batch at a time.
//
// Invariant: it holds a connection only while more rows are to come on it.

#pragma once

#include "runtime/object/heap.h"
#include "stdlib/postgres/pool.h"

namespace fw::stdlib::postgres {

class Cursor {
 public:
  static constexpr size_t kBatchBytes = size_t{64} << 10;

  explicit Cursor(std::shared_ptr<const Pool> pool) : pool(std::move(pool)) {}

  // Takes over after Connection::Run, which gave `outcome`.
  void Continue(Lease connection, Error outcome);

  // These fail only if the task is cancelled. Any other failure comes after the rows.
  Error FillIfEmpty() { return batch.empty() ? Fetch(kBatchBytes) : Error(); }
  Error FetchAll() { return Fetch(SIZE_MAX); }

  void Close();

  [[nodiscard]] bool holds_connection() const { return connection_ != nullptr; }
  [[nodiscard]] bool Holds(const Connection& which) const { return connection_.get() == &which; }
  [[nodiscard]] bool has_more() const { return !batch.empty() || holds_connection(); }

  const std::shared_ptr<const Pool> pool;
  Batch batch;
  Error error;            // What comes after the batch.
  bool was_left = false;  // A loop closed it before its end.

 private:
  Error Fetch(size_t enough);

  Lease connection_;
  heap::ExternalMemory memory_;
  bool is_fetching_ = false;
  bool is_closed_ = false;
  sched::WaitList other_readers_;
};

}  // namespace fw::stdlib::postgres
