// The notifications of one channel, on a connection that is not the pool's.
//
// Invariant: wherever some may have been missed, the reader gets a failure.

#pragma once

#include "stdlib/postgres/pool.h"

namespace fw::stdlib::postgres {

class Listener {
 public:
  Listener(std::shared_ptr<const Pool> pool, std::string channel)
      : pool(std::move(pool)), channel_(std::move(channel)) {}

  Error Start();
  // Gives no payload once it is closed.
  Error Next(std::optional<std::string>& payload);
  void Close();

  const std::shared_ptr<const Pool> pool;

 private:
  Error Receive(std::optional<std::string>& payload);
  Error Restart();

  std::string channel_;
  std::unique_ptr<Connection> connection_ = std::make_unique<Connection>();
  std::string loss_ = "the connection was not made";  // Why it is not open.
  bool is_closed_ = false;
  bool has_reader_ = false;
};

}  // namespace fw::stdlib::postgres
