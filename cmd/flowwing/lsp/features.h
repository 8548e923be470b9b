// What the language server answers about a document.
//
// Invariant: each answer comes from checking the document afresh, so none is ever stale.

#pragma once

#include "cmd/flowwing/lsp/protocol.h"

namespace fw::cmd::lsp {

struct Document {
  std::string uri;
  Source source;
};

json::value Diagnose(const Document& document);

// These take a request's parameters, and give its result.
json::value Hover(const Document& document, const json::value& parameters);
json::value Definition(const Document& document, const json::value& parameters);
json::value Completion(const Document& document, const json::value& parameters);
json::value Formatting(const Document& document, const json::value& parameters);

}  // namespace fw::cmd::lsp
