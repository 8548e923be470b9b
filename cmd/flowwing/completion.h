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

// The innermost call whose arguments the cursor is among.
struct OpenCall {
  std::vector<frontend::Candidate> callees;  // Its overloads. Empty if there is no such call.
  size_t argument = 0;
};

OpenCall CallAround(frontend::Analyzer& analyzer, const Source& source, uint32_t cursor);

}  // namespace fw::cmd
