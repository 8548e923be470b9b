// Where a file's statements and functions are, whether or not a program can reach them.

#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runtime/base/source.h"

namespace fw::cmd {

struct StatementMap {
  struct Function {
    std::string name;  // A method's starts with its class's.
    Span span;         // Of the name.
  };

  std::set<uint32_t> lines;  // On which something starts that would get a probe.
  std::vector<Function> functions;
};

// Nothing if it has a syntax error.
std::optional<StatementMap> MapStatements(const Source& source);

}  // namespace fw::cmd
