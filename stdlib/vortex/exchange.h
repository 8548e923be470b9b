// The client's side of one request and its reply. It knows nothing of scripts.
//
// Invariant: a connection goes back to the pool only after a whole reply and nothing more, and a
// request is sent a second time only if repeating it is harmless.

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/io/backlog.h"
#include "runtime/io/stream.h"
#include "stdlib/gzip/inflater.h"
#include "stdlib/vortex/parser.h"
#include "stdlib/vortex/settings.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib::http {

struct Outgoing {
  std::string method;
  Url url;
  std::string headers;  // As headers.h has them.
  io::SharedBytes body = io::Share("");
  bool shares_connection = true;
};

class Exchange {
 public:
  // Sends the request, and waits for the head of the reply.
  io::Status Begin(const Outgoing& request);
  // After Begin has succeeded.
  Message& reply() { return parser_->message; }

  // Waits for the next piece of the body, which is empty at the end.
  io::Expected<std::string> ReadPiece();
  // Waits until reply() has all of it, and makes its headers describe the decoded body.
  io::Status ReadWholeBody();
  bool is_done() const { return is_over_ && (parser_ == nullptr || parser_->message.body.empty()); }
  void Close();

 private:
  io::Status Connect(const Url& url);
  io::Status SendAndAwaitHead(const Outgoing& request);
  io::Status Advance();
  io::Status Parse();
  io::Status Decode(size_t decoded);
  io::Status Complete();

  ClientSettings settings_;
  std::string pool_key_;  // Empty if the connection is not to be shared.
  std::unique_ptr<io::Stream> stream_;
  std::unique_ptr<Parser> parser_;
  std::unique_ptr<Inflater> inflater_;  // Null unless the body is compressed.
  Progress progress_ = Progress::kInHead;
  bool has_body_begun_ = false;
  bool keeps_alive_ = false;
  bool has_heard_ = false;
  bool is_over_ = true;
};

// Follows redirects, leaving in `request` the one that was answered.
io::Expected<Message> Fetch(Outgoing& request);

}  // namespace fw::stdlib::http
