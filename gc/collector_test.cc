// What is collected when, and the bounds on memory and on work.

#include "gc/collector.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "gc/poison.h"
#include "gc/testing.h"

namespace fw::gc {
namespace {

// Lengthens the list that hangs from the first root.
void GrowList(TestHeap& heap, size_t nodes) {
  if (heap.roots.empty()) heap.roots.push_back(0);
  for (size_t i = 0; i < nodes; ++i) {
    Node* node = NewNode(i);
    node->left = reinterpret_cast<Node*>(heap.roots[0]);
    heap.roots[0] = AddressOf(node);
  }
}

size_t SlicesFor(Scope scope, size_t work) {
  StartCollection(scope);
  size_t slices = 1;
  while (ContinueCollection(work)) ++slices;
  return slices;
}

TEST(Marking, FollowsAFiveMillionNodeList) {
  TestHeap heap;
  GrowList(heap, 5'000'000);
  Collect();
  EXPECT_EQ(LiveBytes(), 5'000'000 * sizeof(Node));
}

TEST(Marking, ScansALargeCellAndItsCardsInSlices) {
  TestHeap heap;
  Cell* array = heap.Keep(Allocate(&kReferences, 8 * kMiB));
  EXPECT_GE(SlicesFor(Scope::kAll, 64 * kKiB), 100);
  WillWrite(SlotsOf(array), 8 * kMiB - sizeof(Cell));
  EXPECT_GE(SlicesFor(Scope::kYoung, 64 * kKiB), 100);
  EXPECT_EQ(SlicesFor(Scope::kYoung, 64 * kKiB), 1);
}

TEST(Generations, AMinorCycleFreesOnlyYoungCells) {
  TestHeap heap;
  const bool& old_dead = heap.Watch(heap.Keep(NewNode()));
  CollectYoung();
  heap.roots.clear();
  const bool& young_dead = heap.Watch(NewNode());
  CollectYoung();
  EXPECT_TRUE(young_dead);
  EXPECT_FALSE(old_dead);
  Collect();
  EXPECT_TRUE(old_dead);
}

TEST(Generations, ADeadYoungCellOnADirtyCardKeepsNothing) {
  TestHeap heap;
  heap.Keep(NewNode());
  CollectYoung();
  Node* garbage = NewNode();
  Store(&garbage->left, NewNode());
  CollectYoung();
  EXPECT_EQ(LiveBytes(), sizeof(Node));
}

TEST(Finalizers, RunOnceAtDeathOrWithTheHeap) {
  int calls = 0;
  const auto count = [](void* counter) { ++*static_cast<int*>(counter); };
  {
    TestHeap heap;
    AddFinalizer(heap.Keep(NewNode()), count, &calls);
    AddFinalizer(NewNode(), count, &calls);
    Collect();
    Collect();
    EXPECT_EQ(calls, 1);
  }
  EXPECT_EQ(calls, 2);
}

TEST(ExternalMemory, CollectsAsItGrowsAndCountsAgainstTheLimit) {
  TestHeap heap({.max_bytes = 16 * kMiB});
  const bool& dead = heap.Watch(NewNode());
  ExternalMemory buffer;
  buffer.Resize(12 * kMiB);
  EXPECT_TRUE(dead);
  EXPECT_THROW(Allocate(&kBytes, 6 * kMiB), std::bad_alloc);
  buffer.Resize(4 * kMiB);
  EXPECT_NO_THROW(Allocate(&kBytes, 6 * kMiB));
}

TEST(Request, IsMetOnlyByAMajorCycleThatBeginsAfterIt) {
  TestHeap heap;
  const bool& dead = heap.Watch(heap.Keep(NewNode()));
  StartCollection(Scope::kAll);
  ContinueCollection(1);
  heap.roots.clear();
  RequestCollection();
  ContinueCollection(SIZE_MAX);
  while (CollectWhileIdle(/*program_ran=*/false)) continue;
  EXPECT_TRUE(dead);
  const size_t cycles = GetStatistics().major_cycles;
  CollectIfRequested();
  EXPECT_EQ(GetStatistics().major_cycles, cycles);
}

TEST(Pressure, BringsACollectionForward) {
  TestHeap heap;
  const bool& dead = heap.Watch(NewNode());
  AddPressure(64 * kMiB);
  EXPECT_FALSE(dead);
  Allocate(&kBytes, kPageBytes);
  EXPECT_TRUE(dead);
}

TEST(Batch, CollectsBeforeItsCellsAndAfterThem) {
  TestHeap heap;
  const bool& earlier_is_dead = heap.Watch(NewNode());
  {
    const Batch batch(8 * kMiB);
    EXPECT_TRUE(earlier_is_dead);
    GrowList(heap, 8 * kMiB / sizeof(Node));
    EXPECT_EQ(GetStatistics().pauses, 1);
  }
  Allocate(&kBytes, kPageBytes);
  EXPECT_EQ(GetStatistics().pauses, 2);
}

TEST(Batch, StillCollectsWhenRoomRunsOut) {
  TestHeap heap({.max_bytes = 16 * kMiB});
  const Batch batch(0);
  for (int i = 0; i < 64; ++i) Allocate(&kBytes, kMiB);
  EXPECT_GT(GetStatistics().major_cycles, 0);
}

TEST(Stress, FreesAnUnrootedCellWithinAFewAllocations) {
  TestHeap heap({.stress = true});
  int survived_the_next = 0;
  for (int i = 0; i < 1000; ++i) {
    const bool& dead = heap.Watch(NewNode());
    NewNode();
    survived_the_next += dead ? 0 : 1;
  }
  EXPECT_LT(survived_the_next, 600);
  EXPECT_GT(GetStatistics().major_cycles, 50);
}

TEST(Memory, GarbageStaysInAFewPages) {
  const TestHeap heap;
  for (int i = 0; i < 2'000'000; ++i) Allocate(&kBytes, 16 + i % 200);
  EXPECT_LE(GetStatistics().peak_heap_bytes, 2 * kMiB);
  EXPECT_EQ(GetStatistics().major_cycles, 0);
}

// The heap has only grown when the churn starts, so its old cells may double once.
TEST(Memory, PeakStaysNearTwiceTheLiveData) {
  constexpr size_t kCells = 200'000;
  TestHeap heap;
  Word* slots = SlotsOf(heap.Keep(Allocate(&kReferences, sizeof(Cell) + kCells * sizeof(Word))));
  for (size_t i = 0; i < 8 * kCells; ++i) {
    Store(&slots[i * 7919 % kCells], AddressOf(Allocate(&kReferences, 256)));
  }
  Collect();
  EXPECT_GT(LiveBytes(), 50 * kMiB);
  EXPECT_LE(GetStatistics().peak_heap_bytes, 5 * LiveBytes() / 2);
}

TEST(Memory, LargeCellsCannotOutrunTheCollector) {
  TestHeap heap;
  GrowList(heap, 2'000'000);
  heap.roots.push_back(0);
  for (int i = 0; i < 500; ++i) heap.roots[1] = AddressOf(AllocateUnzeroed(&kBytes, 4 * kMiB));
  Collect();
  EXPECT_LE(GetStatistics().peak_heap_bytes, 3 * LiveBytes());
}

size_t ResidentBytes(void* first, size_t bytes) {
  std::vector<unsigned char> pages(bytes / getpagesize());
  mincore(first, bytes, pages.data());
  return std::ranges::count(pages, 1) * getpagesize();
}

TEST(Memory, IsTakenWhenTouchedAndReturnedWhenDropped) {
  constexpr size_t kSize = 64 * kMiB;
  TestHeap heap;
  Cell* cell = Allocate(&kBytes, kSize);
  EXPECT_LT(ResidentBytes(cell, kSize), kSize / 8);
  std::memset(SlotsOf(cell), 1, kSize - sizeof(Cell));
  EXPECT_EQ(ResidentBytes(cell, kSize), kSize);
  Collect();
  EXPECT_LT(ResidentBytes(cell, kSize), kSize / 4);

  const std::span words(SlotsOf(Allocate(&kBytes, kSize)), kSize / sizeof(Word) - 1);
  EXPECT_EQ(std::ranges::count(words, 0), words.size());
}

TEST(Limit, RunningOutThrowsAndTheHeapStaysUsable) {
  TestHeap heap({.max_bytes = 16 * kMiB});
  EXPECT_THROW(GrowList(heap, SIZE_MAX), std::bad_alloc);
  EXPECT_GT(LiveBytes(), 15 * kMiB);
  heap.roots.clear();
  EXPECT_NE(Allocate(&kBytes, 15 * kMiB), nullptr);
  EXPECT_LE(GetStatistics().peak_heap_bytes, 16 * kMiB);
}

TEST(Limit, AGrowingStringReachesAGoodPartOfIt) {
  TestHeap heap({.max_bytes = 64 * kMiB});
  size_t size = 16;
  const auto grow = [&] {
    for (;; size *= 2) heap.roots = {Pack(AllocateUnzeroed(&kBytes, 2 * size))};
  };
  EXPECT_THROW(grow(), std::bad_alloc);
  EXPECT_EQ(size, 32 * kMiB);
}

[[noreturn]] void FillHeapInLittleAddressSpace() {
  const rlimit limit{.rlim_cur = 400 * kMiB, .rlim_max = 400 * kMiB};
  setrlimit(RLIMIT_AS, &limit);
  TestHeap heap;
  try {
    GrowList(heap, SIZE_MAX);
  } catch (const std::bad_alloc&) {
    _exit(LiveBytes() > 50 * kMiB ? 0 : 1);
  }
  std::abort();
}

TEST(Limit, ASmallerRangeIsReservedWhenAddressSpaceIsShort) {
  if (kPoisons) GTEST_SKIP() << "AddressSanitizer needs terabytes of address space";
  EXPECT_EXIT(FillHeapInLittleAddressSpace(), testing::ExitedWithCode(0), "");
}

TEST(Idle, ASmallQuietHeapAsksForNothing) {
  const TestHeap heap;
  NewNode();
  EXPECT_EQ(CollectWhileIdle(true), std::nullopt);
  EXPECT_EQ(GetStatistics().pauses, 0);
}

TEST(Idle, AMinorCycleThatIsNearlyDueIsDoneEarly) {
  const TestHeap heap;
  Allocate(&kBytes, 700 * kKiB);
  while (CollectWhileIdle(false)) {
  }
  EXPECT_EQ(GetStatistics().minor_cycles, 1);
}

TEST(Idle, ALargeHeapAsksForALaterLookOnlyIfTheProgramRan) {
  TestHeap heap;
  heap.Keep(Allocate(&kBytes, 64 * kMiB));
  Collect();
  EXPECT_EQ(CollectWhileIdle(false), std::nullopt);
  EXPECT_NE(CollectWhileIdle(true), std::nullopt);
}

}  // namespace
}  // namespace fw::gc
