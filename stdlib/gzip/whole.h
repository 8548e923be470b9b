// The gzip format for data that is all in memory, by libdeflate, which is two or three times as
// fast as zlib but cannot stream. Any thread may call these.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace fw::stdlib {

// `level` is from 1 to 9. The header has no name or time, so equal inputs give equal outputs.
std::string Gzip(std::string_view bytes, int level);

// The size that the last member claims for itself, unless no data of this length could reach it.
std::optional<size_t> ClaimedSize(std::string_view compressed);

// Whether `compressed` is one sound member of exactly `size` bytes, which are then in `out`.
bool GunzipOneMember(std::string_view compressed, char* out, size_t size);

}  // namespace fw::stdlib
