#include "runtime/io/loop.h"

#include <sys/resource.h>

#include <atomic>
#include <mutex>
#include <semaphore>
#include <stdexcept>
#include <thread>

#include "runtime/io/handle.h"
#include "runtime/io/lifetime.h"
#include "runtime/io/pool.h"
#include "runtime/io/testing.h"

namespace fw::io::testing {
namespace {

TEST(Loop, IsNotMadeForALoneTask) {
  UseFreshProcesses();
  const auto script = [] {
    RunTasks([] {
      sched::Sleep(kMillisecond);
      EXPECT_TRUE(RunBlocking([] { return kOk; }).ok());
    });
    Exit(fw_uv_ready() ? 1 : 0);
  };
  EXPECT_EXIT(script(), ::testing::ExitedWithCode(0), "");
}

TEST(Loop, IsRefusedWhenDescriptorsAreShort) {
  UseFreshProcesses();
  const auto script = [] {
    const rlimit limit{4, 4};
    setrlimit(RLIMIT_NOFILE, &limit);
    _exit(fw_uv_loop() == nullptr ? 0 : 1);
  };
  EXPECT_EXIT(script(), ::testing::ExitedWithCode(0), "");
}

// A wait of under a millisecond is often due before libuv polls.
TEST(Loop, ShortSleepsAllEndAndNoneEarly) {
  ASSERT_NE(fw_uv_loop(), nullptr);
  RunTasks([] {
    for (int i = 0; i < 300; ++i) {
      const int64_t start = sched::Now();
      sched::Sleep(i * 3000);
      ASSERT_GE(sched::Now() - start, i * 3000);
    }
  });
}

// A slow timer's callback runs first, so the bound is armed well before the loop looks at it.
TEST(Loop, ABoundThatIsDueBeforeThePollEndsTheIteration) {
  static bool has_spun;
  const Handle<uv_timer_t> slow = std::move(MakeHandle(&has_spun, uv_timer_init).value());
  const auto spin = [](uv_timer_t* timer) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    uv_update_time(timer->loop);
    has_spun = true;
  };
  uv_timer_start(slow.get(), spin, 0, 0);
  RunLoopOnce(kMillisecond);
  EXPECT_TRUE(has_spun);
}

TEST(Loop, ASleepTakesFewIterationsOfTheLoop) {
  static int iterations;
  ASSERT_NE(fw_uv_loop(), nullptr);
  fw_sched_set_waiter([](long long nanoseconds) { ++iterations, RunLoopOnce(nanoseconds); });
  RunTasks([] {
    for (int i = 0; i < 20; ++i) sched::Sleep(kMillisecond * 3 / 2);
  });
  fw_sched_set_waiter(RunLoopOnce);
  EXPECT_LE(iterations, 60);
}

TEST(Loop, DoesNotHideADeadlock) {
  ASSERT_NE(fw_uv_loop(), nullptr);
  EXPECT_EQ(sched::Run([] { sched::Park({}, sched::kNever); }, {}), sched::Outcome::kDeadlock);
}

TEST(Loop, AnotherThreadCanWakeIt) {
  ASSERT_NE(fw_uv_loop(), nullptr);
  std::atomic<bool> done = false;
  const std::jthread other([&] { done = true, fw_uv_wake(); });
  RunTasks([&] {
    while (!done) fw_sched_park_io();
  });
}

TEST(Pool, TenThousandJobsEachWakeTheirTask) {
  int64_t sum = 0;
  RunTasks([&] {
    for (int i = 1; i <= 10'000; ++i) {
      Go([&sum, i] { sum += RunBlocking([i] { return Expected(i); }).value(); });
    }
  });
  EXPECT_EQ(sum, 50'005'000);
}

TEST(Pool, AJobFinishesWhileOtherTasksOnlyYield) {
  bool done = false;
  RunTasks([&] {
    Go([&] { done = RunBlocking([] { return kOk; }).ok(); });
    while (!done) sched::Yield();
  });
}

TEST(Pool, ACancelledTaskLeavesItsJobBehind) {
  const auto gate = std::make_shared<std::binary_semaphore>(0);
  RunTasks([&] {
    sched::Task* reader = Go([&] {
      const auto work = [gate] { return gate->acquire(), Expected(std::string(100, 'x')); };
      EXPECT_EQ(RunBlocking(work).status(), kCancelled);
    });
    sched::Yield();
    sched::Cancel(reader);
    sched::Yield();
    gate->release();
    while (jobs_in_flight > 0) sched::Sleep(kMillisecond);
  });
  EXPECT_EQ(gate.use_count(), 1);
}

TEST(Pool, AnExceptionReachesTheTask) {
  RunTasks([] {
    const auto job = RunOnPool([]() -> int { throw std::length_error("long"); });
    job->Await();
    EXPECT_THROW(job->result(), std::length_error);
  });
}

TEST(Exit, DoesNotWaitForABlockedJob) {
  UseFreshProcesses();
  const auto script = [] { RunTasks([] { RunOnPool(pause), Exit(3); }); };
  EXPECT_EXIT(script(), ::testing::ExitedWithCode(3), "");
}

TEST(Exit, RunningOutOfMemoryWhereNoneCanCatchItIsAnError) {
  UseFreshProcesses();
  const auto script = [] { std::thread([] { throw std::bad_alloc(); }).join(); };
  EXPECT_EXIT(script(), ::testing::ExitedWithCode(1), "Out of memory");
  std::once_flag once;
  EXPECT_EXIT(std::call_once(once, [] { throw std::bad_alloc(); }), ::testing::ExitedWithCode(1),
              "Out of memory");
}

TEST(Exit, AFailedFlushFailsTheRun) {
  struct FullDisk final : PendingOutput {
    bool FlushAtExit() override { return std::fputs("disk full", stderr), false; }
  };
  UseFreshProcesses();
  const auto script = [] {
    const FullDisk kept;
    std::make_unique<FullDisk>().reset();
    Exit(0);
  };
  EXPECT_EXIT(script(), ::testing::ExitedWithCode(1), "^disk full$");
}

}  // namespace
}  // namespace fw::io::testing

// Writing to a peer that has gone must be an error here too.
[[maybe_unused]] const bool kStarted = (fw::io::StartProcess(), true);
