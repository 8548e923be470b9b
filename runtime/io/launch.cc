#include "runtime/io/launch.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <string_view>

// This is glibc's other name for clone. ThreadSanitizer would take a call of `clone` for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __clone(int (*start)(void*), void* stack, int flags, void* argument, ...);

namespace fw::io {
namespace {

// The child shares our memory until it execs, so it only reads this and makes system calls.
struct Plan {
  char* const* paths;  // To try in turn. Both lists end with null.
  char* const* arguments;
  const char* directory;  // Null for ours.
  int standard[3];
  rlimit descriptor_limit;
  int report;  // A pipe for why it failed. Under qemu-user, the memory is not shared after all.
};

struct KernelSigaction {
  void (*handler)(int);
  uint64_t flags;
  void (*restorer)();
  uint64_t mask;
};

// None of our handlers may run in the child.
[[clang::disable_sanitizer_instrumentation]] void ResetSignals() {
  static constexpr KernelSigaction kDefault{};
  static constinit KernelSigaction action{};
  for (int number = 1; number < NSIG; ++number) {
    syscall(SYS_rt_sigaction, number, nullptr, &action, sizeof action.mask);
    const bool stays = action.handler == SIG_IGN && number != SIGPIPE && number != SIGXFSZ;
    if (action.handler != SIG_DFL && !stays)
      syscall(SYS_rt_sigaction, number, &kDefault, nullptr, sizeof action.mask);
  }
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &kDefault.mask, nullptr, sizeof action.mask);
}

// Returns only on failure, with the reason.
[[clang::disable_sanitizer_instrumentation]] int Execute(const Plan& plan) {
  for (int number = 0; number < 3; ++number) {
    if (plan.standard[number] >= 0 && syscall(SYS_dup3, plan.standard[number], number, 0) < 0)
      return errno;
  }
  if (plan.directory != nullptr && syscall(SYS_chdir, plan.directory) < 0) return errno;
  syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, &plan.descriptor_limit, nullptr);
  ResetSignals();
  bool was_denied = false;
  for (char* const* path = plan.paths; *path != nullptr; ++path) {
    syscall(SYS_execve, *path, plan.arguments, environ);
    was_denied |= errno == EACCES;
    if (errno != EACCES && errno != ENOENT && errno != ENOTDIR && errno != ESTALE) return errno;
  }
  return was_denied ? EACCES : errno;
}

[[clang::disable_sanitizer_instrumentation]] int RunChild(void* argument) {
  const Plan& plan = *static_cast<const Plan*>(argument);
  const int error = Execute(plan);
  syscall(SYS_write, plan.report, &error, sizeof error);
  return 127;
}

std::vector<std::string> PathsToTry(const std::string& program) {
  if (program.empty() || program.find('/') != program.npos) return {program};
  const char* variable = std::getenv("PATH");
  const std::string_view folders = variable != nullptr ? variable : "/bin:/usr/bin";
  std::vector<std::string> paths;
  for (size_t start = 0; start <= folders.size();) {
    const std::string folder(folders.substr(start, folders.find(':', start) - start));
    paths.push_back(folder.empty() ? program : folder + "/" + program);
    start += folder.size() + 1;
  }
  return paths;
}

std::vector<char*> PointersTo(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Expected<PipeEnds> OpenPipe() {
  int ends[2];
  auto read_end = OpenDescriptor([&] { return pipe2(ends, O_CLOEXEC) == 0 ? ends[0] : -1; });
  if (!read_end.ok()) return read_end.status();
  return PipeEnds{std::move(read_end.value()), Descriptor(ends[1])};
}

Expected<pid_t> Launch(const std::vector<std::string>& arguments, const std::string& directory,
                       std::span<const Descriptor, 3> standard) {
  const std::vector<std::string> paths = PathsToTry(arguments[0]);
  const std::vector<char*> path_pointers = PointersTo(paths);
  const std::vector<char*> argument_pointers = PointersTo(arguments);
  Expected<PipeEnds> report = OpenPipe();
  if (!report.ok()) return report.status();
  Plan plan{.paths = path_pointers.data(),
            .arguments = argument_pointers.data(),
            .directory = directory.empty() ? nullptr : directory.c_str(),
            .standard = {standard[0].number(), standard[1].number(), standard[2].number()},
            .descriptor_limit = InheritedDescriptorLimit(),
            .report = report.value().write.number()};
  alignas(16) static char stack[size_t{64} << 10];
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t pid = __clone(RunChild, std::end(stack), CLONE_VM | CLONE_VFORK | SIGCHLD, &plan);
  int error = pid < 0 ? errno : 0;
  report.value().write = Descriptor();
  if (pid > 0 && read(report.value().read.number(), &error, sizeof error) > 0)
    waitpid(pid, nullptr, 0);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error != 0) return Status(error);
  return pid;
}

}  // namespace fw::io
