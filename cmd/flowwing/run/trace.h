// `run --trace`: a timeline of tasks, waits, pool jobs and collections, in the Trace Event format.
//
// Invariant: the file holds whole events whenever the program waits. The format allows the last
// bracket to be missing, so the trace of a server that was killed still opens.

#pragma once

#include <string>

#include "runtime/object/heap.h"

namespace fw::cmd {

// Throws UsageError if the file cannot be written.
void StartTrace(const std::string& path, heap::Options& heap);

}  // namespace fw::cmd
