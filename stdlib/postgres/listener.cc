#include "stdlib/postgres/listener.h"

#include "stdlib/postgres/sql_text.h"

namespace fw::stdlib::postgres {
namespace {

constexpr size_t kMaxChannelBytes = 63;  // The server would cut a longer name short.
constexpr int64_t kPause = sched::FromMilliseconds(100);

}  // namespace

Error Listener::Start() {
  Error error = pool->CheckOpen();
  if (channel_.empty() || channel_.size() > kMaxChannelBytes || io::HoldsZeroByte(channel_))
    error = Misuse("a channel's name has 1 to 63 bytes, none of them zero");
  if (error) {
    Close();
    return error;
  }
  auto connection = std::make_unique<Connection>();
  error = connection->Open(pool->target);
  if (!error) error = connection->RunScript("LISTEN " + QuoteIdentifier(channel_));
  if (!error && !is_closed_) connection_ = std::move(connection);
  return error;
}

Error Listener::Next(std::optional<std::string>& payload) {
  if (is_closed_) return {};
  if (std::exchange(has_reader_, true)) return Misuse("another task is reading this listener");
  const std::unique_ptr<bool, void (*)(bool*)> reading(&has_reader_,
                                                       [](bool* flag) { *flag = false; });
  Error error = Receive(payload);
  return is_closed_ && !IsCancellation(error) ? Error() : error;
}

Error Listener::Receive(std::optional<std::string>& payload) {
  if (connection_->is_open()) {
    std::string received;
    Error error = connection_->AwaitNotification(received);
    if (!error) payload = std::move(received);
    if (!error || IsCancellation(error)) return error;
    loss_ = std::move(error->reason);
  }
  if (Error error = Restart()) return error;
  return Failure("notifications may have been missed: " + loss_);
}

// The gap is reported only once it is over, so what the reader then looks up misses nothing.
Error Listener::Restart() {
  const int64_t deadline = sched::DeadlineAfter(sched::FromMilliseconds(pool->wait_limit_ms));
  Error error;
  do {
    if (sched::Sleep(kPause) == sched::Wake::kCancelled) return Cancellation();
    if (is_closed_) return {};
    error = Start();
  } while (error && !IsCancellation(error) && sched::Now() < deadline);
  return error;
}

void Listener::Close() {
  is_closed_ = true;
  connection_->Close();
}

}  // namespace fw::stdlib::postgres
