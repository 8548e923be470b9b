// Puts a list's elements in another order, in place.

#pragma once

#include "runtime/object/list.h"

namespace fw::stdlib {

// Ascending and stable. The elements are primitives or dyn.
void Sort(AnyList* list);
void Reverse(AnyList* list);

}  // namespace fw::stdlib
