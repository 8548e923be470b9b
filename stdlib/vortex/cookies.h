// Cookies, as RFC 6265 has them.
//
// Invariant: a value is percent-encoded going out and decoded coming in, so any bytes come back the
// same, and none can add an attribute.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/io/status.h"

namespace fw::stdlib::http {

struct Cookie {
  std::string_view name;
  std::string_view value;
  int64_t max_age;  // In seconds. With 0 it lasts for the browser's session, and with less it goes.
  std::string_view path;  // These three have defaults when they are empty.
  std::string_view domain;
  std::string_view same_site;
  bool is_secure;
  bool scripts_may_read;
};

// The value of a Set-Cookie header. It refuses what browsers would silently drop.
io::Expected<std::string> FormatCookie(const Cookie& cookie);

// The first of that name among a request's headers, or empty.
std::string FindCookie(std::string_view headers, std::string_view name);

}  // namespace fw::stdlib::http
