// Replacing a file by renaming a new one over it.
//
// Invariant: readers see the old content or the new, never a part, and after a success the new is
// on the disk. The file keeps its owner, mode and ACL. A link is followed, not replaced.

#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "runtime/io/status.h"

namespace fw::stdlib {

// A new hidden name in the same directory, from which a rename is atomic.
std::filesystem::path TemporaryBeside(const std::filesystem::path& target);
// Gives the open file `to` the ACL and the extended attributes of `from`.
io::Status CopyAttributes(const std::filesystem::path& from, int to);
io::Status SyncDirectory(const std::filesystem::path& path);

// It blocks. The file also gets the permissions in `added_mode`.
io::Status ReplaceAtomically(const std::string& path, std::string_view content,
                             mode_t added_mode = 0);

// For a task. After kCancelled the old file stays.
io::Status ReplaceOnPool(const std::string& path, std::string content);

}  // namespace fw::stdlib
