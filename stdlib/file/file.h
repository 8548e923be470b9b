// What the parts of the `file` module share.

#pragma once

#include <algorithm>
#include <string_view>
#include <tuple>

#include "runtime/io/file_claim.h"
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

inline constexpr io::Status kNotRegular(EINVAL, "not a regular file");

constexpr bool IsMissing(io::Status status) {
  return status.code() == ENOENT || status.code() == ENOTDIR;
}

// For a system call that returns 0, or else sets errno.
inline io::Status StatusOf(int returned) {
  return returned == 0 ? io::kOk : io::Status::FromErrno();
}

// Does `work`, which gives a Status, once earlier work on `paths` is over.
io::Status InOrder(std::initializer_list<std::string_view> paths, io::FileClaim::Use use,
                   io::FileClaim::Length length, auto work) {
  if (std::ranges::any_of(paths, io::HoldsZeroByte)) return io::kHoldsZeroByte;
  const io::Expected<io::FileClaim> claim = io::FileClaim::OnPaths(paths, use, length);
  return claim.ok() ? work() : claim.status();
}

// A link without the slashes after it, which would make a system call follow it.
std::string WithoutFollowingLink(const std::string& path);

// TMPDIR, or /tmp.
std::string TemporaryFolder();

// Copies the next few megabytes between two descriptors. Returns how many bytes, or -1.
ssize_t CopySlice(int source, int target);

void DefineCopying(Module& m);
void DefineGlob(Module& m);
void DefineLinks(Module& m);
void DefineMoving(Module& m);
void DefineOpenFiles(Module& m);
void DefineDirectories(Module& m);
void DefinePaths(Module& m);
void DefineWatching(Module& m);

}  // namespace fw::stdlib
