// Cuts source text into tokens.

#pragma once

#include <vector>

#include "runtime/base/diagnostics.h"
#include "runtime/syntax/token.h"

namespace fw::syntax {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsLetter(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_'; }
constexpr bool IsNamePart(char c) { return IsLetter(c) || IsDigit(c); }

struct Tokens {
  std::vector<Token> tokens;  // The last is kEnd. Each kInvalid has been reported.
  std::vector<Span> comments;
  bool ends_early = false;  // Inside a comment or a raw string.
};

// The part of a source that is read.
struct Extent {
  Span span = {0, UINT32_MAX};
  // Each function's body becomes one token. That saves most of the time that a standard module
  // takes to load. It relies on the layout that `fmt` gives, and on a `->` in each signature.
  bool skips_bodies = false;
};

Tokens Lex(const Source& source, Extent extent, Diagnostics& diagnostics);

}  // namespace fw::syntax
