// What editors and the prompt ask about a place in a file, answered from the checker's Index.
//
// Invariant: all of it points into its Analyzer, and lasts as long.

#pragma once

#include "runtime/frontend/analyzer.h"
#include "runtime/sema/candidates.h"

namespace fw::frontend {

using sema::Candidate;

struct Insight {
  Span span;                          // Of the name.
  std::vector<Candidate> candidates;  // All that could be written there.
  std::vector<Candidate> meanings;    // What it stands for, then that function's other overloads.
};

// Nothing unless a name is at `offset`, in a statement that parses.
std::optional<Insight> Inspect(Analyzer& analyzer, Source source, uint32_t offset,
                               Surroundings* surroundings = nullptr);

// As it would be declared, without a body, and with `prefix` before its name.
std::string Declaration(const Candidate& candidate, std::string_view prefix = "");
// The text of the `/;` lines just above its declaration, or for a module, at the top of its file.
std::string Comment(const Candidate& candidate);

}  // namespace fw::frontend
