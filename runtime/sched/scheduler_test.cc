#include "runtime/sched/scheduler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "runtime/sched/roots.h"
#include "runtime/sched/task_end.h"
#include "runtime/sched/testing.h"

// Tasks that a run leaves unfinished are never unwound.
extern "C" const char* __lsan_default_options() { return "detect_leaks=0"; }

namespace fw::sched {
namespace {

using ::testing::ElementsAre;
using testing::Go;
using ::testing::IsEmpty;
using testing::RunMain;
using ::testing::UnorderedElementsAre;

int64_t fake_now;
std::vector<int64_t> waits;
std::function<void()> on_wait;

void Advance(int64_t nanoseconds) {
  waits.push_back(nanoseconds);
  fake_now += std::max<int64_t>(nanoseconds, 0);
}

void FakeWaiter(long long nanoseconds) {
  Advance(nanoseconds);
  on_wait();
}

class SchedulerTest : public ::testing::Test {
 protected:
  SchedulerTest() {
    fake_now = 0;
    waits.clear();
    SetClock({[] { return fake_now; }, Advance});
    fw_sched_set_waiter(nullptr);
    unsetenv("FW_WAKE_ALL");
  }

  void SetWaiter(std::function<void()> body) {
    on_wait = std::move(body);
    fw_sched_set_waiter(FakeWaiter);
  }

