// Ends of the process that leave no time to unwind: a signal, a crash, or a lack of memory where
// no error can be raised.
//
// Invariant: what was written to standard output or to a file is saved first, unless that takes
// over a second. The main thread saves it, whichever thread meets the end.

#pragma once

#include <cstddef>

namespace fw::io {

// For SIGHUP, SIGINT and SIGTERM, unless they are ignored, and for an uncaught std::bad_alloc.
void PrepareForSuddenEnds();

// For the calling thread. A process inherits the signals that its parent had blocked.
void UnblockSignal(int signal);

// From now on, a crash is reported as one in C, with a status of 1.
void BlameCrashesOnC();

// For libraries that cannot be left to fail: libuv aborts, and OpenSSL blames the certificate.
void* AllocateOrEnd(size_t size);
void* ReallocateOrEnd(void* old, size_t size);
void* AllocateZeroedOrEnd(size_t count, size_t size);

}  // namespace fw::io
