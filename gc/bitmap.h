// A row of bits that is searched and filled a word at a time.
//
// Invariant: zeroed memory is an empty Bitmap, so one can lie in untouched pages at no cost.

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

#include "gc/layout.h"

namespace fw::gc {

// Ranges are half open. A search that finds nothing returns the end of its range.
template <size_t kBits>
struct Bitmap {
  static constexpr size_t kWordBits = 64;

  bool Test(size_t bit) const { return (words[bit / kWordBits] >> (bit % kWordBits) & 1) != 0; }
  void Clear(size_t bit) { words[bit / kWordBits] &= ~(Word{1} << (bit % kWordBits)); }

  void Set(size_t from, size_t to) {
    ForEachWord(from, to, [](Word& word, Word mask) { word |= mask; });
  }
  void Clear(size_t from, size_t to) {
    ForEachWord(from, to, [](Word& word, Word mask) { word &= ~mask; });
  }

  // The `count` bits from `from`. There are fewer than a word's.
  Word Extract(size_t from, size_t count) const {
    const __uint128_t both =
        __uint128_t{words[(from + count - 1) / kWordBits]} << kWordBits | words[from / kWordBits];
    return static_cast<Word>(both >> from % kWordBits) & ((Word{1} << count) - 1);
  }

  size_t FindSet(size_t from, size_t to) const { return Find(from, to, 0); }
  size_t FindClear(size_t from, size_t to) const { return Find(from, to, ~Word{0}); }

  // One past the last set bit below `to`, or 0.
  size_t EndOfLastSet(size_t to) const {
    while (to > 0) {
      const size_t below = (to - 1) % kWordBits + 1;
      const Word word = words[(to - 1) / kWordBits] << (kWordBits - below);
      if (word != 0) return to - std::countl_zero(word);
      to -= below;
    }
    return 0;
  }

  // Calls `visit(first, end)` for each stretch of set bits.
  template <class Visit>
  void ForEachStretch(size_t from, size_t to, Visit visit) const {
    while ((from = FindSet(from, to)) < to) {
      const size_t end = FindClear(from, to);
      visit(from, end);
      from = end;
    }
  }

  std::array<Word, kBits / kWordBits> words;

 private:
  size_t Find(size_t from, size_t to, Word flip) const {
    while (from < to) {
      const Word word = (words[from / kWordBits] ^ flip) >> (from % kWordBits);
      if (word != 0) return std::min(to, from + std::countr_zero(word));
      from += kWordBits - from % kWordBits;
    }
    return to;
  }

  template <class Apply>
  void ForEachWord(size_t from, size_t to, Apply apply) {
    while (from < to) {
      const size_t count = std::min(to - from, kWordBits - from % kWordBits);
      apply(words[from / kWordBits], ~Word{0} >> (kWordBits - count) << (from % kWordBits));
      from += count;
    }
  }
};

}  // namespace fw::gc
