// A template as a command for /bin/sh.
//
// Invariant: a value is never part of the command's own text. Each is assigned to a variable ahead
// of it, so to misread the text's quoting could split a value, but never run it.

#pragma once

#include "runtime/object/native.h"

namespace fw::stdlib {

Result<std::string> ShellCommand(Context& cx, List<Str>* pieces, List<Dyn>* values);

}  // namespace fw::stdlib
