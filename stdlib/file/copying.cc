// Copying a file. As with cp, a target that exists is written in place, so it keeps its owner, its
// mode and its hard links.

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/io/descriptor.h"
#include "runtime/io/pool.h"
#include "stdlib/file/file.h"
#include "stdlib/file/writer.h"

namespace fw::stdlib {
namespace {

io::Status Pour(const io::Descriptor& source, io::Descriptor target, auto should_stop) {
  while (const ssize_t count = CopySlice(source.number(), target.number())) {
    if (count < 0) return io::Status::FromErrno();
    if (should_stop()) return io::kCancelled;
  }
  return StatusOf(close(target.Release()));
}

// Cancelling undoes a copy to a new file. One over an old file cannot be undone, so it goes on.
io::Status CopyFile(const std::string& from, const std::string& to, io::CommitPoint& point) {
  struct stat original{};
  struct stat old{};
  if (stat(from.c_str(), &original) != 0) return io::Status::FromErrno();
  const bool is_new = stat(to.c_str(), &old) != 0;
  if (!S_ISREG(original.st_mode) || (!is_new && !S_ISREG(old.st_mode))) return kNotRegular;
  if (!is_new && io::FileId::Of(original) == io::FileId::Of(old))
    return io::Status(EEXIST, "they are the same file");
  const io::Descriptor source(open(from.c_str(), O_RDONLY | O_CLOEXEC));
  if (!source.is_open()) return io::Status::FromErrno();
  if (!point.Pass()) return io::kCancelled;
  io::Descriptor target(open(to.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!target.is_open()) return io::Status::FromErrno();
  io::Status status =
      is_new ? StatusOf(fchmod(target.number(), original.st_mode & ACCESSPERMS)) : io::kOk;
  if (status.ok())
    status = Pour(source, std::move(target), [&] { return is_new && point.is_cancelled(); });
  if (!status.ok() && is_new) unlink(io::TargetPath(to).c_str());
  return status;
}

Result<ErrResult*> Copy(Context& cx, const std::string& from, const std::string& to) {
  const io::Status status =
      InOrder({from, to}, io::FileClaim::Use::kRearrange, io::FileClaim::Length::kLasting, [&] {
        FileWriter::FlushWriterOf(from);
        FileWriter::FlushWriterOf(to);
        return io::RunCommitting(
            [from, to](io::CommitPoint& point) { return CopyFile(from, to, point); });
      });
  return LookupOutcome(cx, status, "Failed to copy", from + " to " + to);
}

}  // namespace

ssize_t CopySlice(int source, int target) {
  constexpr size_t kSlice = size_t{8} << 20;
  const ssize_t sent = TEMP_FAILURE_RETRY(sendfile(target, source, nullptr, kSlice));
  if (sent >= 0 || errno != EINVAL) return sent;
  char block[4096];  // sendfile refuses some files, such as many in /proc.
  const ssize_t count = TEMP_FAILURE_RETRY(read(source, block, sizeof block));
  if (count <= 0) return count;
  errno = WriteAll(target, {block, static_cast<size_t>(count)});
  return errno == 0 ? count : -1;
}

void DefineCopying(Module& m) { m.Def<Copy>("copy", {"source", "target"}); }

}  // namespace fw::stdlib
