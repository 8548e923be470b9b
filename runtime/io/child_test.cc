#include "runtime/io/child.h"

#include <sys/wait.h>

#include <csignal>

#include "runtime/io/lifetime.h"
#include "runtime/io/loop.h"
#include "runtime/io/signals.h"
#include "runtime/io/testing.h"

namespace fw::io::testing {
namespace {

Command Shell(const std::string& script) {
  return {.arguments = {"sh", "-c", script},
          .pipe_input = true,
          .pipe_output = true,
          .pipe_errors = true};
}

void AwaitNoChildren() {
  siginfo_t info;
  while (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0) sched::Sleep(kMillisecond);
}

TEST(Child, BothOutputsArriveWholeWhicheverFillsFirst) {
  int whole = 0;
  RunTasks([&] {
    for (int i = 0; i < 50; ++i) {
      Go([&] {
        auto run =
            RunToEnd(Shell("head -c 1000000 /dev/zero >&2; cat"), std::string(1'000'000, 'x'));
        whole += run.value().output.size() == 1'000'000 && run.value().errors.size() == 1'000'000;
      });
    }
  });
  EXPECT_EQ(whole, 50);
}

// A fork takes time in proportion to the heap.
TEST(Child, IsStartedWithoutForking) {
  static bool has_forked;
  pthread_atfork([] { has_forked = true; }, nullptr, nullptr);
  RunTasks([] { EXPECT_TRUE(RunToEnd({.arguments = {"true"}}, "").ok()); });
  EXPECT_FALSE(has_forked);
}

TEST(Child, ASignalIsNeverSuccess) {
  RunTasks([] {
    const Termination end = RunToEnd(Shell("kill -PIPE $$")).value().termination;
    EXPECT_EQ(end.signal, SIGPIPE);
    EXPECT_EQ(end.status, 128 + SIGPIPE);
    EXPECT_EQ(RunToEnd(Shell("exit 3"), std::string(1'000'000, 'x')).value().termination.status, 3);
  });
}

TEST(Child, MissingAndUnawaitedOnesLeakNothing) {
  RunTasks([] {
    RunToEnd(Shell("true"));
    const long before = OpenDescriptors();
    for (int i = 0; i < 200; ++i) {
      EXPECT_EQ(
          Child::Start({.arguments = {"/no/such/program"}, .pipe_output = true}).status().code(),
          ENOENT);
      EXPECT_TRUE(Child::Start({.arguments = {"true"}, .pipe_output = true}).ok());
    }
    AwaitNoChildren();
    EXPECT_EQ(OpenDescriptors(), before);
  });
}

TEST(Child, IsKilledWhenItsTaskIsCancelled) {
  RunTasks([] {
    sched::Task* task =
        Go([] { EXPECT_EQ(RunToEnd(Shell("exec sleep 999")).status(), kCancelled); });
    sched::Yield();
    sched::Cancel(task);
    AwaitNoChildren();
  });
}

TEST(SignalWatch, KeepsASignalUntilItIsTaken) {
  RunTasks([] {
    const auto watch = std::move(SignalWatch::Start(*SignalNumber("SIGUSR1")).value());
    raise(SIGUSR1);
    sched::Sleep(kMillisecond);
    EXPECT_EQ(watch->Await(), kOk);
    EXPECT_FALSE(SignalWatch::Start(SIGKILL).ok());
    EXPECT_FALSE(SignalNumber("SIGNOPE"));
  });
}

}  // namespace
}  // namespace fw::io::testing
