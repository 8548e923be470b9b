#include "stdlib/file/replacement.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <atomic>

#include "runtime/io/descriptor.h"
#include "runtime/io/lifetime.h"
#include "runtime/io/pool.h"
#include "stdlib/file/file.h"

namespace fw::stdlib {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAcl = "system.posix_acl_access";

struct Plan {
  explicit Plan(const std::string& path, mode_t added_mode = 0)
      : path(path),
        target(io::TargetPath(path)),
        temporary(TemporaryBeside(target)),
        added_mode(added_mode) {}

  std::string path;
  fs::path target;
  fs::path temporary;
  mode_t added_mode;
};

// Removes the temporary file of a job that its task, or the process, does not wait for.
class Cleanup final : io::PendingOutput {
 public:
  explicit Cleanup(std::string temporary) : temporary_(std::move(temporary)) {}
  void Salvage() override { unlink(temporary_.c_str()); }

 private:
  bool FlushAtExit() override {
    Salvage();
    return true;
  }

  std::string temporary_;
};

io::Status CopyAttribute(const fs::path& from, int to, const char* name) {
  const ssize_t size = getxattr(from.c_str(), name, nullptr, 0);
  std::string value(std::max<ssize_t>(size, 0), '\0');
  const ssize_t got = size < 0 ? size : getxattr(from.c_str(), name, value.data(), value.size());
  return StatusOf(got < 0 ? -1 : fsetxattr(to, name, value.data(), std::min(got, size), 0));
}

// Changing the owner clears the set-user-ID bit, so the mode comes last.
io::Status SetOwnerAndMode(const Plan& plan, int descriptor, const struct stat* old) {
  struct stat made{};
  if (fstat(descriptor, &made) != 0) return io::Status::FromErrno();
  if (old != nullptr) {
    if ((made.st_uid != old->st_uid || made.st_gid != old->st_gid) &&
        fchown(descriptor, old->st_uid, old->st_gid) != 0) {
      if (errno != EPERM) return io::Status::FromErrno();
      return io::Status(EPERM,
                        "a new file could not keep its owner and group; run as its owner, or "
                        "write it in place with file::writeText");
    }
    if (const io::Status status = CopyAttributes(plan.target, descriptor); !status.ok())
      return status;
  } else if (plan.added_mode == 0) {
    return io::kOk;
  }
  return StatusOf(
      fchmod(descriptor, ((old != nullptr ? *old : made).st_mode & ALLPERMS) | plan.added_mode));
}

io::Status WriteTemporary(const Plan& plan, std::string_view content,
                          const io::CommitPoint& point) {
  struct stat old{};
  const bool exists = stat(plan.path.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || plan.path.empty())) return io::Status::FromErrno();
  if (exists ? !S_ISREG(old.st_mode) : plan.path.ends_with('/')) return kNotRegular;
  if (point.is_cancelled()) return io::kCancelled;
  // Nobody else may open it before it has the old file's permissions.
  const io::Descriptor file(
      open(plan.temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666));
  if (!file.is_open()) return io::Status::FromErrno();
  io::Status status(WriteAll(file.number(), content));
  if (status.ok()) status = SetOwnerAndMode(plan, file.number(), exists ? &old : nullptr);
  if (status.ok()) status = point.is_cancelled() ? io::kCancelled : StatusOf(fsync(file.number()));
  return status;
}

io::Status Replace(const Plan& plan, std::string_view content, io::CommitPoint& point) {
  io::Status status = WriteTemporary(plan, content, point);
  if (status.ok()) {
    status = point.Pass() ? StatusOf(rename(plan.temporary.c_str(), plan.target.c_str()))
                          : io::kCancelled;
  }
  if (status.ok()) return SyncDirectory(plan.target.parent_path());
  unlink(plan.temporary.c_str());
  return status;
}

}  // namespace

fs::path TemporaryBeside(const fs::path& target) {
  static constinit std::atomic<uint64_t> serial = 0;
  return target.parent_path() /
         fmt::format(".{}.{}.{}.tmp", getpid(), sched::kSystemClock.now(), ++serial);
}

// Only the ACL must be kept. Attributes that vouch for the old content, such as capabilities, must
// not.
io::Status CopyAttributes(const fs::path& from, int to) {
  fremovexattr(to, kAcl);  // The directory's default may have given it one.
  if (listxattr(from.c_str(), nullptr, 0) <= 0) return io::kOk;
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(listxattr(from.c_str(), names.data(), names.size()), 0));
  for (size_t start = 0; start < names.size(); start = names.find('\0', start) + 1) {
    const std::string name = &names[start];
    if (name != kAcl && name != "security.selinux" && !name.starts_with("user.")) continue;
    const io::Status status = CopyAttribute(from, to, name.c_str());
    if (name == kAcl && !status.ok()) return status;
  }
  return io::kOk;
}

// One that may not be read cannot be synced, and some file systems sync none.
io::Status SyncDirectory(const fs::path& path) {
  const io::Descriptor directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const io::Status status = StatusOf(directory.is_open() ? fsync(directory.number()) : -1);
  return status.code() == EACCES || status.code() == EINVAL ? io::kOk : status;
}

io::Status ReplaceAtomically(const std::string& path, std::string_view content, mode_t added_mode) {
  if (io::HoldsZeroByte(path)) return io::kHoldsZeroByte;
  io::CommitPoint point;
  return Replace(Plan(path, added_mode), content, point);
}

io::Status ReplaceOnPool(const std::string& path, std::string content) {
  const Plan plan(path);
  const auto cleanup = std::make_unique<Cleanup>(plan.temporary);
  const io::Status status =
      io::RunCommitting([plan, content = std::move(content)](io::CommitPoint& point) {
        return Replace(plan, content, point);
      });
  if (status == io::kCancelled) cleanup->Salvage();
  return status;
}

}  // namespace fw::stdlib
