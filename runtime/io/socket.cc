#include "runtime/io/socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <vector>

#include "runtime/io/handle.h"
#include "runtime/io/workers.h"

namespace fw::io {
namespace {

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;
constexpr int kBacklog = 65535;  // The kernel lowers it to what it allows.
// For a shortage that no event announces the end of.
constexpr int64_t kRetryDelay = sched::FromMilliseconds(5);
constexpr int kRetriesBeforeWarning = 100;
// A full server spends about one part in this many looking for dropped sockets.
constexpr int64_t kReclaimRarity = 20;

[[clang::no_destroy]] constinit std::vector<Listener*> open_listeners;

Expected<Descriptor> NewSocket(const Address& address, int type) {
  return OpenDescriptor([&] { return socket(address.family(), type | kSocketFlags, 0); });
}

void Enable(const Descriptor& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.number(), level, option, &on, sizeof on);
}

Status PauseBeforeRetrying() { return Waiters::StatusOf(sched::Sleep(kRetryDelay)); }

// Asking again tells whether a connection that was in progress has been made.
Status FinishConnecting(const Descriptor& socket, const Address& address, int64_t deadline) {
  Readiness readiness(socket.number(), Readiness::To::kWrite);
  while (connect(socket.number(), address.raw(), address.size) != 0 && errno != EISCONN) {
    Status status = Status::FromErrno();
    if (status.code() == EINPROGRESS || status.code() == EALREADY) {
      status = readiness.Await(deadline);
    } else if (status.code() == EAGAIN) {  // A Unix socket's backlog is full.
      status = sched::Now() < deadline ? PauseBeforeRetrying() : kTimedOut;
    }
    if (!status.ok()) return status;
  }
  return kOk;
}

void RemoveIfStale(const Address& address) {
  struct stat info;
  if (lstat(address.host().c_str(), &info) != 0 || !S_ISSOCK(info.st_mode)) return;
  auto probe = NewSocket(address, SOCK_STREAM);
  if (connect(probe.value().number(), address.raw(), address.size) != 0 && errno == ECONNREFUSED) {
    unlink(address.host().c_str());
  }
}

void CloseListenersOnSigterm() {
  static uv_signal_t handle;
  if (handle.loop != nullptr) return;
  uv_signal_init(Loop(), &handle);
  const auto drain = [](uv_signal_t*, int) {
    is_draining = true;
    while (!open_listeners.empty()) open_listeners.back()->Close();
  };
  StartSignal(&handle, drain, SIGTERM);
}

// The failures of accept that concern only that client.
bool IsClientsFailure(int code) {
  constexpr int kCodes[] = {ECONNABORTED, EINTR,        EPROTO,      EPERM,
                            ENETDOWN,     EHOSTUNREACH, ENETUNREACH, EHOSTDOWN};
  return std::ranges::count(kCodes, code) > 0;
}

Expected<std::unique_ptr<Stream>> AdoptClient(Descriptor client) {
  auto stream = Stream::Open(std::move(client));
  if (stream.ok()) stream.value()->MarkAsAccepted();
  return stream;
}

bool IsShortage(int code) {
  return code == EMFILE || code == ENFILE || code == ENOBUFS || code == ENOMEM;
}

}  // namespace

Expected<std::unique_ptr<Stream>> Connect(const Address& address, int64_t deadline) {
  auto socket = NewSocket(address, SOCK_STREAM);
  if (!socket.ok()) return socket.status();
  if (address.family() != AF_UNIX) Enable(socket.value(), IPPROTO_TCP, TCP_NODELAY);
  const Status status = FinishConnecting(socket.value(), address, deadline);
  if (!status.ok()) return status;
  return Stream::Open(std::move(socket.value()));
}

Expected<std::unique_ptr<Stream>> Connect(std::string_view host, int64_t port, int64_t deadline) {
  auto addresses = Resolve(host, port, deadline);
  Status first_failure = addresses.status();
  int64_t untried = addresses.value().size();
  for (const Address& address : addresses.value()) {
    // One silent address must not use up the time of the others.
    const int64_t share = (deadline - sched::Now()) / untried--;
    auto stream =
        Connect(address, deadline == sched::kNever ? deadline : sched::DeadlineAfter(share));
    if (stream.ok() || stream.status() == kCancelled) return stream;
    if (first_failure.ok()) first_failure = stream.status();
  }
  return first_failure;
}

Expected<Descriptor> BindAndListen(const Address& address) {
  auto socket = NewSocket(address, SOCK_STREAM);
  if (!socket.ok()) return socket;
  if (address.family() == AF_UNIX) {
    RemoveIfStale(address);
  } else {
    Enable(socket.value(), SOL_SOCKET, SO_REUSEADDR);
    Enable(socket.value(), IPPROTO_TCP, TCP_NODELAY);  // Accepted sockets inherit it.
  }
  const int number = socket.value().number();
  if (bind(number, address.raw(), address.size) != 0 || listen(number, kBacklog) != 0) {
    return Status::FromErrno();
  }
  return socket;
}

