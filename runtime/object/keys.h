// A map holds a record or a variant key as a string of its contents. So it hashes and compares like
// any string, and nothing that a script does later can change it. Small keys need no allocation.
//
// Invariant: two keys of one type have the same string exactly if they are `==`.

#pragma once

#include "runtime/object/fault.h"
#include "runtime/object/str.h"
#include "runtime/object/type.h"

namespace fw {

// Whether values of `type` can be, or be part of, a key. It says nothing of the types of its parts.
bool CanBeInKey(const Type* type);

// The usual key is a record of a few small ints. It is packed as the byte `kPackedKeyMark`, and
// then the fields, each biased by half its range. This gives the bits of a field, or 0 for another
// type.
int PackedFieldBits(const Type* type);
inline constexpr uint64_t kPackedKeyMark = 3;  // No other encoding of a record starts with it.

// Fails for a cycle, or a key that is nested too deeply.
Result<Str> EncodeKey(const Type* type, const std::byte* value);
// A new record or variant.
std::byte* DecodeKey(const Type* type, Str key);

}  // namespace fw
