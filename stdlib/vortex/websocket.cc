#include "stdlib/vortex/websocket.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <strings.h>

#include <cstring>
#include <optional>

#include "runtime/base/utf8.h"
#include "stdlib/vortex/headers.h"

namespace fw::stdlib::http {
namespace {

constexpr int kGoingAway = 1001;
constexpr int kProtocolError = 1002;
constexpr int kInvalidText = 1007;
constexpr int kTooBig = 1009;
constexpr size_t kLargestControlPayload = 125;
constexpr size_t kMaskSize = 4;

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

// Browsers send cookies with a WebSocket whichever page opens it; other clients send no Origin.
bool IsSameOrigin(std::string_view headers) {
  const std::string origin = FindHeader(headers, "Origin");
  const size_t scheme_end = origin.find("://");
  if (scheme_end == origin.npos) return origin.empty();
  return EqualsIgnoringCase(origin.substr(scheme_end + 3), FindHeader(headers, "Host"));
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
  const bool asks_upgrade =
      EqualsIgnoringCase(FindHeader(headers, "Upgrade"), "websocket") &&
      strcasestr(FindHeader(headers, "Connection").c_str(), "upgrade") != nullptr;
  if (method != "GET" || !asks_upgrade || key.size() != 24)
    return refuse(400, "the request is not a WebSocket handshake");
  if (FindHeader(headers, "Sec-WebSocket-Version") != "13")
    return refuse(426, "the client's version is not 13");
  if (!allows_any_origin && !IsSameOrigin(headers))
    return refuse(403, "the request comes from another origin");
  connection.AddHeader("Sec-WebSocket-Accept", AcceptKey(key));
  return connection.SwitchToWebSocket();
}

io::Expected<std::string> WebSocket::Receive() {
  io::Buffer& input = connection_.stream().input();
  bool has_pinged = false;
  while (!is_closed_) {
    const std::optional<Frame> frame = Frame::Peek(input.view());
    if (frame && !frame->IsValid(is_mid_message_))
      return Reject(kProtocolError, "the client broke the protocol");
    if (frame && !frame->is_control() &&
        frame->length > connection_.settings().limits.body_bytes - message_.size()) {
      return Reject(kTooBig, "the message is longer than the limit");
    }
    const bool is_whole = frame && input.size() >= frame->header_size + frame->length;
    if (const io::Status status = is_whole ? Apply(*frame) : AwaitBytes(has_pinged); !status.ok())
      return status;
    if (is_whole && frame->is_last && !frame->is_control()) return std::exchange(message_, {});
  }
  return io::kEndOfInput;
}

// A silent client is pinged once, and dropped if it stays silent.
io::Status WebSocket::AwaitBytes(bool& has_pinged) {
  if (connection_.is_server_closing()) return Close(kGoingAway);
  const io::Status status = connection_.AwaitInput();
  if (status == io::kTimedOut && !std::exchange(has_pinged, true)) return Send(Kind::kPing, "");
  has_pinged = false;
  if (status.ok() || status == io::kCancelled) return status;
  if (std::exchange(is_closed_, true)) return io::kEndOfInput;
  connection_.Abort();
  return status;
}

io::Status WebSocket::Apply(const Frame& frame) {
  std::string control;
  frame.ConsumeInto(connection_.stream().input(), frame.is_control() ? control : message_);
  if (frame.kind == Kind::kPing) return Send(Kind::kPong, control);
  if (frame.kind == Kind::kClose) return AnswerClose(control);
  if (frame.kind == Kind::kPong) return io::kOk;
  if (frame.kind != Kind::kMore) kind_ = frame.kind;
  is_mid_message_ = !frame.is_last;
  const bool is_bad_text = frame.is_last && kind_ == Kind::kText && !IsUtf8(message_);
  return is_bad_text ? Reject(kInvalidText, "the text is not UTF-8") : io::kOk;
}

io::Status WebSocket::AnswerClose(std::string_view payload) {
  if (payload.empty()) return Close(kNormalClosure);
  const int code = ReadBigEndian(payload.substr(0, 2));
  if (!IsCloseCode(code)) return Close(kProtocolError);
  return Close(IsUtf8(payload.substr(2)) ? code : kInvalidText);
}

io::Status WebSocket::Reject(int code, const char* reason) {
  Close(code);
  return io::Status(EPROTO, reason);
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
  if (is_closed_ || !connection_.is_connected()) return io::kClosed;
  if (kind == Kind::kText && !IsUtf8(payload))
    return io::Status(EINVAL, "the text is not UTF-8; use sendBinary");
  QueueHeader(kind, payload.size());
  return connection_.WriteBody(payload);
}

io::Status WebSocket::Close(int code, std::string_view reason) {
  if (!IsCloseCode(code) || reason.size() + 2 > kLargestControlPayload || !IsUtf8(reason)) {
    return io::Status(EINVAL, "the code or the reason is not one that may be sent");
  }
  if (std::exchange(is_closed_, true)) return io::kOk;
  QueueHeader(Kind::kClose, reason.size() + 2);
  connection_.stream().Send(BigEndian(code, 2).append(reason));
  connection_.stream().WakeReaders();
  connection_.EndBody();
  return io::kOk;
}

}  // namespace fw::stdlib::http
