// Lets a prompt get out of the way of what a script writes.

#pragma once

#include <string_view>

namespace fw {

// Unless it is null, it is called just before anything goes to standard output or standard error.
inline constinit void (*output_watcher)(int descriptor, std::string_view text) = nullptr;

}  // namespace fw
