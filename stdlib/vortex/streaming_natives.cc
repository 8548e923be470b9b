// The client's bodies that need not fit in memory: `vortex::fetchStream` and
// `vortex::startRequest`.
//
// Invariant: a body that is cut short never looks whole, to the script or to the server.

#include "stdlib/vortex/fetching.h"
#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/natives.h"

namespace fw::stdlib::http {
namespace {

class IncomingBody final : public io::Reader {
 public:
  // Without an exchange it is a closed one.
  explicit IncomingBody(std::unique_ptr<Exchange> exchange)
      : exchange_(std::move(exchange)), failure_(exchange_ != nullptr ? io::kOk : io::kClosed) {}

  io::Status Fill() override {
    if (!failure_.ok()) return failure_;
    io::Expected<std::string> piece = exchange_->ReadPiece();
    if (piece.status() == io::kCancelled) return io::kCancelled;
    if (failure_.ok()) failure_ = piece.status();
    if (!failure_.ok()) return failure_;
    input_.Append(piece.value());
    return piece.value().empty() ? io::kEndOfInput : io::kOk;
  }

  void Close() {
    failure_ = io::kClosed;
    if (exchange_ != nullptr) exchange_->Close();
    Discard();
  }

  bool is_at_start = true;

 private:
  std::unique_ptr<Exchange> exchange_;
  io::Status failure_;
};

struct StreamedReply : Handle<IncomingBody, "vortex::StreamedReply", "vortex::fetchStream"> {
  Traced<Map<Str, Str>*> headers;
  Traced<Str> url;
  Traced<List<Str>*> cookies;
  int32_t status;
};

constexpr int32_t kLongestLine = 16 << 20;

Fallible<StreamedReply*> FetchStream(Context& cx, const std::string& url, std::string method,
                                     std::string_view body, Map<Str, Str>* headers,
                                     bool follows_redirects) {
  sched::ReleaseTasks();
  Outgoing request{.method = std::move(method),
                   .body = io::Share(body),
                   .shares_connection = false,
                   .follows_redirects = follows_redirects};
  const io::Status prepared = Prepare(request, url, headers);
  auto opened = prepared.ok() ? Open(request) : prepared;
  std::string block = opened.ok() ? opened.value()->reply().headers : "";
  if (opened.ok() && opened.value()->is_compressed())
    RemoveHeaders(block, {"Content-Encoding", "Content-Length"});
  const int status = opened.ok() ? opened.value()->reply().status : 0;
  auto* reply =
      NewResource<StreamedReply>(cx, std::make_unique<IncomingBody>(std::move(opened.value())));
  reply->status = status;
  reply->headers = HeaderMap(cx, block);
  reply->cookies = Cookies(cx, block);
  reply->url = Str::From(opened.ok() ? request.url.Origin() + request.url.target : url);
  return WithResult(reply, FetchResult(cx, opened.status(), request, url));
}

Fallible<Str> Report(Context& cx, StreamedReply& self, io::Expected<std::string_view> read) {
  const Str bytes = Str::From(read.value());
  if (read.status() == io::kEndOfInput) return std::tuple(bytes, ErrResult::EndOfInput(cx));
  return WithResult(bytes, ResultOf(cx, read.status(), "Cannot read", self.url->view()));
}

Fallible<Str> ReadPiece(Context& cx, StreamedReply& self, int32_t max) {
  if (max < 0) return Fail("Cannot read {} bytes.", max);
  self->is_at_start = false;
  return Report(cx, self, self->Read(max));
}

Fallible<Str> ReadLine(Context& cx, StreamedReply& self, int32_t limit) {
  return Report(cx, self, ReadTextLine(*self, self->is_at_start, std::max(limit, 0)));
}

Result<std::tuple<Str, bool>> NextLine(Context& /*cx*/, StreamedReply& self) {
  const auto line = ReadTextLine(*self, self->is_at_start, kLongestLine);
  return AsIteration(line.status() == io::kClosed ? io::kEndOfInput : line, self.url->view());
}

void CloseReply(StreamedReply& self) { self->Close(); }

struct OutgoingBody {
  Outgoing request;
  std::string url;
  Exchange exchange;
  bool is_open = false;
};

using StreamedRequest = Handle<OutgoingBody, "vortex::StreamedRequest", "vortex::startRequest">;

Fallible<StreamedRequest*> StartRequest(Context& cx, const std::string& url, std::string method,
                                        Map<Str, Str>* headers, int64_t length) {
  sched::ReleaseTasks();
  auto body = std::make_unique<OutgoingBody>();
  body->url = url;
  body->request = {.method = std::move(method),
                   .streamed_length = std::max(length, Outgoing::kUnknownLength)};
  io::Status status = Prepare(body->request, url, headers);
  if (status.ok()) status = body->exchange.BeginStreamed(body->request);
  body->is_open = status.ok();
  auto* handle = NewResource<StreamedRequest>(cx, std::move(body));
  return WithResult(handle, FetchResult(cx, status, (*handle)->request, url));
}

Result<ErrResult*> Write(Context& cx, StreamedRequest& self, std::string_view data) {
  const io::Status status = self->is_open ? self->exchange.WriteBody(data) : io::kClosed;
  return ResultOf(cx, status, "Cannot send to", self->url);
}

Fallible<Reply*> Finish(Context& cx, StreamedRequest& self) {
  if (!std::exchange(self->is_open, false))
    return WithResult(NewReply(cx, {}, self->url),
                      Explain(cx, io::kClosed, "Cannot fetch", self->url));
  io::Status status = self->exchange.EndBody();
  if (status.ok()) status = self->exchange.ReadWholeBody();
  const Message message = status.ok() ? std::move(self->exchange.reply()) : Message();
  if (!status.ok()) self->exchange.Close();
  return WithResult(NewReply(cx, message, self->url),
                    FetchResult(cx, status, self->request, self->url));
}

void CloseRequest(StreamedRequest& self) {
  if (std::exchange(self->is_open, false)) self->exchange.Close();
}

}  // namespace

void DefineStreaming(Module& module) {
  module.Class<StreamedReply>({{"headers", &StreamedReply::headers},
                               {"url", &StreamedReply::url},
                               {"cookies", &StreamedReply::cookies},
                               {"status", &StreamedReply::status}});
  module.Def<FetchStream>("fetchStream", {"url", R"(method = "GET")", R"(body = "")",
                                          "headers = [:]", "followRedirects = true"});
  module.Method<ReadPiece>("read", {"max = 65536"});
  module.Method<ReadLine>("readLine", {"limit = 16777216"});
  module.Method<NextLine>("_next");
  module.Method<CloseReply>("close");
  module.Class<StreamedRequest>();
  module.Def<StartRequest>("startRequest",
                           {"url", R"(method = "POST")", "headers = [:]", "length = -1"});
  module.Method<Write>("write", {"data"});
  module.Method<Finish>("finish");
  module.Method<CloseRequest>("close");
}

}  // namespace fw::stdlib::http
