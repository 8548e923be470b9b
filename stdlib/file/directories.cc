// Making, listing and removing directories. Work that grows with a tree goes to the pool.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "runtime/io/pool.h"
#include "stdlib/file/file.h"
#include "stdlib/file/listing.h"

namespace fw::stdlib {
namespace {

namespace fs = std::filesystem;
using enum io::FileClaim::Length;
using enum io::FileClaim::Use;

// Links to directories are not followed, so it always ends.
Listing FilesBelow(const std::string& root) {
  Listing listing;
  for (std::vector<std::string> pending = {root}; !pending.empty() && listing.status.ok();) {
    const std::string directory = std::move(pending.back());
    pending.pop_back();
    ForEachEntry(directory, listing, [&](const fs::directory_entry& entry) {
      std::error_code gone;
      if (entry.is_regular_file(gone)) listing.paths.push_back(entry.path());
      if (entry.is_directory(gone) && !entry.is_symlink(gone)) pending.push_back(entry.path());
    });
  }
  return listing;
}

Fallible<List<Str>*> ListDir(Context& cx, const std::string& path) {
  return SortedListing(cx, path, NamesIn);
}

Fallible<List<Str>*> Walk(Context& cx, const std::string& path) {
  return SortedListing(cx, path, FilesBelow);
}

Result<ErrResult*> MakeDir(Context& cx, const std::string& path) {
  const io::Status status = InOrder({path}, kRearrange, kInstant, [&] {
    std::error_code error;
    fs::create_directories(path, error);
    return io::Status(error.value());
  });
  return Outcome(cx, status, "Failed to make directory", path);
}

// As rm does, it refuses "link/.", which would empty the link's target and then fail.
io::Status RemoveTree(const std::string& path, io::CommitPoint& point) {
  const fs::path name = fs::path(io::WithoutEndSlashes(path)).filename();
  if (name == "." || name == "..")
    return io::Status(EINVAL, "the path ends in a dot; give the directory's own name");
  if (!point.Pass()) return io::kCancelled;
  std::error_code error;
  fs::remove_all(WithoutFollowingLink(path), error);
  return io::Status(error.value());
}

Result<ErrResult*> DeleteAll(Context& cx, const std::string& path) {
  const io::Status status = InOrder({path}, kRearrange, kLasting, [&] {
    return io::RunCommitting([path](io::CommitPoint& point) { return RemoveTree(path, point); });
  });
  return Outcome(cx, status, "Failed to delete", path);
}

Fallible<Str> TempDir(Context& cx) {
  const fs::path parent = TemporaryFolder();
  std::string path = parent / "flowwing-XXXXXX";
  const io::Status status = mkdtemp(path.data()) != nullptr ? io::kOk : io::Status::FromErrno();
  return WithResult(status.ok() ? Str::From(path) : Str(),
                    Outcome(cx, status, "Failed to make a directory in", parent.native()));
}

}  // namespace

std::string TemporaryFolder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

Listing NamesIn(const std::string& directory) {
  Listing listing;
  ForEachEntry(directory, listing,
               [&](const auto& entry) { listing.paths.push_back(entry.path().filename()); });
  return listing;
}

Fallible<List<Str>*> SortedListing(Context& cx, const std::string& path,
                                   Listing (*list)(const std::string&)) {
  io::Expected<Listing> done = io::RunBlocking([path, list]() -> io::Expected<Listing> {
    Listing listing = list(path);
    std::ranges::sort(listing.paths);
    return listing;
  });
  if (!done.ok()) return Cancelled();
  const Listing& listing = done.value();
  List<Str>* paths = NewList<Str>(cx);
  if (listing.status.ok()) {
    for (const std::string& found : listing.paths) paths->Push(Str::From(found));
  }
  return WithResult(paths,
                    LookupOutcome(cx, listing.status, "Failed to list directory", listing.place));
}

void DefineDirectories(Module& m) {
  m.Def<ListDir>("listDir", {"path"});
  m.Def<Walk>("walk", {"path"});
  m.Def<MakeDir>("makeDir", {"path"});
  m.Def<DeleteAll>("deleteAll", {"path"});
  m.Def<TempDir>("tempDir");
}

}  // namespace fw::stdlib
