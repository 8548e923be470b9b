#include "cmd/flowwing/test/runner.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <list>
#include <thread>

#include "cmd/flowwing/children.h"
#include "cmd/flowwing/files.h"
#include "cmd/flowwing/test/tally.h"
#include "stdlib/test/test.h"

namespace fw::cmd::test {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

// What a test's process tells the runner, in memory that they share, however the process ends.
class SharedNotes {
 public:
  struct Notes {
    bool has_finished;
    std::array<char, 512> failed_check;
  };

  SharedNotes()
      : memory_(mmap(nullptr, sizeof(Notes), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
                     0)) {
    Require(memory_ != MAP_FAILED, "cannot start a test");
  }
  SharedNotes(const SharedNotes&) = delete;
  ~SharedNotes() { munmap(memory_, sizeof(Notes)); }

  Notes* operator->() const { return static_cast<Notes*>(memory_); }

 private:
  void* memory_;
};

// A test's process: a fork of this one, which has run no script, and the leader of its own group.
class Process {
 public:
  Process(const Case& test, const TestOptions& options, const HeldSignals& signals)
      : test_(test),
        deadline_(start_ + std::chrono::duration_cast<Clock::duration>(
                               std::chrono::duration<double>(options.timeout_seconds))),
        pid_(ForkAsLeader(signals, [&] { return RunInChild(options); })) {}
  ~Process() {
    if (pid_ != 0) EndGroup(pid_);
  }

  [[nodiscard]] const Case& test() const { return test_; }
  [[nodiscard]] Clock::time_point deadline() const { return deadline_; }

  std::optional<Ending> TakeEnding() {
    const bool has_ended = HasEnded(pid_);
    if (!has_ended && Clock::now() < deadline_) return std::nullopt;
    const int status = EndGroup(std::exchange(pid_, 0));
    return Ending{.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                  .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                  .timed_out = !has_ended,
                  .has_finished = notes_->has_finished,
                  .failed_check = notes_->failed_check.data(),
                  .output = ReadBytes(folder_ / "stdout"),
                  .errors = ReadBytes(folder_ / "stderr"),
                  .time = Clock::now() - start_,
                  .folder = folder_.path()};
  }

 private:
  int RunInChild(const TestOptions& options) const {
    Redirect(STDERR_FILENO, folder_ / "stderr", O_WRONLY | O_CREAT | O_APPEND);
    Redirect(STDOUT_FILENO, folder_ / "stdout", O_WRONLY | O_CREAT | O_APPEND);
    const fs::path input = test_.Beside(".stdin");
    Redirect(STDIN_FILENO, fs::exists(input) ? input : "/dev/null", O_RDONLY);
    for (const auto& [name, value] : test_.environment) setenv(name.c_str(), value.c_str(), 1);
    Counter counter(folder_.path());
    RunOptions run = options.run;
    if (!options.coverage.empty()) run.instrument = &counter;
    run.script = fs::absolute(test_.script).lexically_normal();
    run.code = test_.code;
    run.has_finished = &notes_->has_finished;
    stdlib::failed_check_note = notes_->failed_check;
    fs::create_directory(folder_ / "work");
    fs::current_path(folder_ / "work");
    return Run(run);
  }

  const Case& test_;
  ScratchFolder folder_{"test"};
  SharedNotes notes_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point deadline_;
  pid_t pid_;
};

}  // namespace

bool RunCases(std::span<const Case> cases, const TestOptions& options,
              const std::function<void(const Case&, const Ending&)>& on_end) {
  const size_t jobs = options.jobs > 0 ? options.jobs : std::thread::hardware_concurrency();
  const HeldSignals signals;
  std::list<Process> running;  // The oldest first.
  while (!cases.empty() || !running.empty()) {
    for (; !cases.empty() && running.size() < jobs; cases = cases.subspan(1)) {
      running.emplace_back(cases.front(), options, signals);
    }
    if (!signals.Wait(running.front().deadline())) return false;
    for (auto process = running.begin(); process != running.end();) {
      const std::optional<Ending> ending = process->TakeEnding();
      if (ending) on_end(process->test(), *ending);
      process = ending ? running.erase(process) : std::next(process);
    }
  }
  return true;
}

}  // namespace fw::cmd::test
