// Socket addresses, and finding them by name.
//
// Invariant: a numeric host never reaches the resolver, and a look-up that is given up on frees
// itself when it ends.

#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/status.h"

namespace fw::io {

// IPv4, IPv6, or the path of a Unix socket.
struct Address {
  static Expected<Address> OfPath(std::string_view path);
  // These are empty if the socket has no such address.
  static Address LocalOf(int socket);
  static Address PeerOf(int socket);

  int family() const { return storage.ss_family; }
  sockaddr* raw() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* raw() const { return reinterpret_cast<const sockaddr*>(&storage); }

  // The number as text, or the path.
  std::string host() const;
  int port() const;
  // "127.0.0.1:80", "[::1]:80" or the path.
  std::string ToString() const;

  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
};

std::string JoinHostAndPort(std::string_view host, int64_t port);

// At least one address, IPv4 first.
Expected<std::vector<Address>> Resolve(std::string_view host, int64_t port,
                                       int64_t deadline = sched::kNever);

}  // namespace fw::io
