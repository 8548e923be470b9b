#include "stdlib/postgres/socket.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <system_error>
#include <thread>

namespace fw::stdlib::postgres {

io::Status Socket::Watch(const PGconn* connection) {
  auto copy = io::OpenDescriptor([&] { return fcntl(pq.socket(connection), F_DUPFD_CLOEXEC, 0); });
  descriptor_ = std::move(copy.value());
  return copy.status();
}

bool Socket::IsReady(To direction) const {
  pollfd wanted{.fd = descriptor_.number(), .events = POLLIN};
  if (direction == To::kWrite) wanted.events = POLLOUT;
  return poll(&wanted, 1, 0) > 0;
}

io::Status Socket::Await(To direction, int64_t deadline) {
  if (!readiness_ || direction != direction_) readiness_.emplace(descriptor_.number(), direction);
  direction_ = direction;
  return readiness_->Await(deadline);
}

void Socket::Close() {
  if (readiness_) readiness_->Close();
  descriptor_ = io::Descriptor();
}

// PQcancel blocks for as long as the server is silent, so it has a thread and not one of the
// pool's.
bool RequestCancellation(PGconn* connection, int64_t deadline) {
  Owned<PGcancel> request(pq.getCancel(connection));
  const auto done = std::make_shared<io::Descriptor>(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (request == nullptr || !done->is_open()) return false;
  constexpr eventfd_t kSent = 1;
  constexpr eventfd_t kNotSent = 2;
  try {
    std::thread([request = std::move(request), done] {
      char reason[256];
      const bool is_sent = pq.cancel(request.get(), reason, sizeof reason) == 1;
      eventfd_write(done->number(), is_sent ? kSent : kNotSent);
    }).detach();
  } catch (const std::system_error&) {
    return false;
  }
  io::Readiness readiness(done->number(), To::kRead);
  eventfd_t outcome = 0;
  while (eventfd_read(done->number(), &outcome) != 0) {
    if (!readiness.Await(deadline).ok()) return false;
  }
  return outcome == kSent;
}

}  // namespace fw::stdlib::postgres
