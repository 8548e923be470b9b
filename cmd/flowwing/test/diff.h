// Output, cut down to what a reader of a failure needs.

#pragma once

#include <string>
#include <string_view>

namespace fw::cmd::test {

// The lines that differ, marked - if expected and + if not, among a few that are the same.
std::string Diff(std::string_view expected, std::string_view actual);

// The last lines.
std::string Tail(std::string_view text);

}  // namespace fw::cmd::test
