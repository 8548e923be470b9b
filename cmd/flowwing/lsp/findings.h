// The errors and warnings of the open documents, and their quick fixes.

#pragma once

#include "cmd/flowwing/lsp/workspace.h"

namespace fw::cmd::lsp {

struct Findings {
  json::array diagnostics;
  json::array fixes;  // Code actions, each for one of those.
};

// By URI. All are checked together, so each sees what is unsaved in the others.
std::map<std::string, Findings> Diagnose(const Workspace& workspace);

// Those for the lines of `range`.
json::array FixesIn(const Findings& findings, const json::value& range);

}  // namespace fw::cmd::lsp
