// A server, and its side of one client's connection. Neither knows about scripts.
//
// Invariant: a connection has one request open at a time, so replies leave in order. Whatever goes
// wrong on it closes it and nothing else, and writing to a closed one does nothing.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_set>

#include "runtime/io/socket.h"
#include "runtime/io/tls.h"
#include "stdlib/vortex/parser.h"
#include "stdlib/vortex/settings.h"

namespace fw::stdlib::http {

class Connection;

class Server {
 public:
  Server(std::unique_ptr<io::Listener> listener, io::TlsIdentity identity)
      : listener_(std::move(listener)), identity_(std::move(identity)) {}

  int port() const { return listener_->address().port(); }
  const ServerSettings& settings() const { return settings_; }

  // Gives kClosed after Close. The server must outlast the connection's conversation.
  io::Expected<std::unique_ptr<Connection>> Accept();
  // Stops accepting. Requests that have begun, or begin within a moment, are still answered.
  void Close();
  io::Status AwaitLastConnection();

 private:
  friend class Connection;

  ServerSettings settings_;
  std::unique_ptr<io::Listener> listener_;
  io::TlsIdentity identity_;
  std::unordered_set<Connection*> connections_;
  int64_t idle_until_ = sched::kNever;  // Set by Close.
  io::Waiters quiet_waiters_;
};

class Connection {
 public:
  Connection(Server& server, std::unique_ptr<io::Stream> stream);

  io::Stream& stream() { return *stream_; }
  bool is_replying() const { return is_replying_; }
  const ServerSettings& settings() const { return settings_; }
  bool is_connected() const { return stream_->output_status().ok(); }

  // ---- For the connection's own task, which does not keep the program alive while in these ----

  // Null when there are no more. It answers bad requests itself.
  const Message* NextRequest();
  // Waits until the reply has been given, by any task, and the client has taken most of it.
  void AwaitReply();
  void End();

  // ---- The reply ----

  // A status or header that is not valid spoils the reply, which then goes out as a bare 500.
  void SetStatus(int status);
  void AddHeader(std::string_view name, std::string_view value);
  // Adds a Content-Type, unless there is one.
  void SuggestType(std::string_view type);
  void ClearReply();

  // These give kOk, or why the reply was spoiled.
  io::Status Send(std::string_view body);
  static constexpr int64_t kUnknownLength = -1;
  io::Status BeginBody(int64_t length);
  io::Status SwitchToWebSocket();

  // Waits while the client is slow. Gives kOk or kCancelled.
  io::Status WriteBody(std::string_view bytes);
  bool wants_body() const { return has_body_ && is_connected(); }
  void EndBody();
  // Drops the connection, so that the client can tell that the reply is incomplete.
  void Abort();

  // Waits for the client's next bytes. While any task does, the connection is not idle.
  io::Status AwaitInput();
  bool is_server_closing() const {
    return server_ == nullptr || server_->idle_until_ != sched::kNever;
  }

 private:
  // These give whether there is a request to answer.
  bool AwaitFirstByte();
  bool ReadRequest();
  bool Refuse(int status);

  std::string& BuildHead(int64_t length);
  io::Status SendSpoiled();
  void Transmit(std::string& head, std::string_view body);
  void FinishReply();

  io::Status WhileActive(auto wait) {
    ++active_waits_;
    const io::Status status = wait();
    --active_waits_;
    last_activity_ = sched::Now();
    return status;
  }

  Server* server_;  // Null after End.
  ServerSettings settings_;
  std::unique_ptr<io::Stream> stream_;
  std::unique_ptr<Parser> parser_;

  int status_ = 200;
  std::string headers_;
  io::Status spoiled_;
  bool is_replying_ = false;
  bool keep_alive_ = true;
  bool is_head_ = false;
  bool has_body_ = false;
  bool is_chunked_ = false;
  bool may_have_unread_input_ = false;
  int active_waits_ = 0;
  int64_t last_activity_ = 0;
  io::Waiters reply_waiters_;
};

}  // namespace fw::stdlib::http
