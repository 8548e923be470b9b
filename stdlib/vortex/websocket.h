// The server's side of a WebSocket, as RFC 6455 has it.
//
// Invariant: a frame is consumed only once it is whole, so a receive that is given up on loses
// nothing. A message is bounded as a request's body is.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "stdlib/vortex/connection.h"

namespace fw::stdlib::http {

class WebSocket {
 public:
  enum class Kind : uint8_t {
    kMore = 0,
    kText = 1,
    kBinary = 2,
    kClose = 8,
    kPing = 9,
    kPong = 10
  };
  static constexpr int kNormalClosure = 1000;
  static constexpr int kInternalError = 1011;

  // Answers the request, with a refusal if it is no handshake or comes from another site's page.
  static io::Status Handshake(Connection& connection, std::string_view method,
                              std::string_view headers, bool allows_any_origin);

  explicit WebSocket(Connection& connection) : connection_(connection) {}

  // The next message. Gives kEndOfInput once either side has closed.
  io::Expected<std::string> Receive();
  bool last_was_binary() const { return kind_ == Kind::kBinary; }

  io::Status Send(Kind kind, std::string_view payload);
  io::Status Close(int code, std::string_view reason = {});

 private:
  struct Frame;

  io::Status AwaitBytes(bool& has_pinged);
  io::Status Apply(const Frame& frame);
  io::Status AnswerClose(std::string_view payload);
  io::Status Reject(int code, const char* reason);
  void QueueHeader(Kind kind, size_t size);

  Connection& connection_;
  std::string message_;
  Kind kind_ = Kind::kText;
  bool is_mid_message_ = false;
  bool is_closed_ = false;
};

}  // namespace fw::stdlib::http
