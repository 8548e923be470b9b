// The defaults that are not zeroes: empty lists and maps, first cases, null in an optional, and the
// constants that a record's declaration gives its fields.

#pragma once

#include <cstddef>

#include "runtime/object/type.h"

namespace fw {

// Of a zeroed record, array or case, or of the zeroed fields that a class itself declares.
void SetDefaults(std::byte* contents, const Type* type);
// Of a zeroed field or element that has type `type`.
void SetDefault(std::byte* place, const Type* type);
// Stores the constant that `field` was declared with.
void SetInitial(std::byte* place, const Field& field);

}  // namespace fw
