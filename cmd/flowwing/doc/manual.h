// What is said of a declaration, for hover and for `doc`.
//
// Invariant: a standard name is described once, in its row of the manual, which is embedded. So no
// script's start-up reads a word of it.

#pragma once

#include <string>

#include "runtime/frontend/insight.h"

namespace fw::cmd::doc {

// The comment of a user's declaration, or the manual's note on a standard one. Each line ends with
// a line feed.
std::string Explanation(const frontend::Candidate& candidate);

}  // namespace fw::cmd::doc
