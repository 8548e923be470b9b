// The server's side of a WebSocket, as RFC 6455 has it.
//
// Invariant: one task reads every frame, so Ping and Close are answered whatever the script is
// doing. A message is bounded as a request's body is, and reading pauses while the inbox is full.

#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <string_view>

#include "stdlib/vortex/connection.h"

namespace fw::stdlib::http {

inline constexpr io::Status kWebSocketGone(EPIPE, "the connection has closed");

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
  static constexpr int kGoingAway = 1001;
  static constexpr int kInternalError = 1011;

  // Answers the request, with a refusal if it is no handshake or comes from another site's page.
  static io::Status Handshake(Connection& connection, std::string_view method,
                              std::string_view headers, bool allows_any_origin);

  explicit WebSocket(Connection& connection) : connection_(connection) {}

  // For a task of its own. Returns once either side has closed.
  void ReadFrames();

  // The next message. After the last it gives any failure once, and then kEndOfInput.
  io::Expected<std::string> Receive();
  bool last_was_binary() const { return last_was_binary_; }

  // Returns kClosed if the script closed it, and kWebSocketGone if anything else did.
  io::Status Send(Kind kind, std::string_view payload);
  io::Status CloseForScript(int code, std::string_view reason);
  void Close(int code, std::string_view reason = {});

 private:
  struct Frame;
  struct Received {
    size_t cost() const { return sizeof *this + bytes.size(); }

    std::string bytes;
    bool is_binary;
  };

  void ReadFrame();
  void AwaitBytes();
  void Apply(const Frame& frame);
  void Deliver();
  void AnswerClose(std::string_view payload);
  void LetScriptCatchUp();
  void CloseAfterInbox(int code, const char* failure = nullptr);
  io::Status ExplainLoss(io::Status input) const;
  void Drop(io::Status failure);
  void MarkClosed();
  void QueueHeader(Kind kind, size_t size);

  Connection& connection_;
  std::string message_;  // The frames so far.
  Kind kind_ = Kind::kText;
  std::list<Received> inbox_;
  size_t inbox_cost_ = 0;
  io::Status failure_;
  io::Waiters receivers_;
  io::Waiters reader_;  // While it waits for the script.
  bool is_mid_message_ = false;
  bool has_pinged_ = false;
  bool is_script_busy_ = false;  // It has taken a message, and not yet asked for the next.
  bool last_was_binary_ = false;
  bool is_closed_ = false;
  bool is_closed_by_script_ = false;
};

}  // namespace fw::stdlib::http
