// Which proxy a request goes through, by http_proxy, https_proxy, all_proxy and no_proxy.
//
// Invariant: a variable that names a proxy which cannot be used fails the request, rather than
// letting it go directly. Requests to this machine's loopback addresses always go directly.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/io/status.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib::http {

struct Proxy {
  // Empty if the request is to go directly.
  static io::Expected<std::optional<Proxy>> For(const Url& url);

  Url address;
  std::string headers;  // Its credentials, if it has any, as headers.h has them.
};

// Whether a list such as "example.com, .lan:8080, 10.0.0.0/8" has the URL's host.
bool IsExempt(const Url& url, std::string_view no_proxy);

}  // namespace fw::stdlib::http
