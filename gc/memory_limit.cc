#include "gc/memory_limit.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <string_view>

namespace fw::gc {
namespace {

// Empty if it cannot be read. Streams would bring the locales' start-up cost into every run.
std::string ReadSmallFile(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::array<char, 4096> buffer{};
  const ssize_t length = read(file, buffer.data(), buffer.size());
  close(file);
  return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(length, 0))};
}

// The path that follows `marker` in /proc/self/cgroup.
std::string_view GroupAfter(std::string_view groups, std::string_view marker) {
  const size_t found = groups.find(marker);
  if (found == std::string_view::npos) return {};
  groups.remove_prefix(found + marker.size());
  return groups.substr(0, groups.find('\n'));
}

size_t LeastLimit(const std::string& mount, std::string_view group, const char* file) {
  size_t least = SIZE_MAX;
  while (true) {
    const std::string text = ReadSmallFile(mount + std::string(group) + file);
    size_t limit = SIZE_MAX;  // Stays so if the file is missing or says "max".
    std::from_chars(text.data(), text.data() + text.size(), limit);
    least = std::min(least, limit);
    const size_t slash = group.rfind('/');
    if (slash == std::string_view::npos) return least;
    group = group.substr(0, slash);
  }
}

}  // namespace

size_t AvailableMemory(const std::string& root) {
  const std::string groups = "\n" + ReadSmallFile(root + "/proc/self/cgroup");
  const std::string mount = root + "/sys/fs/cgroup";
  return std::min({
      static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize(),
      LeastLimit(mount, GroupAfter(groups, "\n0::"), "/memory.max"),
      LeastLimit(mount + "/memory", GroupAfter(groups, ":memory:"), "/memory.limit_in_bytes"),
  });
}

}  // namespace fw::gc
