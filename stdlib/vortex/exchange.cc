#include "stdlib/vortex/exchange.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <vector>

#include "runtime/io/socket.h"
#include "runtime/io/tls.h"
#include "runtime/io/tls_trust.h"
#include "stdlib/vortex/headers.h"

namespace fw::stdlib::http {
namespace {

constexpr int kMostRedirects = 20;
constexpr int kMostInterimReplies = 16;

constexpr io::Status kTooLarge(EMSGSIZE, "the reply is larger than the limit");
constexpr io::Status kCorrupt(
    EPROTO,
    "the reply's compressed body is corrupt; to ask for it plain, send Accept-Encoding: identity");
constexpr io::Status kCompressedCutShort(EPROTO, "the reply's compressed body is cut short");

// Kept-alive connections. No task waits on them, so they do not keep the program alive.
class Pool {
 public:
  std::unique_ptr<io::Stream> Take(const std::string& origin) {
    const int64_t now = sched::Now();
    std::erase_if(idle_, [&](const Idle& idle) { return idle.expiry < now; });
    for (size_t i = idle_.size(); i-- > 0;) {
      if (idle_[i].origin != origin) continue;
      std::unique_ptr<io::Stream> stream = std::move(idle_[i].stream);
      idle_.erase(idle_.begin() + i);
      if (IsSilent(*stream)) return stream;
    }
    return nullptr;
  }

  void Put(const std::string& origin, std::unique_ptr<io::Stream> stream) {
    if (idle_.size() == kCapacity) idle_.erase(idle_.begin());
    idle_.push_back({origin, std::move(stream), sched::DeadlineAfter(kLifetime)});
  }

