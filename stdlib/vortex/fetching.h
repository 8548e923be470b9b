// What the client's natives share: making a request from a script's values, and giving it a reply.

#pragma once

#include <string>
#include <string_view>

#include "stdlib/net/stream.h"
#include "stdlib/vortex/exchange.h"

namespace fw::stdlib::http {

struct Reply : Instance<"vortex::Reply"> {
  int32_t status;
  Traced<Map<Str, Str>*> headers;
  Traced<Str> body;
  Traced<Str> url;
  Traced<List<Str>*> cookies;
};

// Checks the method, and adds the URL and the headers.
io::Status Prepare(Outgoing& request, std::string_view url, Map<Str, Str>* headers);

Map<Str, Str>* HeaderMap(Context& cx, std::string_view block);
List<Str>* Cookies(Context& cx, std::string_view block);
Reply* NewReply(Context& cx, const Message& message, std::string_view url);

// A failure names `url`, and the proxy if `request` went through one.
Result<ErrResult*> FetchResult(Context& cx, io::Status status, const Outgoing& request,
                               std::string_view url);

}  // namespace fw::stdlib::http
