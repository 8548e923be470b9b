// What could be typed next, for the prompt and for editors.

#pragma once

#include <string_view>
#include <vector>

#include "runtime/frontend/insight.h"

namespace fw::cmd {

// All of them start with the `typed` bytes before the cursor.
struct Completions {
  uint32_t typed = 0;
  std::vector<frontend::Candidate> names;  // Sorted, and each only once.
  std::vector<std::string_view> keywords;
};

Completions Complete(frontend::Analyzer& analyzer, const Source& source, uint32_t cursor,
                     frontend::Surroundings* surroundings = nullptr);

}  // namespace fw::cmd
