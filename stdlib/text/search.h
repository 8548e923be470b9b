// Finding one string in another, sixteen places at a time. Both return npos if it is absent.
//
// Invariant: a search takes linear time, however repetitive the strings are.

#pragma once

#include <cstddef>
#include <string_view>

namespace fw::stdlib {

size_t FindSeveralBytes(std::string_view text, std::string_view target, size_t start);

// `start` is at most the size of `text`.
inline size_t Find(std::string_view text, std::string_view target, size_t start) {
  if (target.size() == 1) return text.find(target[0], start);
  return target.empty() ? start : FindSeveralBytes(text, target, start);
}

size_t FindLast(std::string_view text, std::string_view target);

}  // namespace fw::stdlib
