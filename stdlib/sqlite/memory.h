// SQLite's memory, which counts towards collections and the heap's limit.
//
// Invariant: SQLite never holds more than that limit, and its page caches stop growing at half of
// what the heap's live data leaves of it.

#pragma once

namespace fw::stdlib::sqlite {

// Call it after SQLite has worked. It may collect.
void CountMemory();

// For a finalizer, after it has freed some.
void CountFreedMemory();

}  // namespace fw::stdlib::sqlite
