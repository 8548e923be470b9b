// What the `test` module tells `flowwing test`.

#pragma once

#include <span>

namespace fw::stdlib {

// Zeroes, over which the first check that fails writes the start of its message, since the script
// may catch the error in a task. The last byte stays zero. It is empty outside `flowwing test`.
inline constinit std::span<char> failed_check_note;

}  // namespace fw::stdlib
