// What the parts of the `file` module share.

#pragma once

#include <string_view>
#include <tuple>

#include "runtime/io/status.h"
#include "runtime/object/native.h"
#include "stdlib/Err/result.h"

namespace fw::stdlib {

// Ok, or `code` with "ACTION: PATH" and the system's reason. A cancelled task gets its fault.
Result<ErrResult*> Outcome(Context& cx, io::Status status, std::string_view action,
                           std::string_view path, ErrResult::Code code = ErrResult::Code::kFailed);

// The same, but NOT_FOUND if the path leads nowhere.
Result<ErrResult*> LookupOutcome(Context& cx, io::Status status, std::string_view action,
                                 std::string_view path);

constexpr bool IsMissing(io::Status status) {
  return status.code() == ENOENT || status.code() == ENOTDIR;
}

void DefineOpenFiles(Module& m);
void DefineDirectories(Module& m);
void DefinePaths(Module& m);
void DefineWatching(Module& m);

// Readers see the old content or the new, never a part. A link is followed, not replaced. Blocks.
io::Status ReplaceAtomically(const std::string& path, std::string_view content);

}  // namespace fw::stdlib