Listener::Listener(Descriptor socket)
    : socket_(std::move(socket)),
      address_(Address::LocalOf(socket_.number())),
      readiness_(socket_.number(), Readiness::To::kRead) {
  // Handlers need descriptors too.
  const int limit = RaiseDescriptorLimit();
  stream_limit_ = std::max(limit - std::clamp(limit / 4, 24, 1024), 1);
  open_listeners.push_back(this);
}

Expected<std::unique_ptr<Listener>> Listener::Open(const Address& address) {
  Loop();
  if (IsWorker()) CloseListenersOnSigterm();
  auto socket = IsWorker() ? BorrowListener(address) : BindAndListen(address);
  if (!socket.ok()) return socket.status();
  return std::unique_ptr<Listener>(new Listener(std::move(socket.value())));
}

Expected<std::unique_ptr<Listener>> Listener::Open(std::string_view host, int64_t port) {
  auto addresses = Resolve(host, port);
  if (!addresses.ok()) return addresses.status();
  return Open(addresses.value().front());
}

// Retries count only once collecting has had its chance.
Status Listener::AwaitSpareDescriptor(int& retries) {
  const bool must_wait = reclaim_descriptors != nullptr && sched::Now() < next_reclaim_;
  if (must_wait && retries == 0) return PauseBeforeRetrying();
  if (++retries == kRetriesBeforeWarning && !std::exchange(has_warned_, true)) {
    std::fprintf(stderr,
                 "flowwing: too many open files; new clients of %s wait until others leave\n",
                 address_.ToString().c_str());
  }
  if (reclaim_descriptors == nullptr || must_wait) return PauseBeforeRetrying();
  const int64_t start = sched::Now();
  reclaim_descriptors();
  next_reclaim_ = sched::DeadlineAfter((sched::Now() - start) * kReclaimRarity);
  return kOk;
}

Expected<std::unique_ptr<Stream>> Listener::Accept() {
  // Serving between accepts lets the other workers take their share of a burst.
  Status status = IsWorker() && socket_.is_open() ? readiness_.Await() : kOk;
  for (int retries = 0; status.ok();) {
    if (!socket_.is_open()) return kClosed;
    const bool may_accept = Stream::count() < stream_limit_;
    const int client = may_accept ? accept4(socket_.number(), nullptr, nullptr, kSocketFlags) : -1;
    if (client >= 0) return AdoptClient(Descriptor(client));
    if (!may_accept || IsShortage(errno)) {
      status = AwaitSpareDescriptor(retries);
    } else if (errno == EAGAIN) {
      status = readiness_.Await();
    } else if (!IsClientsFailure(errno)) {
      status = Status::FromErrno();
    }
  }
  return status;
}

void Listener::Close() {
  if (!socket_.is_open()) return;
  if (address_.family() == AF_UNIX && !IsWorker()) unlink(address_.host().c_str());
  std::erase(open_listeners, this);
  readiness_.Close();
  socket_ = {};
}

DatagramSocket::DatagramSocket(Descriptor socket)
    : socket_(std::move(socket)),
      address_(Address::LocalOf(socket_.number())),
      readiness_(socket_.number(), Readiness::To::kRead) {}

Expected<std::unique_ptr<DatagramSocket>> DatagramSocket::Open(std::string_view host,
                                                               int64_t port) {
  auto addresses = Resolve(host, port);
  if (!addresses.ok()) return addresses.status();
  const Address& address = addresses.value().front();
  auto socket = NewSocket(address, SOCK_DGRAM);
  if (!socket.ok()) return socket.status();
  if (bind(socket.value().number(), address.raw(), address.size) != 0) return Status::FromErrno();
  return std::unique_ptr<DatagramSocket>(new DatagramSocket(std::move(socket.value())));
}

Status DatagramSocket::Send(std::string bytes, std::string_view host, int64_t port) {
  if (!socket_.is_open()) return kClosed;
  auto addresses = Resolve(host, port);
  if (!addresses.ok()) return addresses.status();
  const auto target = std::ranges::find(addresses.value(), address_.family(), &Address::family);
  if (target == addresses.value().end()) return Status(EAFNOSUPPORT);
  while (socket_.is_open()) {
    if (sendto(socket_.number(), bytes.data(), bytes.size(), 0, target->raw(), target->size) >= 0)
      return kOk;
    const Status status = errno == EAGAIN ? PauseBeforeRetrying() : Status::FromErrno();
    if (!status.ok()) return status;
  }
  return kClosed;
}

Expected<Datagram> DatagramSocket::Receive(int64_t deadline) {
  static char scratch[UINT16_MAX];
  // Under a flood there is always a datagram, and other tasks would never run.
  Status status = Waiters::StatusOf(sched::Yield());
  while (status.ok()) {
    if (!socket_.is_open()) return kClosed;
    Address sender;
    const ssize_t size =
        recvfrom(socket_.number(), scratch, sizeof scratch, 0, sender.raw(), &sender.size);
    if (size >= 0) return Datagram{std::string(scratch, size), sender};
    status = errno == EAGAIN ? readiness_.Await(deadline) : Status::FromErrno();
  }
  return status;
}

void DatagramSocket::Close() {
  readiness_.Close();
  socket_ = {};
}

}  // namespace fw::io
