#include "runtime/io/address.h"

#include <sys/eventfd.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "runtime/io/descriptor.h"
#include "runtime/io/handle.h"

namespace fw::io {
namespace {

std::optional<Address> ParseNumeric(const std::string& host, int port) {
  Address address;
  if (uv_ip4_addr(host.c_str(), port, reinterpret_cast<sockaddr_in*>(address.raw())) == 0) {
    address.size = sizeof(sockaddr_in);
  } else if (uv_ip6_addr(host.c_str(), port, reinterpret_cast<sockaddr_in6*>(address.raw())) == 0) {
    address.size = sizeof(sockaddr_in6);
  } else {
    return std::nullopt;
  }
  return address;
}

// libuv lets look-ups take at most half of the pool, so files are still served when DNS stalls.
struct Lookup : uv_getaddrinfo_t {
  Lookup() : uv_getaddrinfo_t{} {}
  ~Lookup() { uv_freeaddrinfo(addrinfo); }

  static void OnDone(uv_getaddrinfo_t* request, int result, struct addrinfo* /*found*/) {
    const std::shared_ptr<Lookup> lookup = std::move(static_cast<Lookup*>(request)->pending);
    --jobs_in_flight;
    lookup->status = Status::FromUv(result);
    lookup->waiters.WakeAll();
  }

  std::vector<Address> Addresses() const {
    std::vector<Address> addresses;
    for (const struct addrinfo* entry = addrinfo; entry != nullptr; entry = entry->ai_next) {
      Address& address = addresses.emplace_back(Address{.size = entry->ai_addrlen});
      std::memcpy(address.raw(), entry->ai_addr, entry->ai_addrlen);
    }
    std::ranges::stable_partition(addresses,
                                  [](const Address& a) { return a.family() == AF_INET; });
    return addresses;
  }

  std::shared_ptr<Lookup> pending;  // Itself, for as long as libuv has it.
  Status status;
  Waiters waiters;
};

Expected<std::vector<Address>> LookUp(const std::string& name, int port, int64_t deadline) {
  // With no descriptor to spare, the resolver would say that the name is unknown.
  if (const Status spare = OpenDescriptor([] { return eventfd(0, EFD_CLOEXEC); }).status();
      !spare.ok())
    return spare;
  const auto lookup = std::make_shared<Lookup>();
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  const int result = uv_getaddrinfo(Loop(), lookup.get(), Lookup::OnDone, name.c_str(),
                                    std::to_string(port).c_str(), &hints);
  if (result != 0) return Status::FromUv(result);
  lookup->pending = lookup;
  NoteJobBegun();
  const Status waited = lookup->waiters.ParkUntil([&] { return !lookup->pending; }, deadline);
  if (!waited.ok()) {
    uv_cancel(reinterpret_cast<uv_req_t*>(lookup.get()));  // Works only if it has not begun.
    return waited;
  }
  if (!lookup->status.ok()) return lookup->status;
  return lookup->Addresses();
}

}  // namespace

Expected<Address> Address::OfPath(std::string_view path) {
  if (HoldsZeroByte(path)) return kHoldsZeroByte;
  if (path.empty()) return Status(ENOENT);
  if (path.size() >= sizeof sockaddr_un::sun_path) return Status(ENAMETOOLONG);
  Address address{.storage = {.ss_family = AF_UNIX}, .size = sizeof(sockaddr_un)};
  std::ranges::copy(path, reinterpret_cast<sockaddr_un*>(address.raw())->sun_path);
  return address;
}

Address Address::LocalOf(int socket) {
  Address address;
  getsockname(socket, address.raw(), &address.size);
  return address;
}

Address Address::PeerOf(int socket) {
  Address address;
  getpeername(socket, address.raw(), &address.size);
  return address;
}

std::string Address::host() const {
  if (family() == AF_UNIX) return reinterpret_cast<const sockaddr_un*>(raw())->sun_path;
  char text[INET6_ADDRSTRLEN] = "";
  uv_ip_name(raw(), text, sizeof text);
  return text;
}

// The port is at the same offset in both IP families.
int Address::port() const {
  return family() == AF_UNIX ? 0 : ntohs(reinterpret_cast<const sockaddr_in*>(raw())->sin_port);
}

std::string Address::ToString() const {
  return family() == AF_INET || family() == AF_INET6 ? JoinHostAndPort(host(), port()) : host();
}

std::string JoinHostAndPort(std::string_view host, int64_t port) {
  const bool is_ipv6 = host.find(':') != host.npos;
  return (is_ipv6 ? "[" + std::string(host) + "]:" : std::string(host) + ":") +
         std::to_string(port);
}

Expected<std::vector<Address>> Resolve(std::string_view host, int64_t port, int64_t deadline) {
  if (port < 0 || port > UINT16_MAX) return Status(EINVAL, "a port is from 0 to 65535");
  if (HoldsZeroByte(host)) return kHoldsZeroByte;
  if (host.empty()) return Status(EINVAL, "the host is empty");
  if (host.size() > 254) return Status(ENAMETOOLONG);
  const std::string name(host);
  if (const auto numeric = ParseNumeric(name, port)) return std::vector{*numeric};
  return LookUp(name, port, deadline);
}

}  // namespace fw::io
