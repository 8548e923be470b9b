// Bytecode as text.

#pragma once

#include <string>

#include "runtime/bytecode/program.h"

namespace fw::bytecode {

// A heading, then a line for each instruction with the source line that it came from.
std::string Disassemble(const Function& function);

}  // namespace fw::bytecode
