// What the source says of a C function, besides its name and its type.

#pragma once

#include <string_view>

namespace fw {

struct CLinkage {
  std::string_view library;  // That its module names. If it is empty, -l finds the function.
  std::string_view package;  // That installs the library. It may be empty.
  bool is_slow = false;      // It runs on the pool, while other tasks run.
};

}  // namespace fw
