// What the language server answers about one place in a document, and its formatting.

#pragma once

#include "cmd/flowwing/lsp/workspace.h"

namespace fw::cmd::lsp {

json::value Hover(const Request& request);
json::value Definition(const Request& request);
json::value Completion(const Request& request);
json::value SignatureHelp(const Request& request);
json::value Formatting(const Request& request);

}  // namespace fw::cmd::lsp
