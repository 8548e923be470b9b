#include "gc/pacer.h"

#include <gtest/gtest.h>

namespace fw::gc {
namespace {

using std::chrono::seconds;

constexpr Clock::time_point kStart{seconds(1000)};

HeapSizes Sizes(size_t old_bytes, size_t limit = kMaxHeapBytes) {
  return {.old_bytes = old_bytes, .held_bytes = old_bytes, .limit = limit};
}

Pacer AfterMajor(HeapSizes sizes, Clock::duration time_spent = {}) {
  Pacer pacer;
  pacer.EndCycle({.scope = Scope::kAll, .time_spent = time_spent}, sizes, kStart);
  return pacer;
}

TEST(Pacer, TheYoungGenerationGrowsWithSurvivalAndShrinksBack) {
  Pacer pacer;
  for (int i = 0; i < 6; ++i)
    pacer.EndCycle({.work = 4 * kMiB, .time_spent = kStart.time_since_epoch()}, Sizes(0), kStart);
  EXPECT_FALSE(pacer.CycleIsDue(7 * kMiB));
  for (int i = 0; i < 30; ++i) pacer.EndCycle({.work = 0}, Sizes(0), kStart);
  EXPECT_TRUE(pacer.CycleIsDue(Pacer::kMinYoungBytes));
}

TEST(Pacer, TheYoungGenerationStaysSmallIfItsCyclesAreCheap) {
  Pacer pacer;
  for (int i = 1; i < 9; ++i) {
    pacer.EndCycle({.work = 4 * kMiB, .time_spent = std::chrono::milliseconds(1)}, Sizes(0),
                   kStart + seconds(i));
  }
  EXPECT_TRUE(pacer.CycleIsDue(Pacer::kMinYoungBytes));
}

TEST(Pacer, AMajorCycleComesWhenALargeHeapHasGrownByHalf) {
  const Pacer pacer = AfterMajor(Sizes(100 * kMiB));
  EXPECT_EQ(pacer.ChooseScope(Sizes(149 * kMiB), kStart), Scope::kYoung);
  EXPECT_EQ(pacer.ChooseScope(Sizes(150 * kMiB), kStart), Scope::kAll);
}

TEST(Pacer, MinorCyclesAreSkippedForAWhileAfterOneHasPromotedGarbage) {
  Pacer pacer = AfterMajor(Sizes(4 * kMiB));
  pacer.EndCycle({.scope = Scope::kYoung}, Sizes(20 * kMiB), kStart);
  int majors = 0;
  for (; pacer.ChooseScope(Sizes(4 * kMiB), kStart) == Scope::kAll && majors < 100; ++majors)
    pacer.EndCycle({.scope = Scope::kAll}, Sizes(4 * kMiB), kStart);
  EXPECT_GT(majors, 5);
  EXPECT_LT(majors, 100);
}

TEST(Pacer, AMajorCycleComesSoonerNearTheLimit) {
  const Pacer pacer = AfterMajor(Sizes(100 * kMiB, 120 * kMiB));
  EXPECT_EQ(pacer.ChooseScope(Sizes(110 * kMiB), kStart), Scope::kAll);
}

TEST(Pacer, OnlyALargeHeapIsCollectedByTheClockAndRestsInProportion) {
  EXPECT_EQ(AfterMajor(Sizes(kMiB)).NextTimedMajor(Sizes(kMiB)), std::nullopt);
  const HeapSizes large = Sizes(100 * kMiB);
  EXPECT_EQ(AfterMajor(large).ChooseScope(large, kStart + seconds(1)), Scope::kYoung);
  EXPECT_EQ(AfterMajor(large).ChooseScope(large, kStart + seconds(2)), Scope::kAll);
  EXPECT_EQ(AfterMajor(large, seconds(1)).NextTimedMajor(large), kStart + seconds(25));
}

TEST(Pacer, TheDebtOfALargeCellIsPaidInOrdinarySlices) {
  Pacer pacer;
  pacer.BeginCycle(0, kStart);
  pacer.NoteAllocation(8 * kMiB);
  size_t paid = 0;
  while (pacer.SliceIsDue()) {
    const size_t work = pacer.TakeSlice(32, kStart);
    ASSERT_EQ(work, Pacer::kSliceWork);
    paid += work;
  }
  EXPECT_EQ(paid, 8 * kMiB * Pacer::kWorkPerByte);
}

}  // namespace
}  // namespace fw::gc
