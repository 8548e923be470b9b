// How many processors this process can keep busy.

#pragma once

#include <cstdint>

namespace fw::stdlib {

// Those that it may run on, or fewer if its container has a quota. At least 1.
int32_t CpuCount();

}  // namespace fw::stdlib
