// The dates of HTTP's headers, as RFC 9110, section 5.6.7, has them.

#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace fw::stdlib::http {

// Such as "Sun, 06 Nov 1994 08:49:37 GMT".
std::string FormatDate(std::time_t moment);
// It also takes the two obsolete forms.
std::optional<std::time_t> ParseDate(const std::string& text);

// The whole Date line for this second. It is valid until the next call.
std::string_view DateLine();

}  // namespace fw::stdlib::http
