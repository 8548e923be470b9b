// Parses HTTP/1.1 messages as their bytes arrive. The only file that includes Boost.Beast.
//
// Invariant: the result does not depend on where reads end, and a message whose length could be
// read in two ways is malformed.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/io/buffer.h"

namespace fw::stdlib::http {

struct Limits {
  size_t head_bytes;  // Also bounds a chunk's size line, and the trailers.
  uint64_t body_bytes;
  uint64_t upload_bytes = 0;  // If there are any, they bound a multipart form instead.
};

struct Message {
  std::string method;  // Of a request.
  std::string target;
  int status = 0;       // Of a reply.
  std::string headers;  // As headers.h has them.
  std::string body;     // What has arrived, less what the caller has taken.
  bool is_http_1_0 = false;
  bool keep_alive = false;
  bool expects_continue = false;
  bool is_upload = false;  // It may be far larger than memory, so `body` must be taken as it comes.
};

enum class Progress : uint8_t { kInHead, kInBody, kComplete, kMalformed, kTooLarge };

class Parser {
 public:
  static std::unique_ptr<Parser> ForRequests(Limits limits);
  static std::unique_ptr<Parser> ForReplies(Limits limits);
  virtual ~Parser() = default;

  // Starts on the next message. A reply to HEAD has no body, whatever it says.
  virtual void Reset(bool has_no_body = false) = 0;
  // Consumes what it can of `input`, up to the end of the message.
  virtual Progress Parse(io::Buffer& input) = 0;
  // The input has ended, which is how some replies do.
  virtual bool CompleteAtEnd() = 0;

  Message message;
};

// The standard one, or empty.
std::string_view ReasonPhrase(int status);

}  // namespace fw::stdlib::http
