// `run --profile`: which of a script's functions the processor's time goes to.
//
// Invariant: a timer only counts ticks. Profiled code polls before it calls or returns, so the
// ticks that a poll finds were all spent in the running function, or in the native that it just
// called.

#pragma once

#include <string>

namespace fw::cmd {

// The script must be interpreted, and generated with `is_profiled`. The flame graph is written at
// exit, which SIGINT and SIGTERM now lead to. Throws UsageError if the file cannot be written.
void StartProfile(const std::string& path, std::string title);

}  // namespace fw::cmd
