// `vortex::fetch` and `vortex::Client`.

#include "runtime/io/lifetime.h"
#include "stdlib/net/stream.h"
#include "stdlib/vortex/fetching.h"
#include "stdlib/vortex/natives.h"

namespace fw::stdlib::http {
namespace {

Fallible<Reply*> FetchReply(Context& cx, const std::string& url, std::string method,
                            std::string_view body, Map<Str, Str>* headers, bool follows_redirects) {
  sched::ReleaseTasks();
  Outgoing request{
      .method = std::move(method), .body = io::Share(body), .follows_redirects = follows_redirects};
  const io::Status prepared = Prepare(request, url, headers);
  auto fetched = prepared.ok() ? Fetch(request) : prepared;
  Reply* reply =
      NewReply(cx, fetched.value(), fetched.ok() ? request.url.Origin() + request.url.target : url);
  return WithResult(reply, FetchResult(cx, fetched.status(), request, url));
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
  module.Def<FetchReply>("fetch", {"url", R"(method = "GET")", R"(body = "")", "headers = [:]",
                                   "followRedirects = true"});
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
