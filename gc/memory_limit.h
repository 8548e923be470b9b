// How much memory this process can expect to have.

#pragma once

#include <cstddef>
#include <string>

namespace fw::gc {

// The least of the machine's memory and the limits of the process's control group and those above
// it, in either version of the hierarchy. `root` is put before /proc and /sys.
size_t AvailableMemory(const std::string& root = "");

}  // namespace fw::gc
