#include "stdlib/text/search.h"

#include <bit>
#include <boost/algorithm/searching/knuth_morris_pratt.hpp>
#include <cstdint>
#include <cstring>

#include "runtime/object/slot.h"

namespace fw::stdlib {
namespace {

using std::string_view;

constexpr size_t kBlock = 16;
// Checking every candidate for a longer target could take quadratic time.
constexpr size_t kLongestShortTarget = 2 * kBlock;

// A bit for each of a block's places at which the first and last bytes of `target` are in place.
uint32_t Candidates(const char* block, string_view target) {
  using Bytes = char __attribute__((ext_vector_type(kBlock)));
  using Bits = bool __attribute__((ext_vector_type(kBlock)));
  const auto both = (Read<Bytes>(block) == target.front()) &
                    (Read<Bytes>(block + target.size() - 1) == target.back());
  return std::bit_cast<uint16_t>(__builtin_convertvector(both, Bits));
}

// The C library's linear search, memmem, only goes forwards.
size_t FindLastLinearly(string_view text, string_view target) {
  const auto [first, last] = boost::algorithm::knuth_morris_pratt_search(
      text.rbegin(), text.rend(), target.rbegin(), target.rend());
  return first == last ? string_view::npos : text.rend() - last;
}

}  // namespace

size_t FindSeveralBytes(string_view text, string_view target, size_t start) {
  if (target.size() > kLongestShortTarget) {
    const void* found =
        memmem(text.data() + start, text.size() - start, target.data(), target.size());
    return found == nullptr ? string_view::npos : static_cast<const char*>(found) - text.data();
  }
  for (; start + kBlock + target.size() - 1 <= text.size(); start += kBlock) {
    for (uint32_t bits = Candidates(&text[start], target); bits != 0; bits &= bits - 1) {
      const size_t at = start + std::countr_zero(bits);
      if (std::memcmp(&text[at], target.data(), target.size()) == 0) return at;
    }
  }
  return text.find(target, start);
}

size_t FindLast(string_view text, string_view target) {
  size_t misses = 0;
  for (; !target.empty() && text.size() >= kBlock + target.size() - 1; text.remove_suffix(kBlock)) {
    const size_t start = text.size() - (kBlock + target.size() - 1);
    for (uint32_t bits = Candidates(&text[start], target); bits != 0;
         bits ^= std::bit_floor(bits)) {
      const size_t at = start + std::bit_width(bits) - 1;
      if (std::memcmp(&text[at], target.data(), target.size()) == 0) return at;
      if (target.size() > kLongestShortTarget && ++misses > kBlock)
        return FindLastLinearly(text, target);
    }
  }
  return text.rfind(target);
}

}  // namespace fw::stdlib
