#include "stdlib/postgres/libpq.h"

#include <dlfcn.h>
#include <fmt/core.h>

namespace fw::stdlib::postgres {

constinit Libpq pq{};

Error LoadLibpq() {
  if (pq.status != nullptr) return {};
  const auto missing = [] {
    return Failure(
        fmt::format("libpq cannot be loaded; install the package libpq5: {}", dlerror()));
  };
  void* library = dlopen("libpq.so.5", RTLD_NOW);
  if (library == nullptr) return missing();
  Libpq found{};
#define FW_FIND(name)                                                              \
  found.name = reinterpret_cast<decltype(found.name)>(dlsym(library, "PQ" #name)); \
  if (found.name == nullptr) return missing();
  FW_LIBPQ(FW_FIND)
#undef FW_FIND
  found.ssl_pending = reinterpret_cast<decltype(found.ssl_pending)>(dlsym(library, "SSL_pending"));
  pq = found;
  return {};
}

bool ConsumeInput(PGconn* connection) {
  while (pq.consumeInput(connection) != 0) {
    const void* tls = pq.sslStruct(connection, "OpenSSL");
    if (tls == nullptr || pq.ssl_pending == nullptr || pq.ssl_pending(tls) == 0) return true;
  }
  return false;
}

}  // namespace fw::stdlib::postgres
