// What the language server answers about a whole file or project.

#pragma once

#include "cmd/flowwing/lsp/workspace.h"

namespace fw::cmd::lsp {

json::value References(const Request& request);
// These two throw frontend::RenameRefused.
json::value PrepareRename(const Request& request);
json::value Rename(const Request& request);

json::value DocumentSymbols(const Request& request);
// Those whose names have the letters of `query` in order, in any case.
json::value WorkspaceSymbols(const Workspace& workspace, std::string_view query);

}  // namespace fw::cmd::lsp
