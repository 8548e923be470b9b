#include "runtime/sched/packing.h"

#include <algorithm>
#include <bit>

namespace fw::sched {
namespace {

// The packed form is, for each group of words, a mask of those that differ and then their values.
constexpr size_t kGroup = 64;

}  // namespace

Patterns::Pattern* Patterns::OfSize(size_t word_count) {
  Pattern* found = std::ranges::find(patterns_, word_count, &Pattern::size);
  return found != std::end(patterns_) ? found : nullptr;
}

std::span<const Word> Patterns::Pack(std::span<const Word> words) {
  static Word packed[kLongestPacked + kLongestPacked / kGroup];
  if (words.size() > kLongestPacked) return {};
  Pattern* pattern = OfSize(words.size());
  if (pattern == nullptr) pattern = std::ranges::find(patterns_, 0, &Pattern::users);
  if (pattern == std::end(patterns_)) return {};
  if (pattern->users++ == 0) {
    pattern->size = words.size();
    std::ranges::copy(words, pattern->words);
  }
  Word* next = packed;
  for (size_t start = 0; start < words.size(); start += kGroup) {
    Word* const mask_at = next++;
    Word mask = 0;
    for (size_t i = start; i < std::min(start + kGroup, words.size()); ++i) {
      if (words[i] == pattern->words[i]) continue;
      mask |= Word{1} << (i - start);
      *next++ = words[i];
    }
    *mask_at = mask;
  }
  return {packed, next};
}

void Patterns::Unpack(const Word* packed, std::span<Word> words) {
  std::copy_n(OfSize(words.size())->words, words.size(), words.begin());
  for (size_t start = 0; start < words.size(); start += kGroup) {
    for (Word mask = *packed++; mask != 0; mask &= mask - 1) {
      words[start + std::countr_zero(mask)] = *packed++;
    }
  }
}

}  // namespace fw::sched
