// Cuts source text into tokens.

#pragma once

#include <vector>

#include "runtime/base/diagnostics.h"
#include "runtime/syntax/token.h"

namespace fw::syntax {

struct Tokens {
  std::vector<Token> tokens;  // The last is kEnd. Each kInvalid has been reported.
  std::vector<Span> comments;
  bool ends_early = false;  // Inside a comment or a raw string.
};

Tokens Lex(const Source& source, Diagnostics& diagnostics);

}  // namespace fw::syntax
