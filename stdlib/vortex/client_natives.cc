// `vortex::fetch` and `vortex::Client`.

#include <algorithm>
#include <cctype>

#include "runtime/io/lifetime.h"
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
  Traced<List<Str>*> cookies;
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

bool IsCookie(std::string_view name) { return EqualsIgnoringCase(name, "Set-Cookie"); }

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

Giving<Reply*> FetchReply(Context& cx, const std::string& url, std::string method,
                          std::string_view body, Map<Str, Str>* headers) {
  sched::ReleaseTasks();
  Outgoing request{.method = std::move(method), .body = io::Share(body)};
  const io::Status prepared = Prepare(request, url, headers);
  auto fetched = prepared.ok() ? Fetch(request) : prepared;
  auto* reply = NewInstance<Reply>(cx);
  reply->status = fetched.value().status;
  reply->headers = HeaderMap(cx, fetched.value().headers);
  reply->cookies = Cookies(cx, fetched.value().headers);
  reply->body = Str::From(fetched.value().body);
  reply->url = Str::From(fetched.ok() ? request.url.Origin() + request.url.target : url);
  return Give(reply, ResultOf(cx, fetched.status(), "Cannot fetch", url));
}

// A `vortex::Client` gives no results, so a failure that the script never asks about is reported
// when the client is dropped, and the run fails.
class Client final : io::PendingOutput {
 public:
  ~Client() {
    if (!FlushAtExit()) Context::Current().exit_status = 1;
  }

  Exchange exchange;
  std::string url;
  io::Status unseen_failure;

 private:
  bool FlushAtExit() override {
    const io::Status failure = std::exchange(unseen_failure, io::kOk);
    if (failure.ok()) return true;
    Context::Current().Report(*Fail(
        "Cannot read the reply from {}: {}.\nCall the client's isOk() after its last readChunk().",
        url, failure.reason()));
    return false;
  }
};
using ClientHandle = Handle<Client>*;

ClientHandle NewExchange() { return AdoptResource(std::make_unique<Client>()); }

// Whether the status was 2xx.
Result<bool> Post(Context& /*cx*/, ClientHandle handle, std::string_view url,
                  std::string_view body) {
  sched::ReleaseTasks();
  Client& client = *handle->object;
  client.url = url;
  auto parsed = Url::Parse(url);
  const io::Status status =
      !parsed.ok() ? parsed.status()
                   : client.exchange.Begin({.method = "POST",
                                            .url = std::move(parsed.value()),
                                            .headers = "Content-Type: application/json\r\n",
                                            .body = io::Share(body),
                                            .shares_connection = false});
  if (status == io::kCancelled) return Cancelled();
  client.unseen_failure = status;
  return status.ok() && client.exchange.reply().status / 100 == 2;
}

// The piece, and whether the body has been sound so far.
Result<std::tuple<Str, bool>> ReadPiece(Context& /*cx*/, ClientHandle handle) {
  auto piece = handle->object->exchange.ReadPiece();
  if (piece.status() == io::kCancelled) return Cancelled();
  if (!piece.ok()) handle->object->unseen_failure = piece.status();
  return std::tuple(Str::From(piece.value()), piece.ok());
}

void Acknowledge(ClientHandle handle) { handle->object->unseen_failure = io::kOk; }
bool IsDone(ClientHandle handle) { return handle->object->exchange.is_done(); }
void Close(ClientHandle handle) { handle->object->exchange.Close(); }

}  // namespace

void DefineClient(Module& module) {
  module.Def<FetchReply>("fetch", {"url", R"(method = "GET")", R"(body = "")", "headers = [:]"});
  module.Def<NewExchange>("_newExchange");
  module.Def<Post>("_post", {"exchange", "url", "body"});
  module.Def<ReadPiece>("_readPiece", {"exchange"});
  module.Def<Acknowledge>("_acknowledge", {"exchange"});
  module.Def<IsDone>("_isDone", {"exchange"});
  module.Def<Close>("_closeExchange", {"exchange"});
}

}  // namespace fw::stdlib::http
