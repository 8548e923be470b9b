// Making sockets: connecting, listening, and datagrams.
//
// Invariant: a client is taken from the kernel's backlog only when a task asks for one and a
// descriptor can be spared, so overload makes clients wait instead of dropping them.

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/io/address.h"
#include "runtime/io/stream.h"

namespace fw::io {

Expected<std::unique_ptr<Stream>> Connect(const Address& address, int64_t deadline = sched::kNever);
// Tries each of the host's addresses in turn.
Expected<std::unique_ptr<Stream>> Connect(std::string_view host, int64_t port,
                                          int64_t deadline = sched::kNever);

// A socket that listens on `address`. A Unix socket's file is replaced if nothing listens there.
Expected<Descriptor> BindAndListen(const Address& address);

class Listener {
 public:
  Listener() = default;  // A closed one.
  // In a worker, every process gets the same socket, and SIGTERM closes it.
  static Expected<std::unique_ptr<Listener>> Open(const Address& address);
  static Expected<std::unique_ptr<Listener>> Open(std::string_view host, int64_t port);
  ~Listener() { Close(); }

  const Address& address() const { return address_; }
  Expected<std::unique_ptr<Stream>> Accept();
  void Close();

 private:
  explicit Listener(Descriptor socket);
  Status AwaitSpareDescriptor(int& retries);

  Descriptor socket_;
  Address address_;
  Readiness readiness_{-1, Readiness::To::kRead};
  int stream_limit_ = 0;
  int64_t next_reclaim_ = 0;
  bool has_warned_ = false;
};

struct Datagram {
  std::string bytes;
  Address sender;
};

class DatagramSocket {
 public:
  DatagramSocket() = default;  // A closed one.
  static Expected<std::unique_ptr<DatagramSocket>> Open(std::string_view host, int64_t port);

  const Address& address() const { return address_; }
  Status Send(std::string bytes, std::string_view host, int64_t port);
  Expected<Datagram> Receive(int64_t deadline = sched::kNever);
  void Close();

 private:
  explicit DatagramSocket(Descriptor socket);

  Descriptor socket_;
  Address address_;
  Readiness readiness_{-1, Readiness::To::kRead};
};

}  // namespace fw::io
