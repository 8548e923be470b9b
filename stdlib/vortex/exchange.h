// The client's side of one request and its reply. It knows nothing of scripts.
//
// Invariant: a connection goes back to the pool only after a whole reply and nothing more, and a
// request is sent a second time only if repeating it is harmless.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/io/backlog.h"
#include "runtime/io/stream.h"
#include "stdlib/gzip/inflater.h"
#include "stdlib/vortex/parser.h"
#include "stdlib/vortex/proxy.h"
#include "stdlib/vortex/settings.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib::http {

struct Outgoing {
  static constexpr int64_t kUnknownLength = -1;

  std::string method;
  Url url;
  std::string headers;  // As headers.h has them.
  io::SharedBytes body = io::Share("");
  std::optional<int64_t> streamed_length;  // Of a body that is written in pieces instead.
  bool shares_connection = true;
  bool follows_redirects = true;
};

class Exchange {
 public:
  // Sends the request, and waits for the head of the reply.
  io::Status Begin(const Outgoing& request);
  // The same in steps, for a request with a `streamed_length`. WriteBody waits for a slow server.
  io::Status BeginStreamed(const Outgoing& request);
  io::Status WriteBody(std::string_view bytes);
  io::Status EndBody();

  // Once the head has come.
  Message& reply() { return parser_->message; }
  bool is_compressed() const;

  // Waits for the next piece of the body, which is empty at the end.
  io::Expected<std::string> ReadPiece();
  // Waits until reply() has all of it, and makes its headers describe the decoded body.
  io::Status ReadWholeBody();
  bool is_done() const { return is_over_ && (parser_ == nullptr || parser_->message.body.empty()); }
  void Close();

 private:
  io::Status Plan(const Outgoing& request);
  io::Status Connect(const Url& url);
  io::Status OpenTunnel(const Url& url);
  void SendHead(const Outgoing& request);
  io::Status AwaitHead();
  io::Status SendAndAwaitHead(const Outgoing& request);
  io::Status Advance();
  io::Status Parse();
  io::Status Decode(size_t decoded);
  io::Status Complete();

  ClientSettings settings_;
  std::optional<Proxy> proxy_;
  std::string pool_key_;  // Empty if the connection is not to be shared.
  std::unique_ptr<io::Stream> stream_;
  std::unique_ptr<Parser> parser_;
  std::unique_ptr<Inflater> inflater_;  // Null unless the body is compressed.
  Progress progress_ = Progress::kInHead;
  std::optional<int64_t> unwritten_;  // Of a streamed body whose length was stated.
  bool is_head_ = false;
  bool has_body_begun_ = false;
  bool keeps_alive_ = false;
  bool has_heard_ = false;
  bool is_over_ = true;
};

// These follow redirects, leaving in `request` the one that was answered. Open gives the exchange
// once the head of the reply has come.
io::Expected<std::unique_ptr<Exchange>> Open(Outgoing& request);
io::Expected<Message> Fetch(Outgoing& request);

}  // namespace fw::stdlib::http
