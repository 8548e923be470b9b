#include "stdlib/sqlite/locks.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cstdarg>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/io/descriptor.h"
#include "runtime/io/file_identity.h"

namespace fw::stdlib::sqlite {
namespace {

using Range = struct flock;

bool IsWritable(int descriptor) { return (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY; }

// A length of zero reaches to the end of the file.
bool Covers(const Range& outer, const Range& inner) {
  return outer.l_start <= inner.l_start &&
         (outer.l_len == 0 || inner.l_start + inner.l_len <= outer.l_start + outer.l_len);
}

// The description that holds the locks on one file.
class Holder {
 public:
  Holder() = default;
  Holder(const Holder&) = delete;
  Holder& operator=(const Holder&) = delete;
  ~Holder() { Replace({}); }

  // A write lock needs a writable description, so the locks move to the first that there is.
  bool Admit(int descriptor) {
    if (descriptor_.is_open() && (is_writable_ || !IsWritable(descriptor))) return true;
    io::Descriptor copy(fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    if (!copy.is_open()) return false;
    for (Range& lock : read_locks_) {
      if (fcntl(copy.number(), F_OFD_SETLK, &lock) != 0) return false;
    }
    Replace(std::move(copy));
    is_writable_ = IsWritable(descriptor);
    return true;
  }

  int Set(Range lock) {
    if (!is_writable_) read_locks_.reserve(read_locks_.size() + 1);
    if (fcntl(descriptor_.number(), F_OFD_SETLK, &lock) != 0) return -1;
    if (is_writable_) return 0;
    std::erase_if(read_locks_, [&](const Range& held) { return Covers(lock, held); });
    if (lock.l_type == F_RDLCK) read_locks_.push_back(lock);
    return 0;
  }

  int Test(Range& lock) const { return fcntl(descriptor_.number(), F_OFD_GETLK, &lock); }

 private:
  // Closing would not unlock while SQLite, or a child that is starting, shares the description.
  void Replace(io::Descriptor next) {
    Range all{.l_type = F_UNLCK, .l_whence = SEEK_SET};
    if (descriptor_.is_open()) fcntl(descriptor_.number(), F_OFD_SETLK, &all);
    descriptor_ = std::move(next);
  }

  io::Descriptor descriptor_;
  bool is_writable_ = false;
  std::vector<Range> read_locks_;  // Tracked only until it is writable.
};

// A holder lasts until SQLite has closed every descriptor through which it asked for a lock.
struct Holders {
  struct Use {
    io::FileId file;
    std::shared_ptr<Holder> holder;
  };

  // Null, with errno set, on failure.
  Holder* Of(int descriptor) {
    if (const auto known = by_descriptor.find(descriptor); known != by_descriptor.end())
      return known->second.holder.get();
    struct stat info{};
    if (fstat(descriptor, &info) != 0) return nullptr;
    const io::FileId file = io::FileId::Of(info);
    std::shared_ptr<Holder> holder = by_file[file].lock();
    if (holder == nullptr) by_file[file] = holder = std::make_shared<Holder>();
    if (!holder->Admit(descriptor)) return nullptr;
    by_descriptor[descriptor] = {file, holder};
    return holder.get();
  }

  void Forget(int descriptor) {
    const auto use = by_descriptor.extract(descriptor);
    if (use && use.mapped().holder.use_count() == 1) by_file.erase(use.mapped().file);
  }

  std::mutex mutex;  // SQLite also runs on the pool's threads.
  std::map<int, Use> by_descriptor;
  std::map<io::FileId, std::weak_ptr<Holder>> by_file;
};

Holders& AllHolders() {
  [[clang::no_destroy]] static Holders holders;
  return holders;
}

int Lock(int descriptor, int command, Range& lock) try {
  const std::scoped_lock guard(AllHolders().mutex);
  Holder* holder = AllHolders().Of(descriptor);
  if (holder == nullptr) return -1;
  lock.l_pid = 0;  // OFD locks require it.
  return command == F_GETLK ? holder->Test(lock) : holder->Set(lock);
} catch (const std::bad_alloc&) {
  errno = ENOMEM;
  return -1;
}

// NOLINTNEXTLINE(cert-dcl50-cpp): it stands in for fcntl.
int Control(int descriptor, int command, ...) {
  std::va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  if (command != F_SETLK && command != F_GETLK) return fcntl(descriptor, command, argument);
  return Lock(descriptor, command, *static_cast<Range*>(argument));
}

int Close(int descriptor) {
  {
    const std::scoped_lock guard(AllHolders().mutex);
    AllHolders().Forget(descriptor);
  }
  return close(descriptor);
}

}  // namespace

void InstallLocks(sqlite3_vfs& system) {
  system.xSetSystemCall(&system, "fcntl", reinterpret_cast<sqlite3_syscall_ptr>(Control));
  system.xSetSystemCall(&system, "close", reinterpret_cast<sqlite3_syscall_ptr>(Close));
}

}  // namespace fw::stdlib::sqlite
