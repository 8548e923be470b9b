#include "stdlib/vortex/connection.h"

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "stdlib/vortex/compression.h"
#include "stdlib/vortex/date.h"
#include "stdlib/vortex/headers.h"

namespace fw::stdlib::http {
namespace {

using std::string_view_literals::operator""sv;

// A request may already be on its way when the server closes.
constexpr int64_t kClosingGrace = sched::FromMilliseconds(100);
// When the listener closes with no call of Close, as in a worker that is told to stop.
constexpr int64_t kUsualGrace = sched::FromMilliseconds(30'000);
// A client that has ended its input may still be reading, and only a write can tell.
constexpr int64_t kHalfClosedTimeout = sched::FromMilliseconds(1000);
// Closing with unread input resets the connection, which can destroy the reply before it is read.
constexpr int64_t kLingerLimit = sched::FromMilliseconds(2000);
// A larger body is not worth copying to join it to its head.
constexpr size_t kLargestJoinedBody = size_t{16} << 10;

// More than a status line and the headers that we add can take.
constexpr size_t kRoomForOurHeaders = 256;

// Writes text into room that is reserved once, which is much cheaper than appending to a string.
// All share one buffer, so one is never held across a wait.
class Composer {
 public:
  explicit Composer(size_t room) {
    [[clang::no_destroy]] static constinit io::Buffer scratch;
    start_ = end_ = scratch.Reserve(room);
  }

  Composer& Add(std::string_view text) {
    end_ += text.copy(end_, text.size());
    return *this;
  }
  Composer& AddNumber(uint64_t number, int base = 10) {
    end_ = std::to_chars(end_, end_ + kLongestNumber, number, base).ptr;
    return *this;
  }
  std::string_view view() const { return {start_, end_}; }

  static constexpr size_t kLongestNumber = 20;

 private:
  char* start_;
  char* end_;
};

struct InBackground {
  InBackground() { sched::SetBackground(true); }
  ~InBackground() { sched::SetBackground(false); }
};

}  // namespace

io::Expected<std::unique_ptr<Connection>> Server::Accept() {
  auto stream = listener_->Accept();
  // A failure to adopt one client is that client's alone.
  while (!stream.ok() && stream.status() != io::kClosed && stream.status() != io::kCancelled) {
    stream = sched::Sleep(kClosingGrace) == sched::Wake::kCancelled ? io::kCancelled
                                                                    : listener_->Accept();
  }
  if (!stream.ok()) {
    if (!is_closing()) Close(kUsualGrace);
    return stream.status();
  }
  if (identity_) identity_.Secure(*stream.value());
  return std::make_unique<Connection>(*this, std::move(stream.value()));
}

void Server::Close(int64_t grace) {
  cancel_at_ = std::min(cancel_at_, sched::DeadlineAfter(grace));
  quiet_waiters_.WakeAll();
  if (is_closing()) return;
  idle_until_ = sched::DeadlineAfter(kClosingGrace);
  listener_->Close();
  for (Connection* connection : connections_) connection->stream().WakeReaders();
}

io::Status Server::AwaitLastConnection() {
  return quiet_waiters_.ParkUntil([this] { return connections_.empty(); });
}

void Server::CancelStragglers() {
  const InBackground in_background;
  while (sched::Now() < cancel_at_) {
    if (is_closing() && connections_.empty()) return;
    if (quiet_waiters_.Park(cancel_at_) == io::kCancelled) return;
  }
  for (Connection* connection : connections_) connection->Cancel();
}

Connection::Connection(Server& server, std::unique_ptr<io::Stream> stream)
    : server_(&server),
      settings_(server.settings()),
      stream_(std::move(stream)),
      is_tls_(server.identity_) {
  stream_->set_timeout(settings_.idle_timeout);
  server.connections_.insert(this);
}

bool Connection::CheckConnected() {
  const io::Status input = stream_->input_status();
  if (input.ok() || !is_connected()) return is_connected();
  if (!std::exchange(has_seen_input_end_, true) || stream_->unsent() > 0)
    last_activity_ = sched::Now();
  if (input == io::kEndOfInput && sched::Now() - last_activity_ < kHalfClosedTimeout) return true;
  if (is_replying_) Abort();
  return false;
}

void Connection::Cancel() {
  if (task_ != nullptr) return sched::Cancel(task_);
  Abort();
}

// ---- Requests ----

const Message* Connection::NextRequest() {
  if (!keep_alive_ || !is_connected()) return nullptr;
  const InBackground in_background;
  if (parser_ != nullptr) parser_->Reset();
  ClearReply();
  is_head_ = false;
  sent_bytes_ = sent_status_ = 0;
  if (!AwaitFirstByte() || !ReadRequest()) return nullptr;
  const Message& request = parser_->message;
  is_replying_ = true;
  keep_alive_ = request.keep_alive;
  is_head_ = std::string_view(request.method) == "HEAD";
  is_chunked_ = !request.is_http_1_0;
  return &request;
}

bool Connection::AwaitFirstByte() {
  if (!stream_->input().empty()) return true;
  const int64_t deadline = sched::DeadlineAfter(settings_.idle_timeout);
  while (stream_->input().empty()) {
    if (!stream_->FillBefore(std::min(deadline, server_->idle_until_)).ok()) return false;
  }
  return true;
}

// The whole head must come within one timeout, so that dripping it cannot hold the connection.
bool Connection::ReadRequest() {
  if (parser_ == nullptr) parser_ = Parser::ForRequests(settings_.limits);
  int64_t deadline = sched::kNever;
  while (true) {
    const Progress progress = parser_->Parse(stream_->input());
    if (progress == Progress::kMalformed) return Refuse(400);
    if (progress == Progress::kTooLarge) return Refuse(413);
    Message& request = parser_->message;
    if (request.is_upload && progress != Progress::kInHead &&
        !ReadUpload(progress == Progress::kComplete))
      return false;
    if (progress == Progress::kComplete) return true;
    if (progress == Progress::kInBody && std::exchange(request.expects_continue, false) &&
        !request.is_http_1_0) {
      stream_->Send("HTTP/1.1 100 Continue\r\n\r\n");
    }
    if (progress == Progress::kInBody || deadline == sched::kNever) {
      deadline = sched::DeadlineAfter(settings_.idle_timeout);
    }
    const io::Status status = stream_->FillBefore(deadline);
    if (status.ok()) continue;
    const bool has_begun = !request.method.empty() || !stream_->input().empty();
    return has_begun && Refuse(status == io::kTimedOut ? 408 : 400);
  }
}

bool Connection::ReadUpload(bool is_complete) {
  Message& request = parser_->message;
  if (form_ == nullptr) {
    // Some clients give every request this type, even one with no body.
    if (is_complete && request.body.empty()) return true;
    form_ = std::make_unique<Form>(FindHeader(request.headers, "Content-Type"),
                                   settings_.limits.body_bytes);
  }
  form_->Feed(request.body);
  request.body.clear();
  if ((is_complete ? form_->Finish() : form_->status()).ok()) return true;
  const std::string problem = "Cannot read the form: " + form_->Problem() + "\n";
  if (form_->HttpStatus() != 500) return Refuse(form_->HttpStatus(), problem);
  std::fprintf(stderr, "flowwing: %s", problem.c_str());
  return Refuse(500);
}

bool Connection::Refuse(int status, std::string_view explanation) {
  form_.reset();
  status_ = status;
  keep_alive_ = false;
  may_have_unread_input_ = true;
  Send(explanation);
  return false;
}

void Connection::AwaitReply() {
  const InBackground in_background;
  if (is_replying_) last_activity_ = sched::Now();
  while (is_replying_) {
    if (active_waits_ > 0) last_activity_ = sched::Now();
    const int64_t deadline = last_activity_ + settings_.idle_timeout;
    if (sched::Now() >= deadline || reply_waiters_.Park(deadline) == io::kCancelled) Abort();
  }
  stream_->set_unsent_limit(io::Stream::kNoLimit);
  if (!stream_->AwaitRoom().ok() && stream_->unsent() > 0) Abort();
}

void Connection::End() {
  const InBackground in_background;
  form_.reset();
  if (may_have_unread_input_ || !stream_->input().empty()) {
    stream_->Shutdown();
    const int64_t deadline = sched::DeadlineAfter(kLingerLimit);
    while (sched::Now() < deadline && stream_->FillBefore(deadline).ok()) stream_->input().Clear();
  }
  stream_->Close();
  parser_.reset();
  server_->connections_.erase(this);
  if (server_->connections_.empty() && server_->is_closing()) server_->quiet_waiters_.WakeAll();
  server_ = nullptr;
}

// ---- Replies ----

void Connection::ClearReply() {
  status_ = 200;
  headers_.clear();
  has_type_ = has_date_ = allows_compression_ = false;
  reply_error_ = io::kOk;
}

void Connection::AllowCompression(bool is_accepted) {
  allows_compression_ = true;
  accepts_gzip_ = is_accepted;
}

bool Connection::MayCompress(uint64_t length) const {
  return allows_compression_ && IsWorthCompressing(status_, headers_, length);
}

void Connection::SetStatus(int status) {
  status_ = status;
  if (status < 200 || status > 999)
    reply_error_ = io::Status(EINVAL, "a status is from 200 to 999");
}

void Connection::AddHeader(std::string_view name, std::string_view value) {
  if (!IsValidHeader(name, value)) {
    reply_error_ = kInvalidHeader;
  } else if (EqualsIgnoringCase(name, "Connection")) {
    keep_alive_ &= !HasToken(value, "close");
  } else if (!IsFramingHeader(name)) {
    if (!headers_.empty() && IsSingleton(name)) RemoveHeaders(headers_, {name});
    has_type_ |= EqualsIgnoringCase(name, "Content-Type");
    has_date_ |= EqualsIgnoringCase(name, "Date");
    AppendHeader(headers_, name, value);
  }
}

void Connection::SuggestHeader(std::string_view name, std::string_view value) {
  if (FindHeader(headers_, name).empty()) AddHeader(name, value);
}

// While pipelined requests are waiting, their replies are gathered into one system call.
void Connection::Transmit(int64_t length, std::string_view body) {
  const bool may_have_body = status_ != 204 && status_ != 304;
  has_body_ = may_have_body && !is_head_;
  is_chunked_ &= length == kUnknownLength && may_have_body;
  keep_alive_ &= length != kUnknownLength && !is_server_closing();
  if (!has_body_) body = {};
  sent_status_ = status_;
  sent_bytes_ = std::ssize(body);
  Composer head(kRoomForOurHeaders + headers_.size() + kLargestJoinedBody);
  if (status_ == 200) {
    head.Add("HTTP/1.1 200 OK");
  } else {
    head.Add("HTTP/1.1 ").AddNumber(status_).Add(" ").Add(ReasonPhrase(status_));
  }
  if (is_chunked_) head.Add("\r\nTransfer-Encoding: chunked");
  if (may_have_body && length != kUnknownLength) head.Add("\r\nContent-Length: ").AddNumber(length);
  head.Add(keep_alive_ ? "\r\nConnection: keep-alive\r\n"sv : "\r\nConnection: close\r\n"sv);
  if (!has_date_) head.Add(DateLine());
  if (!has_type_ && may_have_body && length != 0) head.Add("Content-Type: text/plain\r\n");
  head.Add(headers_).Add("\r\n");
  if (body.size() > kLargestJoinedBody) {
    stream_->Gather(head.view());
    stream_->Send(body);
  } else if (keep_alive_ && !stream_->input().empty()) {
    stream_->Gather(head.Add(body).view());
  } else {
    stream_->Send(head.Add(body).view());
  }
}

io::Status Connection::SendReplyError() {
  const io::Status reason = reply_error_;
  ClearReply();
  status_ = 500;
  Send("");
  return reason;
}

void Connection::FinishReply() {
  is_replying_ = has_body_ = false;
  reply_waiters_.WakeAll();
}

io::Status Connection::Send(std::string_view body) {
  if (!reply_error_.ok()) return SendReplyError();
  std::string compressed;
  if (MayCompress(body.size())) {
    AppendHeader(headers_, "Vary", "Accept-Encoding");
    if (accepts_gzip_) body = compressed = CompressReply(headers_, body);
  }
  Transmit(body.size(), body);
  FinishReply();
  return io::kOk;
}

io::Status Connection::BeginBody(int64_t length) {
  if (!reply_error_.ok()) return SendReplyError();
  Transmit(length, "");
  last_activity_ = sched::Now();
  if (length != kUnknownLength) return io::kOk;
  ends_by_closing_ = has_body_ && !is_chunked_;
  if (ends_by_closing_) stream_->SetIncomplete(true);
  if (!has_body_) FinishReply();  // No request follows a stream, so its writer can do no harm.
  return io::kOk;
}

io::Status Connection::SwitchToWebSocket() {
  if (!reply_error_.ok()) return SendReplyError();
  keep_alive_ = is_chunked_ = false;
  has_body_ = may_have_unread_input_ = true;
  sent_status_ = 101;
  stream_->Send(
      "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
      headers_ + "\r\n");
  return io::kOk;
}

io::Status Connection::WriteBody(std::string_view bytes) {
  if (wants_body() && !stream_->DropIfBehind().ok()) Abort();
  if (!wants_body())
    return io::Waiters::StatusOf(sched::Yield());    // An endless writer must not spin.
  if (bytes.empty() && is_chunked_) return io::kOk;  // An empty chunk would end the body.
  sent_bytes_ += std::ssize(bytes);
  if (is_chunked_) {
    Composer size(Composer::kLongestNumber + 2);
    stream_->Gather(size.AddNumber(bytes.size(), 16).Add("\r\n").view());
    stream_->Gather(bytes);
  }
  stream_->Send(is_chunked_ ? "\r\n" : bytes);
  const io::Status status = WhileActive([this] { return stream_->AwaitRoom(); });
  if (!status.ok() && is_replying_) {
    write_failure_ = status;
    Abort();
  }
  return status == io::kCancelled ? status : io::kOk;
}

void Connection::EndBody() {
  if (has_body_ && is_chunked_) stream_->Send("0\r\n\r\n");
  if (ends_by_closing_) stream_->SetIncomplete(false);
  FinishReply();
}

void Connection::Abort() {
  stream_->Abort();
  FinishReply();
}

io::Status Connection::AwaitInput() {
  return WhileActive([this] { return stream_->Fill(); });
}

}  // namespace fw::stdlib::http
