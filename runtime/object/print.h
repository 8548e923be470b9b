// Values as text, the way `print` and `String` give them.

#pragma once

#include <string>

#include "runtime/object/dyn.h"
#include "runtime/object/fault.h"

namespace fw {

// Appends `value`, which is held as in slots, with strings and chars in quotes. Any depth and any
// cycle is safe.
void AppendQuoted(std::string& text, const Type* type, const Slot* value);

// The same, but an instance that has a `toString` method is shown by it. So it may run scripts.
Result<> AppendShown(std::string& text, const Type* type, const Slot* value);

// Whether the two could differ.
bool MayShowInstance(const Type* type);

// What a hole in `$"..."` gives: as AppendShown, but text that is not inside another value is bare.
Result<Str> Interpolated(const Type* type, const Slot* value);

// What `String` gives.
Str ToStr(Dyn value);

}  // namespace fw
