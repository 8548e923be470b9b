// Compressing saved stacks. Tasks that wait in the same place have nearly the same words, so
// each keeps only those that differ from a pattern, which is the first such stack that was saved.
//
// Invariant: a pattern does not change while any packed stack refers to it.

#pragma once

#include <cstddef>
#include <span>

#include "runtime/sched/scheduler.h"

namespace fw::sched {

inline constexpr size_t kLongestPacked = 128;

// Frames hold their own addresses, so each shared stack has patterns of its own.
class Patterns {
 public:
  // The packed form of `words`, valid until the next call, or empty if no pattern can be had. A
  // copy of it must later be given to Forget.
  std::span<const Word> Pack(std::span<const Word> words);
  void Unpack(const Word* packed, std::span<Word> words);
  void Forget(size_t word_count) { --OfSize(word_count)->users; }

 private:
  static constexpr size_t kCount = 8;

  struct Pattern {
    size_t users;
    size_t size;
    Word words[kLongestPacked];
  };

  // No two have the same size. Null if none has this one.
  Pattern* OfSize(size_t word_count);

  Pattern patterns_[kCount];
};

}  // namespace fw::sched
