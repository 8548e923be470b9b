// The text that `flowwing doc` and the REPL's `:doc` show. None of it checks or runs any code.

#pragma once

#include <span>
#include <string>

#include "runtime/frontend/insight.h"

namespace fw::cmd::doc {

// On a module, a file or something in one; or with no name, on the standard modules. Users' files
// are looked for from the working directory. Throws UsageError if there is no such thing.
std::string PageOn(std::string_view name);

// On what the checker found a name to mean, and its overloads.
std::string PageOn(std::span<const frontend::Candidate> meanings);

}  // namespace fw::cmd::doc
