// Values as text, the way `print` and `String` give them.

#pragma once

#include <string>

#include "runtime/object/dyn.h"

namespace fw {

// Appends `value`, which is held as in slots, with strings and chars in quotes. Any depth and any
// cycle is safe.
void AppendQuoted(std::string& text, const Type* type, const Slot* value);

// What `String` gives.
Str ToStr(Dyn value);

}  // namespace fw
