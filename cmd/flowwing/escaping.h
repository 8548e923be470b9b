// Text that goes into JSON or XML, which hold only UTF-8.

#pragma once

#include <string>
#include <string_view>

namespace fw::cmd {

// Bytes that are not UTF-8 become U+FFFD.
std::string WellFormed(std::string_view text);

// Safe in an element or a quoted attribute. What XML cannot hold becomes U+FFFD.
std::string EscapeMarkup(std::string_view text);

}  // namespace fw::cmd
