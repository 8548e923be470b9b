#include "stdlib/vortex/websocket.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <cstring>
#include <new>
#include <optional>

#include "runtime/base/utf8.h"
#include "stdlib/vortex/headers.h"

namespace fw::stdlib::http {
namespace {

constexpr int kProtocolError = 1002;
constexpr int kInvalidText = 1007;
constexpr int kTooBig = 1009;
constexpr size_t kLargestControlPayload = 125;
constexpr size_t kMaskSize = 4;
constexpr size_t kFullInbox = size_t{1} << 20;
// How long the reader waits for a script that takes no message.
constexpr int64_t kGrace = sched::FromMilliseconds(500);

std::string AcceptKey(const std::string& key) {
  const std::string salted = key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  unsigned char digest[SHA_DIGEST_LENGTH];
  SHA_CTX hash;  // SHA1() would set OpenSSL up first, which is slow and can fail.
  SHA1_Init(&hash);
  SHA1_Update(&hash, salted.data(), salted.size());
  SHA1_Final(digest, &hash);
  unsigned char encoded[2 * SHA_DIGEST_LENGTH];
  return std::string(encoded, encoded + EVP_EncodeBlock(encoded, digest, sizeof digest));
}

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    const utf8::Decoded first =
        text[0] & 0x80 ? utf8::Decode(text) : utf8::Decoded{.size = 1, .valid = true};
    if (!first.valid) return false;
    text.remove_prefix(first.size);
  }
  return true;
}

bool IsCloseCode(int code) {
  return (code >= 1000 && code <= 1003) || (code >= 1007 && code <= 1014) ||
         (code >= 3000 && code <= 4999);
}

uint64_t ReadBigEndian(std::string_view bytes) {
  uint64_t value = 0;
  for (const unsigned char byte : bytes) value = value << 8 | byte;
  return value;
}

std::string BigEndian(uint64_t value, int size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(value >> (8 * size));
  return bytes;
}

}  // namespace

struct WebSocket::Frame {
  // Nothing until the length has arrived.
  static std::optional<Frame> Peek(std::string_view input) {
    if (input.size() < 2) return std::nullopt;
    const unsigned short_length = input[1] & 0x7F;
    const size_t extra = short_length == 127 ? 8 : short_length == 126 ? 2 : 0;
    if (input.size() < 2 + extra) return std::nullopt;
    return Frame{.kind = static_cast<Kind>(input[0] & 0x7F),  // A reserved bit makes it unknown.
                 .is_last = (input[0] & 0x80) != 0,
                 .is_masked = (input[1] & 0x80) != 0,
                 .length = extra > 0 ? ReadBigEndian(input.substr(2, extra)) : short_length,
                 .header_size = 2 + extra + kMaskSize};
  }

  bool is_control() const { return kind >= Kind::kClose; }

  bool IsValid(bool is_mid_message) const {
    if (!is_masked) return false;
    if (is_control()) return kind <= Kind::kPong && is_last && length <= kLargestControlPayload;
    return kind <= Kind::kBinary && (kind == Kind::kMore) == is_mid_message;
  }

  void ConsumeInto(io::Buffer& input, std::string& payload) const {
    char mask[kMaskSize];
    std::memcpy(mask, input.Consume(header_size).end() - kMaskSize, kMaskSize);
    const size_t start = payload.size();
    char* bytes = payload.append(input.Consume(length)).data() + start;
    for (size_t i = 0; i < length; ++i) bytes[i] ^= mask[i % kMaskSize];
  }

  Kind kind;
  bool is_last;
  bool is_masked;
  uint64_t length;
  size_t header_size;
};

