// `file::move`: a rename, or between file systems a copy and a removal.
//
// Invariant: the target appears whole or not at all, and is on the disk before the source goes.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "runtime/io/descriptor.h"
#include "runtime/io/pool.h"
#include "stdlib/file/file.h"
#include "stdlib/file/listing.h"
#include "stdlib/file/replacement.h"
#include "stdlib/file/writer.h"

namespace fw::stdlib {
namespace {

namespace fs = std::filesystem;

io::Status Duplicate(const fs::path& from, const fs::path& to, const io::CommitPoint& point);

// As mv does, it keeps the owner only if it may, and otherwise drops the set-ID bits.
io::Status KeepMetadata(const fs::path& from, const struct stat& original, int copy) {
  const bool has_owner = fchown(copy, original.st_uid, original.st_gid) == 0;
  const io::Status attributes = CopyAttributes(from, copy);
  if (!attributes.ok()) return attributes;
  // A file system that has no modes, such as FAT, refuses.
  if (fchmod(copy, original.st_mode & (has_owner ? ALLPERMS : ACCESSPERMS)) != 0 && errno != EPERM)
    return io::Status::FromErrno();
  const timespec times[] = {original.st_atim, original.st_mtim};
  if (futimens(copy, times) != 0) return io::Status::FromErrno();
  return StatusOf(fsync(copy) == 0 || errno == EINVAL ? 0 : -1);
}

io::Status DuplicateFile(const fs::path& from, const struct stat& original, const fs::path& to,
                         const io::CommitPoint& point) {
  const io::Descriptor source(open(from.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
  if (!source.is_open()) return io::Status::FromErrno();
  const io::Descriptor copy(open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!copy.is_open()) return io::Status::FromErrno();
  while (const ssize_t count = CopySlice(source.number(), copy.number())) {
    if (count < 0) return io::Status::FromErrno();
    if (point.is_cancelled()) return io::kCancelled;
  }
  return KeepMetadata(from, original, copy.number());
}

io::Status DuplicateDirectory(const fs::path& from, const struct stat& original, const fs::path& to,
                              const io::CommitPoint& point) {
  if (mkdir(to.c_str(), 0700) != 0) return io::Status::FromErrno();
  const Listing listing = NamesIn(from);
  if (!listing.status.ok()) return listing.status;
  for (const std::string& name : listing.paths) {
    if (const io::Status status = Duplicate(from / name, to / name, point); !status.ok())
      return status;
  }
  const io::Descriptor copy(open(to.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return copy.is_open() ? KeepMetadata(from, original, copy.number()) : io::Status::FromErrno();
}

io::Status Duplicate(const fs::path& from, const fs::path& to, const io::CommitPoint& point) {
  struct stat original{};
  if (lstat(from.c_str(), &original) != 0) return io::Status::FromErrno();
  if (point.is_cancelled()) return io::kCancelled;
  if (S_ISREG(original.st_mode)) return DuplicateFile(from, original, to, point);
  if (S_ISDIR(original.st_mode)) return DuplicateDirectory(from, original, to, point);
  if (!S_ISLNK(original.st_mode))
    return io::Status(EINVAL, "a pipe, socket or device cannot go to another file system");
  std::error_code error;
  fs::copy_symlink(from, to, error);
  return io::Status(error.value());
}

io::Status MoveByCopying(const fs::path& from, const fs::path& to, io::CommitPoint& point) {
  // Finding this out after the copy would leave two.
  if (faccessat(AT_FDCWD, from.parent_path().c_str(), W_OK, AT_EACCESS) != 0)
    return io::Status::FromErrno();
  const fs::path temporary = TemporaryBeside(to);
  io::Status status = Duplicate(from, temporary, point);
  if (status.ok())
    status = point.Pass() ? StatusOf(rename(temporary.c_str(), to.c_str())) : io::kCancelled;
  if (status.ok()) status = SyncDirectory(to.parent_path());
  std::error_code error;
  fs::remove_all(status.ok() ? from : temporary, error);
  if (!status.ok() || !error) return status;
  return io::Status(error.value(), "it was copied, but not all of the source could be removed");
}

// Between file systems, rename gives up before it looks at the last names.
io::Status CheckLastName(std::string_view path, bool is_directory) {
  const fs::path name = fs::path(io::WithoutEndSlashes(path)).filename();
  if (name.empty() || name == "." || name == "..") return io::Status(EBUSY);
  return path.ends_with('/') && !is_directory ? io::Status(ENOTDIR) : io::kOk;
}

io::Status MoveEntry(const std::string& from, const std::string& to) {
  if (rename(from.c_str(), to.c_str()) == 0) return io::kOk;
  if (errno != EXDEV) return io::Status::FromErrno();
  const fs::path source = io::EntryPath(io::WithoutEndSlashes(from));
  std::error_code ignored;
  const bool is_directory = fs::is_directory(fs::symlink_status(source, ignored));
  for (const std::string& path : {from, to}) {
    if (const io::Status status = CheckLastName(path, is_directory); !status.ok()) return status;
  }
  // Two mounts of one file system may show the same file twice.
  if (!fs::is_symlink(to, ignored) && fs::equivalent(source, to, ignored))
    return io::Status(EEXIST, "they are the same file");
  FileWriter::FlushWriterOf(from);
  return io::RunCommitting(
      [source, target = io::EntryPath(io::WithoutEndSlashes(to))](io::CommitPoint& point) {
        return MoveByCopying(source, target, point);
      });
}

Result<ErrResult*> Move(Context& cx, const std::string& from, const std::string& to) {
  const io::Status status =
      InOrder({from, to}, io::FileClaim::Use::kRearrange, io::FileClaim::Length::kLasting,
              [&] { return MoveEntry(from, to); });
  return LookupOutcome(cx, status, "Failed to move", from + " to " + to);
}

}  // namespace

void DefineMoving(Module& m) { m.Def<Move>("move", {"source", "target"}); }

}  // namespace fw::stdlib
