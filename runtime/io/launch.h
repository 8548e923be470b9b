// Starts a program, as posix_spawnp does, which has no way to set a child's resource limits.
//
// Invariant: the child inherits nothing that this process changed for its own use: no ignored or
// blocked signal, and no raised limit on descriptors. No page table is copied, as a fork would.

#pragma once

#include <sys/types.h>

#include <span>
#include <string>
#include <vector>

#include "runtime/io/descriptor.h"

namespace fw::io {

struct PipeEnds {
  Descriptor read;
  Descriptor write;
};

// Both ends close when a program is started.
Expected<PipeEnds> OpenPipe();

// Those of `standard` that are open become the child's descriptors 0 to 2. An empty `directory`
// is ours.
Expected<pid_t> Launch(const std::vector<std::string>& arguments, const std::string& directory,
                       std::span<const Descriptor, 3> standard);

}  // namespace fw::io
