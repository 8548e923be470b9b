// How long a text may grow. Text is often gathered outside the heap before it becomes a string,
// where the heap's own limit would not stop it.

#pragma once

#include <cstddef>
#include <cstdint>

namespace fw {

inline constexpr size_t kLongestString = INT32_MAX;

// The most that memory allows. It is slow to find, so it is asked only about a long text. Any
// thread may call it.
extern constinit size_t (*room_for_text)();

inline bool TextFits(size_t size) {
  constexpr size_t kAlwaysFits = size_t{1} << 20;
  return size <= kAlwaysFits || (size <= kLongestString && size <= room_for_text());
}

// Throws std::length_error past kLongestString, and otherwise std::bad_alloc.
[[noreturn]] void RefuseText(size_t size);

inline void CheckTextSize(size_t size) {
  if (!TextFits(size)) RefuseText(size);
}

}  // namespace fw
