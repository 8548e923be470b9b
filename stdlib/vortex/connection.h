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
#include "stdlib/vortex/form.h"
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
  // For the connections to come.
  void AllowUploads(uint64_t bytes) { settings_.limits.upload_bytes = bytes; }

  // Returns kClosed after Close. The server must outlast the connection's conversation.
  io::Expected<std::unique_ptr<Connection>> Accept();
  // Stops accepting. Requests that have begun, or begin within a moment, have `grace` to finish.
  // Closing again can only shorten that.
  void Close(int64_t grace);
  bool is_closing() const { return idle_until_ != sched::kNever; }
  io::Status AwaitLastConnection();
  // Waits for Close and its grace, then cancels the connections that are left.
  void CancelStragglers();

 private:
  friend class Connection;

  ServerSettings settings_;
  std::unique_ptr<io::Listener> listener_;
  io::TlsIdentity identity_;
  std::unordered_set<Connection*> connections_;
  int64_t idle_until_ = sched::kNever;  // These two are set by Close.
  int64_t cancel_at_ = sched::kNever;
  io::Waiters quiet_waiters_;
};

class Connection {
 public:
  Connection(Server& server, std::unique_ptr<io::Stream> stream);

  io::Stream& stream() { return *stream_; }
  bool is_tls() const { return is_tls_; }
  bool is_replying() const { return is_replying_; }
  const ServerSettings& settings() const { return settings_; }
  bool is_connected() const { return stream_->output_status().ok(); }
  // Null once the conversation has ended.
  const Message* request() const { return parser_ != nullptr ? &parser_->message : nullptr; }
  // Also goes by the client's input, since a handler that writes nothing meets no failure.
  bool CheckConnected();
  // Why WriteBody dropped the connection, if it did.
  io::Status write_failure() const { return write_failure_; }
  // Cancels the connection's task, and with it any handler.
  void Cancel();

  // ---- For the connection's own task, which does not keep the program alive while in these ----

  void Begin() { task_ = sched::Current(); }
  // Null when there are no more. It answers bad requests itself.
  const Message* NextRequest();
  // That request's form, if it was read as it arrived.
  std::unique_ptr<Form> TakeForm() { return std::move(form_); }
  // Waits until the reply has been given, by any task, and the client has taken most of it.
  void AwaitReply();
  void End();

  // ---- The reply ----

  // A status or header that is not valid replaces the reply with a bare 500.
  void SetStatus(int status);
  int status() const { return status_; }
  std::string_view headers() const { return headers_; }
  // A header that may appear only once replaces an earlier one.
  void AddHeader(std::string_view name, std::string_view value);
  // Adds a header, unless there is one of that name.
  void SuggestHeader(std::string_view name, std::string_view value);
  void Invalidate(io::Status reason) { reply_error_ = reason; }
  void ClearReply();
  // Lets Send compress this reply, if the client accepts that.
  void AllowCompression(bool is_accepted);
  bool MayCompress(uint64_t length) const;
  // These are 0 until the head has gone. The bytes are the body's, as encoded.
  int sent_status() const { return sent_status_; }
  int64_t sent_bytes() const { return sent_bytes_; }

  // These return kOk, or why the reply was invalid.
  io::Status Send(std::string_view body);
  static constexpr int64_t kUnknownLength = -1;
  io::Status BeginBody(int64_t length);
  io::Status SwitchToWebSocket();

  // Waits while the client is slow. Returns kOk or kCancelled.
  io::Status WriteBody(std::string_view bytes);
  bool wants_body() const { return has_body_ && is_connected(); }
  void EndBody();
  // Drops the connection, so that the client can tell that the reply is incomplete.
  void Abort();

  // Waits for the client's next bytes. While any task does, the connection is not idle.
  io::Status AwaitInput();
  bool is_server_closing() const { return server_ == nullptr || server_->is_closing(); }

 private:
  // These return whether there is a request to answer.
  bool AwaitFirstByte();
  bool ReadRequest();
  bool ReadUpload(bool is_complete);
  bool Refuse(int status, std::string_view explanation = {});

  io::Status SendReplyError();
  // Sends the head for a body of `length`, and then `body`, unless this reply may not have one.
  void Transmit(int64_t length, std::string_view body);
  void FinishReply();

  io::Status WhileActive(auto wait) {
    ++active_waits_;
    const io::Status status = wait();
    --active_waits_;
    last_activity_ = sched::Now();
    return status;
  }

  Server* server_;  // Null after End.
  sched::Task* task_ = nullptr;
  ServerSettings settings_;
  std::unique_ptr<io::Stream> stream_;
  std::unique_ptr<Parser> parser_;
  std::unique_ptr<Form> form_;
  bool is_tls_;

  int status_ = 200;
  int sent_status_ = 0;
  int64_t sent_bytes_ = 0;
  std::string headers_;
  io::Status reply_error_;
  io::Status write_failure_;
  bool allows_compression_ = false;
  bool accepts_gzip_ = false;
  bool has_type_ = false;
  bool has_date_ = false;
  bool ends_by_closing_ = false;
  bool has_seen_input_end_ = false;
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
