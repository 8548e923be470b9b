// Writes rows of strings, or records, as CSV.

#pragma once

#include "runtime/object/native.h"

namespace fw::stdlib {

void DefineCsvWriting(Module& m);

}  // namespace fw::stdlib
