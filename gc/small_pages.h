// Lets a cell do without the huge pages that a very large one is given.

#pragma once

#include <cstddef>

#include "gc/layout.h"

namespace fw::gc {

// For a new cell that will only be written from end to end, and so gains little from huge pages. A
// virtual machine seldom has those at hand, and then takes five times as long to supply them.
void PreferSmallPages(Cell* cell, size_t bytes);

}  // namespace fw::gc
