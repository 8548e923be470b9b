// Injects the fault that FW_FAULT names as KIND:N, at the Nth chance of that kind, and makes a
// folder `injected` if it did. Chances end when the script enters a function named `afterwards`.
// Those of its workers count too.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <new>
#include <string_view>

#include "gc/layout.h"
#include "runtime/sched/observer.h"

namespace fw::faults {
namespace {

struct Chances {
  std::atomic<int64_t> to_skip;
  std::atomic<bool> are_open = true;
};

constinit std::string_view wanted_kind;
constinit Chances* chances = nullptr;  // In memory that forks share.

bool IsDue(std::string_view kind, bool lasts = false) {
  if (kind != wanted_kind) return false;
  if (!chances->are_open) return lasts && chances->to_skip < 0;
  const int64_t left = chances->to_skip--;
  if (left == 0) mkdir("injected", 0777);
  return lasts ? left <= 0 : left == 0;
}

bool AllocationFails() {
  if (!IsDue("allocation") && !IsDue("memory", /*lasts=*/true)) return false;
  errno = ENOMEM;
  return true;
}

bool DiskIsFull(int descriptor) {
  struct stat info{};
  if (fstat(descriptor, &info) != 0 || !S_ISREG(info.st_mode) || !IsDue("disk", /*lasts=*/true))
    return false;
  errno = ENOSPC;
  return true;
}

// Both ends of each connection are ours. Connecting to no address sends a reset.
void ResetConnections() {
  constexpr int kMostDescriptors = 64;
  for (int descriptor = STDERR_FILENO + 1; descriptor < kMostDescriptors; ++descriptor) {
    sockaddr peer{};
    socklen_t size = sizeof peer;
    if (getpeername(descriptor, &peer, &size) != 0 || peer.sa_family != AF_INET) continue;
    peer.sa_family = AF_UNSPEC;
    if (connect(descriptor, &peer, sizeof peer) != 0) std::abort();
  }
}

void StopReadingOutput() {
  int ends[2];
  if (pipe(ends) != 0) std::abort();
  dup2(ends[1], STDOUT_FILENO);
  for (const int end : ends) close(end);
}

// Each wait is two chances: as it begins, and once its event has come.
class Waits final : public sched::Observer {
 public:
  void Arm() {
    const char* fault = std::getenv("FW_FAULT");
    if (fault == nullptr) return;
    const size_t colon = std::string_view(fault).find(':');
    void* shared =
        mmap(nullptr, sizeof(Chances), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) std::abort();
    chances = new (shared) Chances{std::strtoll(fault + colon + 1, nullptr, 10) - 1};
    wanted_kind = {fault, colon};
    sched::observer = this;
  }

 private:
  void OnEnter(std::string_view name, std::string_view /*place*/) override {
    if (name == "story") story_ = sched::Current();
    if (name == "afterwards") chances->are_open = false;
  }

  void OnPause(const sched::Task* task, sched::Pause why, int64_t /*deadline*/) override {
    if (why == sched::Pause::kEnd && task == story_) story_ = nullptr;
    OnResume(task);
  }

  void OnResume(const sched::Task* task) override {
    if (story_ == nullptr) return;
    if (task == story_ && IsDue("cancel")) sched::Cancel(story_);
    if (IsDue("signal")) kill(getpid(), SIGUSR1);
    if (IsDue("terminate")) kill(getpid(), SIGTERM);
    if (IsDue("reset")) ResetConnections();
    if (IsDue("stdout")) StopReadingOutput();
  }

  void OnSpawn(const sched::Task* /*task*/) override {}
  void OnWake(const sched::Task* /*task*/, bool /*by_deadline*/) override {}

  sched::Task* story_ = nullptr;
};

constinit Waits waits;

// Without a sanitizer, `new` calls malloc.
bool NewFails() { return __has_feature(address_sanitizer) && AllocationFails(); }

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier,readability-identifier-naming)
#define FW_WRAP(Result, name, parameters, arguments, fails, failure) \
  extern "C" Result __real_##name parameters;                        \
  extern "C" Result __wrap_##name parameters { return fails ? failure : __real_##name arguments; }

FW_WRAP(int, main, (int count, char** words), (count, words), (waits.Arm(), false), 0)
FW_WRAP(void*, malloc, (size_t size), (size), AllocationFails(), nullptr)
FW_WRAP(void*, calloc, (size_t count, size_t size), (count, size), AllocationFails(), nullptr)
FW_WRAP(void*, realloc, (void* old, size_t size), (old, size), AllocationFails(), nullptr)
FW_WRAP(void*, _Znwm, (size_t size), (size), NewFails(), throw std::bad_alloc())
FW_WRAP(void*, _Znam, (size_t size), (size), NewFails(), throw std::bad_alloc())
FW_WRAP(gc::Cell*, _ZN2fw2gc14AllocateSlowlyEPKNS0_6LayoutEm,
        (const gc::Layout* layout, size_t size), (layout, size), IsDue("cell"),
        throw std::bad_alloc())
FW_WRAP(ssize_t, write, (int file, const void* bytes, size_t size), (file, bytes, size),
        DiskIsFull(file), -1)
FW_WRAP(ssize_t, pwrite64, (int file, const void* bytes, size_t size, off_t at),
        (file, bytes, size, at), DiskIsFull(file), -1)
FW_WRAP(int, fsync, (int file), (file), DiskIsFull(file), -1)
FW_WRAP(int, fdatasync, (int file), (file), DiskIsFull(file), -1)
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace fw::faults
