// Messages of JSON behind a Content-Length header, as language servers and debug adapters frame
// them.

#pragma once

#include <boost/json/value.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace fw::cmd {

// Collects bytes, however they were split, and gives them back as whole messages.
class MessageBuffer {
 public:
  void Append(std::string_view bytes) { bytes_.append(bytes); }
  // The body of the next message, if all of it has come. Throws UsageError if it is not framed.
  std::optional<std::string> Take();
  // After Take gave nothing: how many bytes can be read without reaching into a later message.
  [[nodiscard]] size_t missing() const { return is_in_body_ ? length_ - bytes_.size() : 1; }

 private:
  bool TakeHeaders();

  std::string bytes_;
  size_t length_ = SIZE_MAX;
  bool is_in_body_ = false;
};

// An editor's text need not be Unicode. What is not becomes U+FFFD, in both directions.
boost::json::value ParseMessage(std::string_view body, boost::json::error_code& error);
std::string Framed(const boost::json::object& message);
std::string Framed(std::string_view body);

}  // namespace fw::cmd
