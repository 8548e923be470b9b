// Replacing a file by renaming a new one over it.
//
// Invariant: readers see the old content or the new, never a part, and after a success the new is
// on the disk. The file keeps its owner, mode and ACL. A link is followed, not replaced.

#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "runtime/io/status.h"

namespace fw::stdlib {

// It blocks. The file also gets the permissions in `added_mode`.
io::Status ReplaceAtomically(const std::string& path, std::string_view content,
                             mode_t added_mode = 0);

// For a task. After kCancelled the old file stays.
io::Status ReplaceOnPool(const std::string& path, std::string content);

}  // namespace fw::stdlib
