// Memory for tasks, their saved stacks and their wait links, without a header on each piece.
//
// Invariant: a piece is freed with the size that it was allocated with. Failure is a null pointer.

#pragma once

#include <cstddef>

#include "runtime/sched/scheduler.h"

namespace fw::sched {

// The number of words that a request for `words` really gets.
constexpr size_t SlabCapacity(size_t words) { return (words + 1) & ~size_t{1}; }

Word* AllocateWords(size_t capacity);
void FreeWords(Word* words, size_t capacity);

// Aligned to a cache line, if every request is a multiple of one.
void* AllocateForever(size_t bytes);

// Returns the slabs to the system if a crowd of tasks has come and gone.
void TrimSlabs();

}  // namespace fw::sched