  std::string log_;
  WaitList list_;
  WaitList io_{WaitList::WokenBy::kIo};
};

// Yields with `depth` frames and slots in use, and checks that they all come back.
void YieldAtDepth(int depth, Word seed, int64_t sleep = 0) {
  volatile Word local = seed + depth;
  Word* slot = stack.slots_top++;
  *slot = ~local;
  if (depth == 0) {
    sleep > 0 ? Sleep(sleep) : Yield();
  } else {
    YieldAtDepth(depth - 1, seed, sleep);
  }
  EXPECT_EQ(Word{local}, seed + depth);
  EXPECT_EQ(*slot, ~(seed + depth));
  EXPECT_EQ(--stack.slots_top, slot);
}

TEST_F(SchedulerTest, HoldsTasksBackUntilMainEnds) {
  RunMain([&] {
    Go([&] { log_ += "task "; });
    Yield();
    Sleep(5);
    EXPECT_FALSE(OthersCouldRun());
    log_ += "main ";
  });
  EXPECT_EQ(log_, "main task ");
}

TEST_F(SchedulerTest, ReleasedTasksTakeTurnsInOrder) {
  const Outcome outcome = RunMain([&] {
    for (char name : {'a', 'b'}) {
      Go([this, name] {
        for (int i = 0; i < 2; ++i, Yield()) log_ += name;
      });
    }
    ReleaseTasks();
    EXPECT_TRUE(OthersCouldRun());
    Yield();
    log_ += 'm';
  });
  EXPECT_EQ(outcome, Outcome::kFinished);
  EXPECT_EQ(log_, "abmab");
}

TEST_F(SchedulerTest, FramesAndSlotsSurviveEviction) {
  int finished = 0;
  RunMain([&] {
    for (int i = 0; i < 200; ++i) {
      Go([&finished, i] {
        for (int round = 0; round < 5 + i % 7; ++round) YieldAtDepth((i * round * 37) % 400, i);
        ++finished;
      });
    }
  });
  EXPECT_EQ(finished, 200);
}

TEST_F(SchedulerTest, ACrowdsFramesSurvivePacking) {
  int finished = 0;
  RunMain([&] {
    for (int i = 0; i < 5000; ++i) {
      Go([&finished, i] {
        for (int round = 0; round < 3; ++round)
          YieldAtDepth((i + round) % 7, i, /*sleep=*/1 + i % 3);
        ++finished;
      });
    }
  });
  EXPECT_EQ(finished, 5000);
}

TEST_F(SchedulerTest, GivesBackPagesAfterDeepRecursion) {
  const auto is_resident = [](Word* address) {
    unsigned char resident = 0;
    mincore(reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(address) & ~4095), 1, &resident);
    return resident != 0;
  };
  RunMain([&] {
    YieldAtDepth(300'000, 1);
    EXPECT_TRUE(is_resident(stack.origin - 250'000) && is_resident(stack.origin + 250'000));
    Sleep(1);
    EXPECT_FALSE(is_resident(stack.origin - 250'000) || is_resident(stack.origin + 250'000));
  });
}

TEST_F(SchedulerTest, SleepsExactlyToEachDeadlineWithoutAWaiter) {
  RunMain([&] {
    for (int64_t time : {30, 10, 0, -5}) Go([time] { EXPECT_EQ(Sleep(time), Wake::kReady); });
  });
  EXPECT_THAT(waits, ElementsAre(10, 20));
}

TEST_F(SchedulerTest, SleepersWakeByDeadlineThenArrivalDespiteCancellations) {
  std::mt19937 random(7);
  std::vector<std::pair<int64_t, int>> woken;
  std::vector<Task*> sleepers;
  RunMain([&] {
    ReleaseTasks();
    for (int i = 0; i < 3000; ++i) {
      sleepers.push_back(Go([&woken, i, time = static_cast<int64_t>(1 + random() % 40)] {
        if (Sleep(time) == Wake::kReady) woken.emplace_back(time, i);
      }));
      Yield();
      if (i % 3 == 2) Cancel(sleepers[i - random() % 3]);
    }
  });
  EXPECT_EQ(woken.size(), 2000);
  EXPECT_TRUE(std::ranges::is_sorted(woken));
}

TEST_F(SchedulerTest, HundredThousandTasksSleepAtOnce) {
  int woken = 0;
  RunMain([&] {
    for (int i = 0; i < 100'000; ++i) Go([&] { woken += Sleep(1) == Wake::kReady; });
  });
  EXPECT_EQ(woken, 100'000);
  EXPECT_THAT(waits, ElementsAre(1));
}

TEST_F(SchedulerTest, HugeTimesSaturate) {
  fake_now = 5;
  EXPECT_EQ(DeadlineAfter(FromMilliseconds(INT64_MAX / 1000)), kNever);
}

TEST_F(SchedulerTest, ListsWakeInOrderOfArrival) {
  RunMain([&] {
    for (char name : {'a', 'b', 'c'}) Go([this, name] { Park(list_), log_ += name; });
    Go([&] {
      list_.WakeOne();
      Yield();
      log_ += '-';
      list_.WakeAll();
    });
  });
  EXPECT_EQ(log_, "a-bc");
}

TEST_F(SchedulerTest, AWaitOnSeveralListsLeavesThemAll) {
  WaitList other;
  const Outcome outcome = RunMain([&] {
    Go([&] { other.WakeOne(); });
    ReleaseTasks();
    EXPECT_EQ(Park({{&list_, &other, &list_}}, 50), Wake::kReady);
    EXPECT_TRUE(list_.empty());
    EXPECT_EQ(Park(list_, 70), Wake::kTimedOut);
    EXPECT_TRUE(list_.empty());
  });
  EXPECT_EQ(outcome, Outcome::kFinished);
  EXPECT_THAT(waits, ElementsAre(70));
}

TEST_F(SchedulerTest, CancellationEndsThisWaitAndEveryLaterOne) {
  std::vector<Wake> wakes;
  RunMain([&] {
    Task* victim = Go([&] { wakes = {Park(list_), Sleep(1), Yield()}; });
    Go([victim] { Cancel(victim); });
  });
  EXPECT_THAT(wakes, ElementsAre(Wake::kCancelled, Wake::kCancelled, Wake::kCancelled));
}

TEST_F(SchedulerTest, AWakeIsNotLostToALaterCancellation) {
  std::vector<Wake> wakes;
  RunMain([&] {
    Task* victim = Go([&] { wakes = {Park(list_), Park(list_)}; });
    Go([this, victim] { list_.WakeOne(), Cancel(victim); });
  });
  EXPECT_THAT(wakes, ElementsAre(Wake::kReady, Wake::kCancelled));
}

TEST_F(SchedulerTest, StopResumesNoOtherTask) {
  const Outcome outcome = RunMain([&] {
    Go([] { Stop(); });
    Go([&] { log_ += "late"; });
  });
  EXPECT_EQ(outcome, Outcome::kStopped);
  EXPECT_EQ(log_, "");
}

TEST_F(SchedulerTest, BackgroundTasksDoNotKeepTheRunAlive) {
  SetWaiter([] { FAIL() << "nothing is worth waiting for"; });
  EXPECT_EQ(RunMain([&] { SetBackground(true), Park(io_); }), Outcome::kFinished);
}

TEST_F(SchedulerTest, BlocksWithoutLimitOnlyForIo) {
  SetWaiter([&] { io_.WakeAll(); });
  EXPECT_EQ(RunMain([&] { Park(io_), Park(list_); }), Outcome::kDeadlock);
  EXPECT_THAT(waits, ElementsAre(-1));
}

TEST_F(SchedulerTest, TimersAndIoProgressWhileTasksYield) {
  int pending = 2;
  SetWaiter([&] { fw_sched_wake_io(); });
  RunMain([&] {
    Go([&] { fw_sched_park_io(), --pending; });
    Go([&] { Sleep(1'000'000), --pending; });
    for (int i = 0; i < 2; ++i) {
      Go([&] {
        while (pending > 0) Yield(), fake_now += 1000;
      });
    }
  });
  EXPECT_THAT(waits, ::testing::Each(0));
  EXPECT_LE(waits.size(), 12);
}

TEST_F(SchedulerTest, AnEventResumesOnlyItsOwnTaskUnlessToldOtherwise) {
  for (const bool wake_all : {false, true}) {
    setenv("FW_WAKE_ALL", wake_all ? "1" : "0", 1);
    WaitList idle(WaitList::WokenBy::kIo);
    int resumed = 0;
    SetWaiter([&] { waits.back() < 0 ? io_.WakeAll() : void(); });
    RunMain([&] {
      for (int i = 0; i < 10; ++i) Go([&] { Park(idle), ++resumed; });
      Go([&] { Park(io_), Yield(), Stop(); });
    });
    EXPECT_EQ(resumed, wake_all ? 10 : 0);
  }
}

TEST_F(SchedulerTest, IdleHookRunsUntilItHasNoMoreWork) {
  static int slices;
  slices = 3;
  const IdleHook hook = [] { return --slices > 0; };
  SetWaiter([] {});
  AddIdleHook(hook);
  RunMain([] { Sleep(9); });
  RemoveIdleHook(hook);
  EXPECT_THAT(waits, ElementsAre(0, 0, 9));
}

TEST_F(SchedulerTest, IdleHookCanAskToBeCalledAgainLater) {
  const IdleHook hook = [] {
    RecallIdleHooksAfter(4);
    return false;
  };
  SetWaiter([] {});
  AddIdleHook(hook);
  RunMain([] { Sleep(9); });
  RemoveIdleHook(hook);
  EXPECT_THAT(waits, ElementsAre(4, 4, 1));
}

TEST_F(SchedulerTest, SpawningPastTheMemoryLimitThrows) {
  RunMain([] {
    SetMemoryLimit(0);
    const std::vector<Word> words(1000);
    EXPECT_THROW(Spawn([] {}, words), std::bad_alloc);
    SetMemoryLimit(SIZE_MAX);
  });
}

TEST_F(SchedulerTest, AStackThatCannotBeSavedEndsTheRun) {
  const Outcome outcome = RunMain([] {
    for (int i = 0; i < 100; ++i) Go([] { YieldAtDepth(1000, 0); });
    SetMemoryLimit(0);
  });
  SetMemoryLimit(SIZE_MAX);
  EXPECT_EQ(outcome, Outcome::kOutOfMemory);
}

// Records the first slot of each task, which these tests use as its name.
struct Names final : TaskVisitor {
  void Visit(const TaskWords& task) override { seen.push_back(task.slots[0]); }
  std::vector<Word> Take() { return std::exchange(seen, {}); }

  std::vector<Word> seen;
};

void SleepForFirstSlot() {
  Sleep(stack.origin[0]);
  Sleep(1000);
}

TEST_F(SchedulerTest, DeadlockedTasksCanBeReadOnOrOffTheirStacks) {
  const Outcome outcome = RunMain([] {
    for (Word name = 0; name < 3000; ++name) Spawn([] { Park({}, kNever); }, {{name}});
  });
  ASSERT_EQ(outcome, Outcome::kDeadlock);
  Names names;
  BeginScan(names);
  ContinueScan(SIZE_MAX);
  std::ranges::sort(names.seen);
  ASSERT_EQ(names.seen.size(), 3000);
  for (Word name = 0; name < 3000; ++name) EXPECT_EQ(names.seen[name], name);
}

TEST_F(SchedulerTest, OnlyTasksThatRanAreVisitedAgain) {
  Names names;
  const auto scan_changed = [&] {
    BeginScanOfChanged(names);
    ContinueScan(SIZE_MAX);
  };
  RunMain([&] {
    ReleaseTasks();
    for (Word name : {10, 20}) Spawn(SleepForFirstSlot, {{name}});
    Yield();
    scan_changed();
    EXPECT_THAT(names.Take(), UnorderedElementsAre(10, 20));
    scan_changed();
    EXPECT_THAT(names.Take(), IsEmpty());
    Sleep(15);
    scan_changed();
    EXPECT_THAT(names.Take(), ElementsAre(10));
  });
}

TEST_F(SchedulerTest, EndHooksRunNewestFirstAndMayWait) {
  struct Hook final : TaskEndHook {
    Hook(std::string& order, char name) : order(order), name(name) {}
    void OnTaskEnd() noexcept override {
      Sleep(1);
      order += name;
    }
    std::string& order;
    char name;
  };
  std::string order;
  Hook older(order, 'a');
  Hook newer(order, 'b');
  RunMain([&] {
    older.Attach();
    std::make_unique<Hook>(order, 'x')->Attach();
    newer.Attach();
    order += "end ";
  });
  RunMain([] {});
  EXPECT_EQ(order, "end ba");
}

TEST_F(SchedulerTest, AScanVisitsEachTaskOnceAndBeforeItResumes) {
  Names names;
  RunMain([&] {
    ReleaseTasks();
    for (Word name : {10, 20, 30}) Spawn(SleepForFirstSlot, {{name}});
    Yield();
    BeginScan(names);
    Spawn(SleepForFirstSlot, {{40}});
    Sleep(15);
    EXPECT_THAT(names.Take(), ElementsAre(10));
    while (!ContinueScan(1)) Yield();
    EXPECT_THAT(names.Take(), UnorderedElementsAre(20, 30));
  });
  EXPECT_THAT(names.seen, IsEmpty());
}

}  // namespace
}  // namespace fw::sched
