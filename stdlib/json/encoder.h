// Writes a value as JSON, by its type.
//
// Invariant: what is written is valid JSON in UTF-8, on one line.

#pragma once

#include "runtime/object/fault.h"
#include "runtime/object/list.h"

namespace fw::stdlib {

// Of the first element. The list is how a generic native is told the type.
Result<Str> EncodeJson(AnyList* holder);

}  // namespace fw::stdlib
