#include "runtime/io/process_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "runtime/io/descriptor.h"

namespace fw::io {
namespace {

// The entries of a folder of /proc that are numbers.
std::vector<int> NumbersIn(const std::string& folder) {
  std::vector<int> numbers;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  while (const dirent* entry = listing != nullptr ? readdir(listing.get()) : nullptr) {
    char* end = nullptr;
    const int number = std::strtol(entry->d_name, &end, 10);
    if (*end == '\0') numbers.push_back(number);
  }
  return numbers;
}

std::string ReadLink(const std::string& path) {
  char target[64];
  return {target,
          static_cast<size_t>(std::max<ssize_t>(readlink(path.c_str(), target, sizeof target), 0))};
}

std::string FolderOf(pid_t pid) { return "/proc/" + std::to_string(pid); }

struct Origin {
  pid_t parent = 0;
  int64_t born = 0;
};

// These are fields 4 and 22 of proc_pid_stat(5). Field 2, the name, may hold anything.
std::optional<Origin> OriginOf(pid_t pid) {
  const Descriptor file(open((FolderOf(pid) + "/stat").c_str(), O_RDONLY | O_CLOEXEC));
  char line[1024] = {};
  if (!file.is_open() || read(file.number(), line, sizeof line - 1) <= 0) return std::nullopt;
  const char* field = std::strrchr(line, ')');
  Origin origin;
  for (int number = 3; field != nullptr && (field = std::strchr(field + 1, ' ')) != nullptr;
       ++number) {
    if (number == 4) origin.parent = std::strtol(field, nullptr, 10);
    if (number == 22) return Origin{origin.parent, std::strtoll(field, nullptr, 10)};
  }
  return std::nullopt;
}

}  // namespace

ProcessTree::ProcessTree() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  const int64_t ticks_per_second = sysconf(_SC_CLK_TCK);
  born_ = now.tv_sec * ticks_per_second + now.tv_nsec * ticks_per_second / 1'000'000'000;
}

void ProcessTree::AddPipe(int descriptor) {
  struct stat info;
  if (fstat(descriptor, &info) != 0) return;
  pipes_.push_back({"pipe:[" + std::to_string(info.st_ino) + "]",
                    (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_WRONLY});
}

// The mode of a descriptor's link tells how it is open.
bool ProcessTree::HoldsAPipe(pid_t pid) const {
  const std::string folder = FolderOf(pid) + "/fd/";
  return std::ranges::any_of(NumbersIn(folder), [&](int descriptor) {
    const std::string link = folder + std::to_string(descriptor);
    const auto end = std::ranges::find(pipes_, ReadLink(link), &PipeEnd::name);
    struct stat info;
    return end != pipes_.end() && lstat(link.c_str(), &info) == 0 &&
           ((info.st_mode & S_IWUSR) != 0) == end->is_writable;
  });
}

// Each process is stopped as it is found, so that it can neither start another nor orphan one.
void ProcessTree::Kill(pid_t root) const {
  std::set<pid_t> stopped;
  const auto stop = [&](pid_t pid) {
    return kill(pid, SIGSTOP) == 0 && stopped.insert(pid).second;
  };
  if (root != 0) stop(root);
  // The /proc of another PID namespace would name the wrong processes.
  const pid_t self = getpid();
  for (bool looks_again = ReadLink("/proc/self") == std::to_string(self);
       std::exchange(looks_again, false);) {
    for (const pid_t pid : NumbersIn("/proc")) {
      const std::optional<Origin> origin =
          pid == self || stopped.contains(pid) ? std::nullopt : OriginOf(pid);
      if (origin && origin->born >= born_ && (stopped.contains(origin->parent) || HoldsAPipe(pid)))
        looks_again |= stop(pid);
    }
  }
  for (const pid_t pid : stopped) kill(pid, SIGKILL);
}

}  // namespace fw::io
