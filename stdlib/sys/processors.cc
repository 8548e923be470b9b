#include "stdlib/sys/processors.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace fw::stdlib {
namespace {

struct Numbers {
  long first = 0;
  long second = 0;
};

// Zero for each that the file lacks, as when it says "max".
Numbers NumbersIn(const char* path) {
  Numbers numbers;
  if (std::FILE* file = std::fopen(path, "re")) {
    if (std::fscanf(file, "%ld %ld", &numbers.first, &numbers.second) < 1) numbers = {};
    std::fclose(file);
  }
  return numbers;
}

// A container sees its own control group at the root, in version 2 or else version 1.
long QuotaInProcessors() {
  auto [quota, period] = NumbersIn("/sys/fs/cgroup/cpu.max");
  if (period == 0) {
    quota = NumbersIn("/sys/fs/cgroup/cpu/cpu.cfs_quota_us").first;
    period = NumbersIn("/sys/fs/cgroup/cpu/cpu.cfs_period_us").first;
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period : INT32_MAX;
}

}  // namespace

int32_t CpuCount() {
  cpu_set_t allowed;
  const long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                         ? CPU_COUNT(&allowed)
                         : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int32_t>(std::clamp(count, 1L, QuotaInProcessors()));
}

}  // namespace fw::stdlib
