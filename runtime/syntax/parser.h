// Source text in, tree out.

#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/diagnostics.h"
#include "runtime/syntax/lexer.h"
#include "runtime/syntax/tree.h"

namespace fw::syntax {

// A statement with an error is reported and left out, and parsing goes on after it. The tree points
// into `source` and `arena`. The text of its literals goes in `text`, if that must outlast the
// tree.
File Parse(const Source& source, Arena& arena, Diagnostics& diagnostics, Arena* text = nullptr);

// The body of a function in a standard module, which Parse leaves unread.
const Block* ParseBody(const Function& function, const Source& source, Arena& arena,
                       Diagnostics& diagnostics);

// The tokens and comments, with the roles that parsing gives them.
Tokens ParseRoles(const Source& source, Diagnostics& diagnostics);

}  // namespace fw::syntax