 private:
  static constexpr size_t kCapacity = 128;
  static constexpr int64_t kLifetime = sched::FromMilliseconds(15'000);

  struct Idle {
    std::string origin;
    std::unique_ptr<io::Stream> stream;
    int64_t expiry;
  };

  // The server may have hung up since the loop last turned.
  static bool IsSilent(io::Stream& stream) {
    char byte = 0;
    return stream.input_status().ok() && stream.input().empty() &&
           recv(stream.descriptor(), &byte, 1, MSG_PEEK) < 0 && errno == EAGAIN;
  }

  std::vector<Idle> idle_;
};

[[clang::no_destroy]] constinit Pool pool;

// A connection that was checked against other authorities is not reused.
std::string PoolKeyOf(const Url& url, const std::optional<Proxy>& proxy) {
  std::string key = url.is_tls ? url.Origin() + " " + io::VersionOfAuthorities() : url.Origin();
  return proxy ? key + " " + proxy->address.Origin() + " " + proxy->headers : key;
}

// `relay` is the proxy that is to read the request, which one that only tunnels does not.
std::string HeadOf(const Outgoing& request, const Proxy* relay) {
  std::string head = request.method + " " + (relay != nullptr ? request.url.Origin() : "") +
                     request.url.target + " HTTP/1.1\r\n";
  if (relay != nullptr && FindHeader(request.headers, "Proxy-Authorization").empty())
    head += relay->headers;
  const auto suggest = [&](std::string_view name, std::string_view value) {
    if (FindHeader(request.headers, name).empty()) AppendHeader(head, name, value);
  };
  suggest("Host", request.url.Authority());
  suggest("User-Agent", "flowwing");
  if (!request.shares_connection) suggest("Connection", "close");
  // A range, or the length in a reply to HEAD, would count compressed bytes.
  if (request.shares_connection && request.method != "HEAD" &&
      FindHeader(request.headers, "Range").empty())
    suggest("Accept-Encoding", "gzip");
  if (request.streamed_length == Outgoing::kUnknownLength) {
    AppendHeader(head, "Transfer-Encoding", "chunked");
  } else if (request.streamed_length) {
    AppendHeader(head, "Content-Length", std::to_string(*request.streamed_length));
  } else if (!request.body->empty() || IsOneOf(request.method, {"POST", "PUT", "PATCH"})) {
    AppendHeader(head, "Content-Length", std::to_string(request.body->size()));
  }
  return head + request.headers + "\r\n";
}

// Changes the request as browsers do. Credentials stay with the origin that they were meant for.
io::Status Redirect(Outgoing& request, int status, const std::string& location) {
  const std::string origin = request.url.Origin();
  auto url = Url::Parse(ResolveUrl(origin + request.url.target, location));
  if (!url.ok()) return io::Status(EPROTO, "it redirects to something that is not an HTTP URL");
  request.url = std::move(url.value());
  if (request.url.Origin() != origin)
    RemoveHeaders(request.headers, {"Authorization", "Proxy-Authorization", "Cookie", "Host"});
  if ((status == 303 && request.method != "HEAD") || (status < 303 && request.method == "POST")) {
    request.method = "GET";
    request.body = io::Share("");
    RemoveHeaders(request.headers, {"Content-Type", "Content-Encoding"});
  }
  return io::kOk;
}

}  // namespace

io::Status Exchange::Plan(const Outgoing& request) {
  parser_ =
      Parser::ForReplies({settings_.head_bytes,
                          request.shares_connection ? settings_.fetched_body_bytes : UINT64_MAX});
  is_head_ = request.method == "HEAD";
  auto proxy = Proxy::For(request.url);
  proxy_ = std::move(proxy.value());
  return proxy.status();
}

io::Status Exchange::Connect(const Url& url) {
  const Url& peer = proxy_ ? proxy_->address : url;
  auto connected =
      io::Connect(peer.host, peer.port, sched::DeadlineAfter(settings_.connect_timeout));
  if (!connected.ok()) return connected.status();
  stream_ = std::move(connected.value());
  stream_->set_timeout(settings_.connect_timeout);
  if (!url.is_tls) return io::kOk;
  const io::Status tunnel = proxy_ ? OpenTunnel(url) : io::kOk;
  return tunnel.ok() ? io::SecureAsClient(*stream_, url.host) : tunnel;
}

io::Status Exchange::OpenTunnel(const Url& url) {
  stream_->Send(fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n{1}\r\n",
                            io::JoinHostAndPort(url.host, url.port), proxy_->headers));
  const int64_t deadline = sched::DeadlineAfter(settings_.connect_timeout);
  parser_->Reset(/*has_no_body=*/true);
  Progress progress = Progress::kInHead;
  while ((progress = parser_->Parse(stream_->input())) == Progress::kInHead) {
    const io::Status status = stream_->FillBefore(deadline);
    if (!status.ok())
      return status == io::kEndOfInput ? io::Status(EPROTO, "the proxy hung up") : status;
  }
  const int status = progress == Progress::kComplete ? reply().status : 0;
  if (status == 407) return io::Status(EACCES, "the proxy wants another user or password");
  if (status / 100 == 5) return io::Status(EHOSTUNREACH, "the proxy cannot reach the server");
  // Bytes that came before the handshake must not pass for the server's.
  if (status / 100 != 2 || !stream_->input().empty())
    return io::Status(EPROTO, "the proxy refused to open a tunnel");
  return io::kOk;
}

io::Status Exchange::Begin(const Outgoing& request) {
  if (const io::Status planned = Plan(request); !planned.ok()) return planned;
  if (request.shares_connection) pool_key_ = PoolKeyOf(request.url, proxy_);
  keeps_alive_ =
      request.shares_connection && !HasToken(FindHeader(request.headers, "Connection"), "close");
  stream_ = pool.Take(pool_key_);
  const bool is_reused = stream_ != nullptr;
  io::Status status = is_reused ? SendAndAwaitHead(request) : io::kOk;
  // A server may close an idle connection just as the request leaves.
  const bool was_stale =
      !status.ok() && !has_heard_ && status != io::kTimedOut && status != io::kCancelled;
  if (!is_reused ||
      (was_stale && IsOneOf(request.method, {"GET", "HEAD", "PUT", "DELETE", "OPTIONS"}))) {
    status = Connect(request.url);
    if (status.ok()) status = SendAndAwaitHead(request);
  }
  if (!status.ok()) Close();
  return status;
}

// The body cannot be sent again, so it never risks a connection that has been idle.
io::Status Exchange::BeginStreamed(const Outgoing& request) {
  io::Status status = Plan(request);
  if (status.ok()) status = Connect(request.url);
  if (request.streamed_length != Outgoing::kUnknownLength) unwritten_ = request.streamed_length;
  status.ok() ? SendHead(request) : Close();
  return status;
}

io::Status Exchange::WriteBody(std::string_view bytes) {
  if (unwritten_) {
    if (std::ssize(bytes) > *unwritten_)
      return io::Status(EINVAL, "the body is longer than the length that was given");
    *unwritten_ -= std::ssize(bytes);
    return stream_->Write(bytes);
  }
  if (bytes.empty()) return io::kOk;  // An empty chunk would end the body.
  stream_->Gather(fmt::format("{:x}\r\n", bytes.size()));
  stream_->Gather(bytes);
  return stream_->Write("\r\n");
}

// A server that has stopped taking the body may have said why.
io::Status Exchange::EndBody() {
  if (unwritten_ > 0 && stream_->output_status().ok())
    return io::Status(EINVAL, "the body is shorter than the length that was given");
  stream_->Send(unwritten_ ? "" : "0\r\n\r\n");
  return AwaitHead();
}

void Exchange::SendHead(const Outgoing& request) {
  is_over_ = false;
  stream_->set_timeout(settings_.read_timeout);
  stream_->Gather(HeadOf(request, proxy_ && !request.url.is_tls ? &*proxy_ : nullptr));
}

// It does not wait for the body to leave, since a server may answer without reading it.
io::Status Exchange::SendAndAwaitHead(const Outgoing& request) {
  SendHead(request);
  stream_->Send(*request.body);
  return AwaitHead();
}

io::Status Exchange::AwaitHead() {
  for (int interim = 0; interim < kMostInterimReplies; ++interim) {
    parser_->Reset(/*has_no_body=*/is_head_);
    io::Status status = Parse();
    while (status.ok() && progress_ == Progress::kInHead) status = Advance();
    if (!status.ok() || reply().status >= 200) return status;
  }
  return io::Status(EPROTO, "the server sends only interim replies");
}

io::Status Exchange::Parse() {
  has_heard_ |= !stream_->input().empty();
  const size_t decoded = reply().body.size();
  progress_ = parser_->Parse(stream_->input());
  if (progress_ == Progress::kMalformed) return io::Status(EPROTO, "the reply is not valid HTTP");
  if (progress_ == Progress::kTooLarge) return kTooLarge;
  if (const io::Status status = Decode(decoded); !status.ok()) return status;
  return progress_ == Progress::kComplete && reply().status >= 200 ? Complete() : io::kOk;
}

// A part of a compressed body cannot be decoded by itself.
bool Exchange::is_compressed() const {
  const Message& head = parser_->message;
  return head.status != 206 && !is_head_ &&
         IsOneOf(FindHeader(head.headers, "Content-Encoding"), {"gzip", "x-gzip", "deflate"});
}

// Decodes what the body has after its first `decoded` bytes.
io::Status Exchange::Decode(size_t decoded) {
  std::string& body = reply().body;
  if (body.size() == decoded) return io::kOk;
  if (!std::exchange(has_body_begun_, true) && is_compressed())
    inflater_ = std::make_unique<Inflater>();
  if (inflater_ == nullptr) return io::kOk;
  const std::string compressed = body.substr(decoded);
  body.resize(decoded);
  std::string_view rest = compressed;
  if (!inflater_->Feed(rest, body, settings_.fetched_body_bytes).ok()) return kCorrupt;
  return body.size() > settings_.fetched_body_bytes ? kTooLarge : io::kOk;
}

io::Status Exchange::Complete() {
  is_over_ = true;
  if (stream_->unsent() > 0) {
    stream_->Abort();
  } else if (keeps_alive_ && reply().keep_alive && stream_->input_status().ok()) {
    pool.Put(pool_key_, std::move(stream_));
  } else {
    stream_->Close();
  }
  return inflater_ == nullptr || inflater_->Finish().ok() ? io::kOk : kCompressedCutShort;
}

io::Status Exchange::Advance() {
  const io::Status status = stream_->Fill();
  if (is_over_) return io::kOk;  // Another task has closed it.
  if (status.ok()) return Parse();
  if (status != io::kEndOfInput && status != io::kCutShort) return status;
  if (!parser_->CompleteAtEnd())
    return io::Status(EPROTO, "the server hung up before the reply was complete");
  return status == io::kEndOfInput ? Complete() : status;
}

io::Expected<std::string> Exchange::ReadPiece() {
  io::Status status;
  while (status.ok() && !is_over_ && reply().body.empty()) status = Advance();
  if (status.ok()) return parser_ != nullptr ? std::exchange(reply().body, {}) : "";
  if (status != io::kCancelled) Close();
  return status;
}

io::Status Exchange::ReadWholeBody() {
  io::Status status;
  while (status.ok() && !is_over_) status = Advance();
  if (inflater_ != nullptr) {
    RemoveHeaders(reply().headers, {"Content-Encoding", "Content-Length"});
    AppendHeader(reply().headers, "Content-Length", std::to_string(reply().body.size()));
  }
  return status;
}

void Exchange::Close() {
  is_over_ = true;
  if (stream_ != nullptr) stream_->Abort();
  if (parser_ != nullptr) reply().body.clear();
}

io::Expected<std::unique_ptr<Exchange>> Open(Outgoing& request) {
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    auto exchange = std::make_unique<Exchange>();
    io::Status status = exchange->Begin(request);
    if (!status.ok()) return status;
    const Message& reply = exchange->reply();
    const std::string location = request.follows_redirects && IsRedirect(reply.status)
                                     ? FindHeader(reply.headers, "Location")
                                     : "";
    if (location.empty()) return exchange;
    // Only a connection that is shared is worth reading to its end, and has a limit on that.
    if (request.shares_connection) status = exchange->ReadWholeBody();
    if (status.ok()) status = Redirect(request, reply.status, location);
    if (!status.ok()) return status;
  }
  return io::Status(ELOOP, "too many redirects");
}

io::Expected<Message> Fetch(Outgoing& request) {
  auto exchange = Open(request);
  const io::Status status = exchange.ok() ? exchange.value()->ReadWholeBody() : exchange.status();
  if (!status.ok()) return status;
  return std::move(exchange.value()->reply());
}

}  // namespace fw::stdlib::http
