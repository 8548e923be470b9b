// The limits of servers and clients, which the environment may change.

#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/sched/scheduler.h"
#include "stdlib/vortex/parser.h"

namespace fw::stdlib::http {

// A value that is not a positive number is ignored, with one warning on standard error.
int64_t Setting(const char* variable, int64_t fallback);

// Never more than one string holds.
inline size_t KibibytesSetting(const char* variable, int64_t fallback) {
  return std::min<int64_t>(Setting(variable, fallback), INT32_MAX >> 10) << 10;
}

inline int64_t MillisecondsSetting(const char* variable, int64_t fallback) {
  return sched::FromMilliseconds(std::min<int64_t>(Setting(variable, fallback), INT32_MAX));
}

struct ServerSettings {
  Limits limits = {KibibytesSetting("FW_HTTP_MAX_HEADER_KB", 32),
                   KibibytesSetting("FW_HTTP_MAX_BODY_KB", 8192)};
  int64_t idle_timeout = MillisecondsSetting("FW_HTTP_IDLE_TIMEOUT_MS", 30'000);
};

struct ClientSettings {
  size_t head_bytes = size_t{256} << 10;
  size_t fetched_body_bytes = KibibytesSetting("FW_HTTP_CLIENT_MAX_BODY_KB", 256 << 10);
  int64_t connect_timeout = MillisecondsSetting("FW_HTTP_CLIENT_CONNECT_MS", 5000);
  int64_t read_timeout = MillisecondsSetting("FW_HTTP_CLIENT_READ_MS", 120'000);
};

}  // namespace fw::stdlib::http
