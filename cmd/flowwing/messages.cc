#include "cmd/flowwing/messages.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <utility>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/escaping.h"
#include "runtime/base/source.h"
#include "stdlib/json/surrogates.h"

namespace fw::cmd {

// Gives whether the blank line that ends them has come.
bool MessageBuffer::TakeHeaders() {
  constexpr size_t kLongestHeader = 8192;
  static const RE2 kLength(R"((?i)Content-Length:\s*(\d+)\s*)");
  for (size_t end = 0; (end = bytes_.find('\n')) != std::string::npos;) {
    const std::string header = bytes_.substr(0, end + 1);
    bytes_.erase(0, end + 1);
    if (header[0] == '\r' || header[0] == '\n') return true;
    RE2::FullMatch(header, kLength, &length_);
  }
  if (bytes_.size() > kLongestHeader) throw UsageError("a message has too long a header");
  return false;
}

std::optional<std::string> MessageBuffer::Take() {
  is_in_body_ = is_in_body_ || TakeHeaders();
  if (!is_in_body_) return std::nullopt;
  if (length_ > kMaxSourceBytes)
    throw UsageError("a message has no Content-Length, or too large a one");
  if (bytes_.size() < length_) return std::nullopt;
  std::string body = bytes_.substr(0, length_);
  bytes_.erase(0, std::exchange(length_, SIZE_MAX));
  is_in_body_ = false;
  return body;
}

boost::json::value ParseMessage(std::string_view body, boost::json::error_code& error) {
  return boost::json::parse(stdlib::WithoutLoneSurrogates(WellFormed(body)), error);
}

std::string Framed(const boost::json::object& message) {
  return Framed(WellFormed(boost::json::serialize(message)));
}

std::string Framed(std::string_view body) {
  return fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
}

}  // namespace fw::cmd