io::Status WebSocket::Handshake(Connection& connection, std::string_view method,
                                std::string_view headers, bool allows_any_origin) {
  const auto refuse = [&](int status, const char* reason) {
    connection.SetStatus(status);
    connection.AddHeader("Sec-WebSocket-Version", "13");
    connection.Send("");
    return io::Status(EINVAL, reason);
  };
  const std::string key = FindHeader(headers, "Sec-WebSocket-Key");
  const bool asks_upgrade = EqualsIgnoringCase(FindHeader(headers, "Upgrade"), "websocket") &&
                            HasToken(FindHeader(headers, "Connection"), "upgrade");
  if (method != "GET" || !asks_upgrade || key.size() != 24)
    return refuse(400, "the request is not a WebSocket handshake");
  if (FindHeader(headers, "Sec-WebSocket-Version") != "13")
    return refuse(426, "the client's version is not 13");
  if (!allows_any_origin && !IsSameOrigin(headers))
    return refuse(403, "the request comes from another origin");
  connection.AddHeader("Sec-WebSocket-Accept", AcceptKey(key));
  return connection.SwitchToWebSocket();
}

// ---- The reader ----

void WebSocket::ReadFrames() try {
  while (!is_closed_ && !sched::IsCancelled()) {
    if (inbox_cost_ > kFullInbox && connection_.is_connected() &&
        !connection_.is_server_closing()) {
      reader_.Park(sched::DeadlineAfter(kGrace));
    } else {
      ReadFrame();
    }
  }
} catch (const std::bad_alloc&) {
  Drop(io::Status(ENOMEM));
}

void WebSocket::ReadFrame() {
  const io::Buffer& input = connection_.stream().input();
  const std::optional<Frame> frame = Frame::Peek(input.view());
  if (!frame) return AwaitBytes();
  if (!frame->IsValid(is_mid_message_))
    return CloseAfterInbox(kProtocolError, "the client broke the protocol");
  if (!frame->is_control() &&
      frame->length > connection_.settings().limits.body_bytes - message_.size()) {
    return CloseAfterInbox(kTooBig, "the message is longer than the limit");
  }
  if (input.size() < frame->header_size + frame->length) return AwaitBytes();
  Apply(*frame);
}

// A silent client is pinged once, and dropped if it stays silent.
void WebSocket::AwaitBytes() {
  if (connection_.is_server_closing()) return CloseAfterInbox(kGoingAway);
  const io::Status status = connection_.AwaitInput();
  if (status == io::kTimedOut && !std::exchange(has_pinged_, true)) {
    Send(Kind::kPing, "");
    return;
  }
  has_pinged_ = false;
  if (status.ok() || status == io::kCancelled) return;
  const io::Status failure = ExplainLoss(status);
  LetScriptCatchUp();
  Drop(failure);
}

// Frames mark their own ends, so a client that simply hangs up between messages has lost nothing.
io::Status WebSocket::ExplainLoss(io::Status input) const {
  if (input == io::kClosed) input = connection_.write_failure();
  const bool has_hung_up =
      input == io::kEndOfInput || input == io::kCutShort || input.code() == EPIPE;
  if (!has_hung_up) return input == io::kCancelled ? io::kOk : input;
  if (!is_mid_message_ && connection_.stream().input().empty()) return io::kOk;
  return io::Status(EPROTO, "the client hung up in the middle of a message");
}

void WebSocket::Apply(const Frame& frame) {
  std::string control;
  frame.ConsumeInto(connection_.stream().input(), frame.is_control() ? control : message_);
  if (frame.kind == Kind::kPing) Send(Kind::kPong, control);
  if (frame.kind == Kind::kClose) AnswerClose(control);
  if (frame.is_control()) return;
  if (frame.kind != Kind::kMore) kind_ = frame.kind;
  is_mid_message_ = !frame.is_last;
  if (frame.is_last) Deliver();
}

void WebSocket::Deliver() {
  if (kind_ == Kind::kText && !IsUtf8(message_))
    return CloseAfterInbox(kInvalidText, "the text is not UTF-8");
  inbox_.push_back({std::exchange(message_, {}), kind_ == Kind::kBinary});
  inbox_cost_ += inbox_.back().cost();
  receivers_.WakeAll();
}

