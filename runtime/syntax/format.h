// The one style of FlowWing text.
//
// Invariant: only white space changes, so tokens and comments stay as they are and in their order.

#pragma once

#include <optional>
#include <string>

#include "runtime/base/diagnostics.h"

namespace fw::syntax {

// Nothing, after reporting why, if `source` has a syntax error.
std::optional<std::string> Format(const Source& source, Diagnostics& diagnostics);

}  // namespace fw::syntax
