// Text that goes into XML or HTML.

#pragma once

#include <string>
#include <string_view>

namespace fw::cmd {

// Safe in an element or a quoted attribute. What XML cannot hold becomes U+FFFD.
std::string EscapeMarkup(std::string_view text);

}  // namespace fw::cmd
