#include "stdlib/vortex/exchange.h"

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
std::string PoolKeyOf(const Url& url) {
  return url.is_tls ? url.Origin() + " " + io::VersionOfAuthorities() : url.Origin();
}

std::string HeadOf(const Outgoing& request) {
  std::string head = request.method + " " + request.url.target + " HTTP/1.1\r\n";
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
  if (!request.body->empty() || IsOneOf(request.method, {"POST", "PUT", "PATCH"})) {
    AppendHeader(head, "Content-Length", std::to_string(request.body->size()));
  }
  return head + request.headers + "\r\n";
}

bool IsRedirect(int status) {
  return (status >= 301 && status <= 303) || status == 307 || status == 308;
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

io::Status Exchange::Connect(const Url& url) {
  auto connected = io::Connect(url.host, url.port, sched::DeadlineAfter(settings_.connect_timeout));
  if (!connected.ok()) return connected.status();
  stream_ = std::move(connected.value());
  stream_->set_timeout(settings_.connect_timeout);
  return url.is_tls ? io::SecureAsClient(*stream_, url.host) : io::kOk;
}

io::Status Exchange::Begin(const Outgoing& request) {
  parser_ =
      Parser::ForReplies({settings_.head_bytes,
                          request.shares_connection ? settings_.fetched_body_bytes : UINT64_MAX});
  if (request.shares_connection) pool_key_ = PoolKeyOf(request.url);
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

// It does not wait for the body to leave, since a server may answer without reading it.
io::Status Exchange::SendAndAwaitHead(const Outgoing& request) {
  is_over_ = false;
  stream_->set_timeout(settings_.read_timeout);
  stream_->Gather(HeadOf(request));
  stream_->Send(*request.body);
  for (int interim = 0; interim < kMostInterimReplies; ++interim) {
    parser_->Reset(/*has_no_body=*/request.method == "HEAD");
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

// Decodes what the body has after its first `decoded` bytes.
io::Status Exchange::Decode(size_t decoded) {
  std::string& body = reply().body;
  if (body.size() == decoded) return io::kOk;
  // A part of a compressed body cannot be decoded by itself.
  if (!std::exchange(has_body_begun_, true) && reply().status != 206 &&
      IsOneOf(FindHeader(reply().headers, "Content-Encoding"), {"gzip", "x-gzip", "deflate"})) {
    inflater_ = std::make_unique<Inflater>();
  }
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

io::Expected<Message> Fetch(Outgoing& request) {
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    Exchange exchange;
    io::Status status = exchange.Begin(request);
    if (status.ok()) status = exchange.ReadWholeBody();
    if (!status.ok()) return status;
    Message& reply = exchange.reply();
    const std::string location =
        IsRedirect(reply.status) ? FindHeader(reply.headers, "Location") : "";
    if (location.empty()) return std::move(reply);
    if (status = Redirect(request, reply.status, location); !status.ok()) return status;
  }
  return io::Status(ELOOP, "too many redirects");
}

}  // namespace fw::stdlib::http
