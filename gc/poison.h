// Tells AddressSanitizer which cells are free. In other builds these do nothing.

#pragma once

#include <sanitizer/asan_interface.h>

#include <cstddef>

namespace fw::gc {

inline constexpr bool kPoisons = __has_feature(address_sanitizer);

inline void Poison(const void* first, size_t bytes) { ASAN_POISON_MEMORY_REGION(first, bytes); }
inline void Unpoison(const void* first, size_t bytes) { ASAN_UNPOISON_MEMORY_REGION(first, bytes); }

}  // namespace fw::gc