void WebSocket::AnswerClose(std::string_view payload) {
  if (payload.empty()) return CloseAfterInbox(kNormalClosure);
  const int code = ReadBigEndian(payload.substr(0, 2));
  if (!IsCloseCode(code)) return CloseAfterInbox(kProtocolError);
  CloseAfterInbox(IsUtf8(payload.substr(2)) ? code : kInvalidText);
}

// Lets the script answer the messages that came before the end, for as long as it keeps taking
// them.
void WebSocket::LetScriptCatchUp() {
  const auto has_caught_up = [this] { return is_closed_ || (inbox_.empty() && !is_script_busy_); };
  while (!has_caught_up()) {
    const auto has_progressed = [&, known = inbox_cost_] {
      return has_caught_up() || inbox_cost_ != known;
    };
    const io::Status status = reader_.ParkUntil(has_progressed, sched::DeadlineAfter(kGrace));
    if (!status.ok() && !has_progressed()) return;
  }
}

void WebSocket::CloseAfterInbox(int code, const char* failure) {
  LetScriptCatchUp();
  if (!is_closed_ && failure != nullptr) failure_ = io::Status(EPROTO, failure);
  Close(code);
}

void WebSocket::Drop(io::Status failure) {
  if (is_closed_) return;
  failure_ = failure;
  MarkClosed();
  connection_.Abort();
}

void WebSocket::MarkClosed() {
  is_closed_ = true;
  receivers_.WakeAll();
  reader_.WakeAll();
  connection_.stream().WakeReaders();
}

// ---- The script's side ----

io::Expected<std::string> WebSocket::Receive() {
  is_script_busy_ = false;
  reader_.WakeAll();
  const io::Status status = receivers_.ParkUntil([this] { return is_closed_ || !inbox_.empty(); });
  if (!status.ok()) return status;
  if (inbox_.empty()) return failure_.ok() ? io::kEndOfInput : std::exchange(failure_, io::kOk);
  inbox_cost_ -= inbox_.front().cost();
  Received message = std::move(inbox_.front());
  inbox_.pop_front();
  is_script_busy_ = true;
  last_was_binary_ = message.is_binary;
  return std::move(message.bytes);
}

void WebSocket::QueueHeader(Kind kind, size_t size) {
  std::string header = BigEndian(0x80 | static_cast<int>(kind), 1);
  if (size <= kLargestControlPayload) {
    header += BigEndian(size, 1);
  } else {
    header += size <= UINT16_MAX ? '\x7E' + BigEndian(size, 2) : '\x7F' + BigEndian(size, 8);
  }
  connection_.stream().Gather(header);
}

io::Status WebSocket::Send(Kind kind, std::string_view payload) {
  if (is_closed_by_script_) return io::kClosed;
  if (kind == Kind::kText && !IsUtf8(payload))
    return io::Status(EINVAL, "the text is not UTF-8; use sendBinary");
  const bool was_open = connection_.wants_body();
  if (was_open) QueueHeader(kind, payload.size());
  if (const io::Status status = connection_.WriteBody(payload); !status.ok()) return status;
  return was_open && connection_.is_connected() ? io::kOk : kWebSocketGone;
}

io::Status WebSocket::CloseForScript(int code, std::string_view reason) {
  if (!IsCloseCode(code) || reason.size() + 2 > kLargestControlPayload || !IsUtf8(reason)) {
    return io::Status(EINVAL, "the code or the reason is not one that may be sent");
  }
  is_closed_by_script_ |= connection_.wants_body();
  inbox_.clear();
  inbox_cost_ = 0;
  Close(code, reason);
  return io::kOk;
}

// The client waits for the server to end the connection, which a busy handler must not put off.
void WebSocket::Close(int code, std::string_view reason) {
  if (is_closed_) return;
  MarkClosed();
  QueueHeader(Kind::kClose, reason.size() + 2);
  connection_.stream().Send(BigEndian(code, 2).append(reason));
  connection_.stream().Shutdown();
  connection_.EndBody();
}

}  // namespace fw::stdlib::http
