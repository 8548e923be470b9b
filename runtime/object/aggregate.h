// Records and fixed arrays as wholes: making, copying, converting and comparing them.

#pragma once

#include <cstddef>

#include "runtime/object/fault.h"
#include "runtime/object/type.h"

namespace fw {

// The contents of a new record or array, or the cell of a new case of a variant.
std::byte* NewZeroed(const Type* type);

enum class Padding : uint8_t {
  kKeep,     // Elements past the source's end stay as they are.
  kDefault,  // They get their default.
};

// Stores the array or record at `from` into the one at `to`, converting elements and fields where
// the types differ. A null record stores defaults.
Result<> StoreAggregate(std::byte* to, const Type* to_type, const std::byte* from,
                        const Type* from_type, Padding padding);

// A new array or record with the contents of `from`, or null if that is.
Result<std::byte*> ConvertAggregate(const std::byte* from, const Type* from_type,
                                    const Type* to_type);

// `==` on records, lists or maps: by content, to any depth.
bool SameContents(const Type* a_type, const std::byte* a, const Type* b_type, const std::byte* b);

}  // namespace fw
