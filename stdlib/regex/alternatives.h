// Works round a fault of RE2 releases before 2024. They merge alternatives of one character into a
// class, and lose a case in doing so: `e|[eE]` does not match "E".

#pragma once

#include <string>
#include <string_view>

namespace fw::stdlib {

// The same pattern with an empty group before each `|`, so that RE2 merges no alternatives. It is
// valid exactly if `pattern` is.
std::string KeepAlternativesApart(std::string_view pattern);

}  // namespace fw::stdlib
