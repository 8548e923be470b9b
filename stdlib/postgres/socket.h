// Waiting for a connection's socket on the event loop.
//
// Invariant: what is watched is a duplicate, because libpq closes its own descriptor without
// warning, which libuv forbids.

#pragma once

#include <optional>

#include "runtime/io/descriptor.h"
#include "stdlib/postgres/libpq.h"

namespace fw::stdlib::postgres {

using To = io::Readiness::To;

class Socket {
 public:
  io::Status Watch(const PGconn* connection);
  [[nodiscard]] bool IsReady(To direction) const;
  // As Readiness::Await.
  io::Status Await(To direction, int64_t deadline);
  // Makes every wait give kClosed.
  void Close();

 private:
  io::Descriptor descriptor_;
  std::optional<io::Readiness> readiness_;
  To direction_ = To::kRead;
};

// Asks the server to stop what `connection` is doing. Returns whether it has had the request.
bool RequestCancellation(PGconn* connection, int64_t deadline);

}  // namespace fw::stdlib::postgres
