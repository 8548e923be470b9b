#include "cmd/flowwing/run/profile.h"

#include <sys/time.h>

#include <atomic>
#include <csignal>

#include "cmd/flowwing/run/flame_graph.h"
#include "cmd/flowwing/run/recording.h"
#include "runtime/io/loop.h"
#include "runtime/sched/interrupts.h"
#include "runtime/vm/interpreter.h"
#include "runtime/vm/state.h"

namespace fw::cmd {
namespace {

constexpr suseconds_t kTickMicroseconds = 1000;
constexpr size_t kMaxDepth = 200;
constexpr int kStatusAfterSignal = 128;

constinit std::atomic<int> ticks = 0;
volatile std::sig_atomic_t stop_signal = 0;

std::string LabelOf(const Function& function) {
  if (function.source->is_standard()) return std::string(function.name);
  const Position position = function.source->PositionOf(function.places.back().begin);
  return fmt::format("{} ({}:{})", function.name, function.source->name(), position.line);
}

class Profile final : public Recording {
 public:
  Profile(const std::string& path, std::string title) : Recording(path), title_(std::move(title)) {}

  // Recursion shows as one call.
  void Add(const Slot* frame, const bytecode::Instruction& poll, int samples) {
    std::vector<const Function*> stack;
    const bool follows_native =
        &poll != vm::FunctionOf(frame).code.data() && (&poll)[-1].op() == bytecode::Op::kCallNative;
    if (follows_native) stack.push_back((&poll)[-1].wide<Function*>());
    for (; frame != nullptr; frame = vm::CallerOf(frame)) {
      const Function* function = &vm::FunctionOf(frame);
      if (!function->name.empty() && (stack.empty() || stack.back() != function))
        stack.push_back(function);
    }
    Flame* flame = &all_;
    flame->samples += samples;
    for (size_t depth = 0; depth < std::min(stack.size(), kMaxDepth); ++depth) {
      flame = &flame->callees[LabelOf(*stack[stack.size() - 1 - depth])];
      flame->samples += samples;
    }
  }

 private:
  void Finish() override { Write(Draw(all_, title_)); }

  std::string title_;
  Flame all_;
};

Profile* profile = nullptr;  // It lasts until the process ends.

bool ExitIfAsked() {
  if (stop_signal != 0) Context::Current().Exit(kStatusAfterSignal + stop_signal);
  return false;
}

void Sample(const Slot* frame, const bytecode::Instruction& poll) {
  if (const int samples = ticks.exchange(0); samples > 0) profile->Add(frame, poll, samples);
  ExitIfAsked();
}

void OnSignal(int signal) {
  sched::is_poll_due = 1;
  if (signal == SIGPROF) {
    ++ticks;
    return;
  }
  stop_signal = signal;
  std::signal(signal, SIG_DFL);  // A second one does not wait.
  fw_uv_wake();
}

}  // namespace

void StartProfile(const std::string& path, std::string title) {
  profile = new Profile(path, std::move(title));
  vm::state.sampler = Sample;
  sched::AddIdleHook(ExitIfAsked);
  for (const int signal : {SIGPROF, SIGINT, SIGTERM}) std::signal(signal, OnSignal);
  const itimerval timer{{0, kTickMicroseconds}, {0, kTickMicroseconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace fw::cmd
