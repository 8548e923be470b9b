#include "cmd/flowwing/watch.h"

#include <fcntl.h>

#include "cmd/flowwing/children.h"
#include "cmd/flowwing/session.h"
#include "cmd/flowwing/watch/dependencies.h"
#include "runtime/io/process_tree.h"

namespace fw::cmd {
namespace {

using Clock = HeldSignals::Clock;
using namespace std::chrono_literals;

constexpr auto kLookInterval = 100ms;
constexpr int kLooksPerSearch = 5;  // Searching folders costs more than looking at known files.
constexpr auto kTimeToEnd = 2s;

// One run. It stays in our process group, so that it may read the terminal. When this is gone, so
// are the processes that it started.
class Round {
 public:
  Round(const HeldSignals& signals, const std::function<int()>& command) : signals_(signals) {
    const Pipe mark;
    tree_.AddPipe(mark.writing.number());
    pid_ = Fork(signals, [&] {
      fcntl(mark.writing.number(), F_SETFD, 0);  // So its descendants are known even as orphans.
      return command();
    });
  }
  Round(const Round&) = delete;

  // A script may handle the signal, to close what it has open.
  ~Round() {
    if (pid_ != 0) kill(pid_, SIGTERM);
    const Clock::time_point deadline = Clock::now() + kTimeToEnd;
    while (pid_ != 0 && !HasEnded(pid_) && Clock::now() < deadline) {
      if (signals_.Wait(deadline)) continue;
      raise(SIGINT);  // It is held, and so is kept for the next wait.
      break;
    }
    tree_.Kill(pid_);
    if (pid_ != 0) Reap(pid_);
  }

  void ReportIfEnded() {
    if (pid_ == 0 || !HasEnded(pid_)) return;
    Complain(fmt::format("flowwing: ended with status {}; waiting for a change\n",
                         ShellStatus(Reap(std::exchange(pid_, 0)))));
  }

 private:
  const HeldSignals& signals_;
  io::ProcessTree tree_;
  pid_t pid_;
};

// Gives what changed, or nothing if we are asked to stop.
std::optional<std::string> AwaitChange(Dependencies& dependencies, Round& round,
                                       const HeldSignals& signals) {
  std::optional<std::string> first;
  for (int look = 1; signals.Wait(Clock::now() + kLookInterval); ++look) {
    round.ReportIfEnded();
    std::optional<std::string> changed = dependencies.TakeChange();
    // An editor may save in several steps, so the files must first have been still for a moment.
    if (first && (!changed || look > kLooksPerSearch)) return first;
    if (!changed && look % kLooksPerSearch == 0) changed = dependencies.SearchForNew();
    if (first || !changed) continue;
    first = std::move(changed);
    look = 0;
  }
  return std::nullopt;
}

}  // namespace

int Watch(const Watched& watched, const std::function<int()>& command) {
  const HeldSignals signals;
  for (std::optional<std::string> changed; signals.Wait({});) {
    if (changed) Complain(fmt::format("flowwing: {} changed; running again\n", *changed));
    Dependencies dependencies(watched);
    Round round(signals, command);
    if (!(changed = AwaitChange(dependencies, round, signals))) break;
  }
  return 0;
}

}  // namespace fw::cmd
