// Call stacks, counted and drawn as a flame graph.

#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace fw::cmd {

// The samples taken in one function, reached by one chain of calls.
struct Flame {
  uint64_t samples = 0;                  // Its callees' too.
  std::map<std::string, Flame> callees;  // By label.
};

// An SVG picture, which needs nothing else to be shown.
std::string Draw(const Flame& all, std::string_view title);

}  // namespace fw::cmd
