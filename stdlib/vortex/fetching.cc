#include "stdlib/vortex/fetching.h"

#include <algorithm>
#include <cctype>

#include "stdlib/vortex/headers.h"

namespace fw::stdlib::http {
namespace {

bool IsCookie(std::string_view name) { return EqualsIgnoringCase(name, "Set-Cookie"); }

}  // namespace

io::Status Prepare(Outgoing& request, std::string_view url, Map<Str, Str>* headers) {
  auto parsed = Url::Parse(url);
  request.url = std::move(parsed.value());
  io::Status status =
      IsToken(request.method) ? parsed.status() : io::Status(EINVAL, "the method is not a word");
  headers->ForEach([&](const Str& name, const Str& value) {
    if (!IsValidHeader(name.view(), value.view())) status = kInvalidHeader;
    if (!IsFramingHeader(name.view())) AppendHeader(request.headers, name.view(), value.view());
  });
  return status;
}

List<Str>* Cookies(Context& cx, std::string_view block) {
  List<Str>* cookies = NewList<Str>(cx);
  ForEachHeader(block, [&](std::string_view name, std::string_view value) {
    if (IsCookie(name)) cookies->Push(Str::From(value));
  });
  return cookies;
}

Map<Str, Str>* HeaderMap(Context& cx, std::string_view block) {
  Map<Str, Str>* map = NewMap<Str, Str>(cx);
  ForEachHeader(block, [&](std::string_view name, std::string_view value) {
    const Str key =
        Str::Build(name.size(), [&](char* out) { std::ranges::transform(name, out, ::tolower); });
    const Str* earlier = map->Get(key);
    // A cookie may hold a comma, but no header holds a line break.
    const Str separator = Str::From(IsCookie(name) ? "\n" : ", ");
    map->Set(key, earlier != nullptr ? Str::Join({{*earlier, separator, Str::From(value)}})
                                     : Str::From(value));
  });
  return map;
}

Reply* NewReply(Context& cx, const Message& message, std::string_view url) {
  auto* reply = NewInstance<Reply>(cx);
  reply->status = message.status;
  reply->headers = HeaderMap(cx, message.headers);
  reply->cookies = Cookies(cx, message.headers);
  reply->body = Str::From(message.body);
  reply->url = Str::From(url);
  return reply;
}

Result<ErrResult*> FetchResult(Context& cx, io::Status status, const Outgoing& request,
                               std::string_view url) {
  if (status.ok()) return ErrResult::Ok(cx);
  std::string subject(url);
  if (auto proxy = Proxy::For(request.url); proxy.value() && !request.url.host.empty())
    subject += " through the proxy " + proxy.value()->address.Authority();
  return Explain(cx, status, "Cannot fetch", subject);
}

}  // namespace fw::stdlib::http
