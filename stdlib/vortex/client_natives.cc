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

struct Reply : Instance<"vortex::Reply"> {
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

Fallible<Reply*> FetchReply(Context& cx, const std::string& url, std::string method,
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
  return WithResult(reply, ResultOf(cx, fetched.status(), "Cannot fetch", url));
}

// A `vortex::Client` gives no results, so a failure that the script never asks about is reported
// when the client is dropped, and the run fails.
class Posting final : io::PendingOutput {
 public:
  ~Posting() {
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

// POSTs JSON, and reads the reply as it comes.
struct Client : Handle<Posting, "vortex::Client", "new vortex::Client(url, body)"> {
  bool ok;  // The status was 2xx, and the body has had no error so far.
};

Result<> Post(Context& /*cx*/, Blank<Client> self, std::string_view url, std::string_view body) {
  sched::ReleaseTasks();
  CountDescriptor(sizeof(Posting));
  self.instance.Own(std::make_unique<Posting>());
  Posting& client = *self.instance;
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
  self.instance.ok = status.ok() && client.exchange.reply().status / 100 == 2;
  return {};
}

Result<Str> ReadChunk(Context& /*cx*/, Client& self) {
  auto piece = self->exchange.ReadPiece();
  if (piece.status() == io::kCancelled) return Cancelled();
  if (!piece.ok()) self->unseen_failure = piece.status();
  self.ok = self.ok && piece.ok();
  return Str::From(piece.value());
}

bool IsOk(Client& self) {
  self->unseen_failure = io::kOk;
  return self.ok;
}

bool IsDone(Client& self) { return self->exchange.is_done(); }
void Close(Client& self) { self->exchange.Close(); }

}  // namespace

void DefineClient(Module& module) {
  module.Def<FetchReply>("fetch", {"url", R"(method = "GET")", R"(body = "")", "headers = [:]"});
  module.Class<Reply>({{"status", &Reply::status},
                       {"headers", &Reply::headers},
                       {"body", &Reply::body},
                       {"url", &Reply::url},
                       {"cookies", &Reply::cookies}});
  module.Class<Client>({{"ok", &Client::ok}});
  module.Method<Post>("init", {"url", "body"});
  module.Method<IsOk>("isOk");
  module.Method<ReadChunk>("readChunk");
  module.Method<IsDone>("isDone");
  module.Method<Close>("close");
}

}  // namespace fw::stdlib::http
