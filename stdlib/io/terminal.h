// The natives of `io` that are about terminals.

#pragma once

#include "runtime/object/native.h"

namespace fw::stdlib {

void DefineTerminal(Module& m);

}  // namespace fw::stdlib
