#include "cmd/flowwing/children.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "cmd/flowwing/commands.h"

namespace fw::cmd {

namespace fs = std::filesystem;

void Require(bool succeeded, const char* action) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), action);
}

HeldSignals::HeldSignals() {
  sigemptyset(&held_);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) sigaddset(&held_, signal);
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, a child would leave no status.
  sigprocmask(SIG_BLOCK, &held_, &before_);
}

void HeldSignals::Release() const { sigprocmask(SIG_SETMASK, &before_, nullptr); }

bool HeldSignals::Wait(Clock::time_point until) const {
  const int64_t ns = std::max(until - Clock::now(), Clock::duration()).count();
  const timespec limit{ns / std::nano::den, ns % std::nano::den};
  const int signal = sigtimedwait(&held_, nullptr, &limit);
  return signal < 0 || signal == SIGCHLD;
}

io::Descriptor HeldSignals::OpenDescriptor() const {
  io::Descriptor descriptor(signalfd(-1, &held_, SFD_CLOEXEC));
  Require(descriptor.is_open(), "cannot wait for signals");
  return descriptor;
}

pid_t Fork(const HeldSignals& signals, const std::function<int()>& command) {
  const pid_t child = fork();
  Require(child >= 0, "cannot start a process");
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  signals.Release();
  _exit(ReportingExceptions(command));
}

// The group is made on both sides, since either may run first.
pid_t ForkAsLeader(const HeldSignals& signals, const std::function<int()>& command) {
  const pid_t leader = Fork(signals, [&] {
    setpgid(0, 0);
    return command();
  });
  setpgid(leader, leader);
  return leader;
}

bool HasEnded(pid_t child) {
  siginfo_t ended{};
  waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT);
  return ended.si_pid != 0;
}

int Reap(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

// The group is killed before its leader is reaped, while its number cannot be another's.
int EndGroup(pid_t leader) {
  kill(-leader, SIGKILL);
  return Reap(leader);
}

int ShellStatus(int status) {
  constexpr int kStatusAfterSignal = 128;
  return WIFEXITED(status) ? WEXITSTATUS(status) : kStatusAfterSignal + WTERMSIG(status);
}

Pipe::Pipe() {
  int ends[2];
  Require(pipe2(ends, O_CLOEXEC) == 0, "cannot make a pipe");
  reading = io::Descriptor(ends[0]);
  writing = io::Descriptor(ends[1]);
}

void Redirect(int descriptor, const fs::path& file, int flags) {
  const io::Descriptor opened(open(file.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR));
  Require(opened.is_open() && dup2(opened.number(), descriptor) >= 0, file.c_str());
}

ScratchFolder::ScratchFolder(std::string_view purpose) {
  std::string name =
      fs::absolute(fs::temp_directory_path()) / fmt::format("flowwing-{}-XXXXXX", purpose);
  Require(mkdtemp(name.data()) != nullptr, "cannot make a scratch folder");
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace fw::cmd
