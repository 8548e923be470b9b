// Percent-encoding, as in URLs (RFC 3986).

#pragma once

#include <string>
#include <string_view>

#include "runtime/base/byte_set.h"

namespace fw::percent {

inline constexpr ByteSet kUnreserved = ByteSet::AlphanumericsAnd("-._~");

std::string Encode(std::string_view text, const ByteSet& kept = kUnreserved);
// A '%' that starts no escape stays.
std::string Decode(std::string_view text);

}  // namespace fw::percent
