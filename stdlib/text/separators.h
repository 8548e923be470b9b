// Numbers as people write them: with thousands separators, and perhaps a decimal comma.

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fw::stdlib {

// Puts `separator` between the thousands of the first run of digits in `number`.
std::string GroupThousands(std::string_view number, std::string_view separator);

// A format specifier with a comma, such as ">+12,.2f}", as two that fmt knows.
struct GroupedSpec {
  // Empty if it has no such comma. Throws fmt::format_error if the rest cannot go with one.
  static std::optional<GroupedSpec> Of(std::string_view spec);

  std::string number;   // "+.2f}"
  std::string padding;  // ">12}"
};

}  // namespace fw::stdlib
