// Checks what the interpreter and the JIT take on trust.

#pragma once

#include <optional>
#include <string>

#include "runtime/bytecode/program.h"

namespace fw::bytecode {

// The first flaw, if any: an unknown instruction, a slot outside the frame, a jump outside the
// code, or a value that some path reads before it is written, or as the wrong kind.
std::optional<std::string> Verify(const Function& function);

}  // namespace fw::bytecode
