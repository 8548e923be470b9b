// `vortex::fetch` and `vortex::Client`.

#include <algorithm>
#include <cctype>

#include "stdlib/net/stream.h"
#include "stdlib/vortex/exchange.h"
#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/natives.h"

namespace fw::stdlib::http {
namespace {

struct Reply : gc::Cell {
  static constexpr std::string_view kClassName = "vortex::Reply";
  int32_t status;
  Traced<Map<Str, Str>*> headers;
  Traced<Str> body;
  Traced<Str> url;
};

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

Map<Str, Str>* HeaderMap(Context& cx, std::string_view block) {
  Map<Str, Str>* map = NewMap<Str, Str>(cx);
  ForEachHeader(block, [&](std::string_view name, std::string_view value) {
    const Str key =
        Str::Build(name.size(), [&](char* out) { std::ranges::transform(name, out, ::tolower); });
    const Str* earlier = map->Get(key);
    map->Set(key, earlier != nullptr ? Str::Join({{*earlier, Str::From(", "), Str::From(value)}})
                                     : Str::From(value));
  });
  return map;
}

Giving<Reply*> FetchReply(Context& cx, const std::string& url, std::string method, std::string body,
                          Map<Str, Str>* headers) {
  sched::ReleaseTasks();
  Outgoing request{.method = std::move(method), .body = std::move(body)};
  const io::Status prepared = Prepare(request, url, headers);
  auto fetched = prepared.ok() ? Fetch(request) : prepared;
  auto* reply = NewInstance<Reply>(cx);
  reply->status = fetched.value().status;
  reply->headers = HeaderMap(cx, fetched.value().headers);
  reply->body = Str::From(fetched.value().body);
  reply->url = Str::From(fetched.ok() ? request.url.Origin() + request.url.target : url);
  return Give(reply, ResultOf(cx, fetched.status(), "Cannot fetch", url));
}

using ExchangeHandle = Handle<Exchange>*;

ExchangeHandle NewExchange() { return AdoptResource(std::make_unique<Exchange>()); }

// Whether the status was 2xx.
Result<bool> Post(Context& /*cx*/, ExchangeHandle handle, std::string_view url, std::string body) {
  sched::ReleaseTasks();
  auto parsed = Url::Parse(url);
  if (!parsed.ok()) return false;
  const io::Status status = handle->object->Begin({.method = "POST",
                                                   .url = std::move(parsed.value()),
                                                   .headers = "Content-Type: application/json\r\n",
                                                   .body = std::move(body),
                                                   .shares_connection = false});
  if (status == io::kCancelled) return Cancelled();
  return status.ok() && handle->object->reply().status / 100 == 2;
}

// The piece, and whether the body has been sound so far.
Result<std::tuple<Str, bool>> ReadPiece(Context& /*cx*/, ExchangeHandle handle) {
  auto piece = handle->object->ReadPiece();
  if (piece.status() == io::kCancelled) return Cancelled();
  return std::tuple(Str::From(piece.value()), piece.ok());
}

bool IsDone(ExchangeHandle handle) { return handle->object->is_done(); }
void Close(ExchangeHandle handle) { handle->object->Close(); }

}  // namespace

void DefineClient(Module& module) {
  module.Def<FetchReply>("fetch", {"url", R"(method = "GET")", R"(body = "")", "headers = [:]"});
  module.Def<NewExchange>("_newExchange");
  module.Def<Post>("_post", {"exchange", "url", "body"});
  module.Def<ReadPiece>("_readPiece", {"exchange"});
  module.Def<IsDone>("_isDone", {"exchange"});
  module.Def<Close>("_closeExchange", {"exchange"});
}

}  // namespace fw::stdlib::http
