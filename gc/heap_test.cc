// What counts as a reference, and what allocation promises.

#include "gc/heap.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "gc/poison.h"
#include "gc/testing.h"

namespace fw::gc {
namespace {

constexpr std::array<size_t, 9> kSizes{8, 24, 256, 257, 520, 5000, 8192, 8193, 100'000};

bool IsZero(Cell* cell, size_t bytes) {
  const std::span words(SlotsOf(cell), (bytes - sizeof(Cell)) / sizeof(Word));
  return std::ranges::all_of(words, [](Word word) { return word == 0; });
}

TEST(Allocation, CellSizesFitTheRequestAndAreStable) {
  for (size_t bytes = sizeof(Cell); bytes < 3 * kPageBytes; ++bytes) {
    const size_t size = CellSizeFor(bytes);
    ASSERT_GE(size, bytes);
    ASSERT_LE(size, 2 * bytes);
    ASSERT_EQ(size % kGranule, 0);
    ASSERT_EQ(CellSizeFor(size), size);
  }
}

TEST(Allocation, ReusedCellsAreZeroed) {
  TestHeap heap;
  for (const size_t bytes : kSizes) {
    for (int i = 0; i < 300; ++i) {
      Cell* cell = Allocate(&kBytes, bytes);
      ASSERT_TRUE(IsZero(cell, CellSizeFor(bytes))) << bytes;
      std::memset(SlotsOf(cell), 0xFF, CellSizeFor(bytes) - sizeof(Cell));
      if (i % 7 == 0) heap.Keep(cell);
      if (i % 50 == 0) CollectYoung();
    }
  }
}

TEST(Allocation, AnAbsurdSizeThrows) {
  const TestHeap heap;
  EXPECT_THROW(Allocate(&kBytes, SIZE_MAX), std::bad_alloc);
  EXPECT_THROW(AllocateUnzeroed(&kBytes, kMaxHeapBytes), std::bad_alloc);
}

TEST(Allocation, ALargeCellGrowsOnlyIntoFreePages) {
  TestHeap heap;
  Cell* first = heap.Keep(Allocate(&kReferences, 2 * kPageBytes));
  ASSERT_TRUE(TryExtend(first, 4 * kPageBytes));
  EXPECT_TRUE(IsZero(first, 4 * kPageBytes));
  Cell* held = Allocate(&kBytes, 3 * kPageBytes);
  Store(&SlotsOf(first)[3 * kPageBytes / sizeof(Word)], AddressOf(held));
  EXPECT_FALSE(TryExtend(first, 5 * kPageBytes));

  const bool& dead = heap.Watch(held);
  Collect();
  EXPECT_FALSE(dead);
  EXPECT_EQ(LiveBytes(), 7 * kPageBytes);
}

TEST(References, AnyByteOfACellKeepsItAndNotItsNeighbour) {
  for (const size_t bytes : kSizes) {
    for (const size_t offset : {size_t{0}, size_t{3}, CellSizeFor(bytes) - 1}) {
      TestHeap heap;
      Cell* cell = Allocate(&kBytes, bytes);
      const bool& dead = heap.Watch(cell);
      heap.roots.push_back(AddressOf(cell) + offset);
      const bool& neighbour_dead = heap.Watch(Allocate(&kBytes, bytes));
      Collect();
      EXPECT_FALSE(dead) << bytes << " at " << offset;
      EXPECT_TRUE(neighbour_dead) << bytes << " at " << offset;
    }
  }
}

TEST(References, PackedOnesCountWhateverTheirLowBits) {
  TestHeap heap;
  Cell* cell = Allocate(&kBytes, 32);
  const bool& dead = heap.Watch(cell);
  const Word packed = Pack(cell) | ((Word{1} << kPackedShift) - 1);
  EXPECT_GE(Pack(cell), kLowestPacked);
  EXPECT_EQ(Unpack(packed), cell);

  heap.roots = {packed};
  Collect();
  EXPECT_FALSE(dead);

  heap.roots = {packed | Word{1} << 63};
  Collect();
  EXPECT_TRUE(dead);
}

TEST(References, WordsThatPointAtNoCellAreIgnored) {
  TestHeap heap;
  const Word freed = AddressOf(NewNode());
  heap.Keep(NewNode());
  Collect();
  const Word base = AddressOf(fast.base);
  heap.roots.insert(heap.roots.end(), {0, 1, ~Word{0}, INT64_MAX, freed, freed + 2 * sizeof(Node),
                                       base, base - 1, base + 100 * kMiB, AddressOf(&heap)});
  Collect();
  EXPECT_EQ(LiveBytes(), sizeof(Node));
}

// An element is a number, a reference, and two tagged pairs.
constexpr std::array kMixedRuns{Run{.offset = 8},
                                Run{.offset = 16, .count = 2, .stride = 16, .tagged = true}};
constexpr Layout kMixed{.element_size = 48, .runs = kMixedRuns};

class MixedElements : public testing::TestWithParam<std::tuple<size_t, Scope>> {};

TEST_P(MixedElements, AreTracedPrecisely) {
  const auto [elements, scope] = GetParam();
  TestHeap heap;
  Cell* holder = heap.Keep(Allocate(&kMixed, sizeof(Cell) + elements * kMixed.element_size));
  Collect();
  for (size_t i = 0; i < elements; ++i) {
    Word* element = SlotsOf(holder) + i * 6;
    element[2] = kFirstReferenceTag - 1;
    element[4] = kFirstReferenceTag;
    for (const int slot : {0, 1, 3, 5}) Store(&element[slot], AddressOf(NewNode()));
  }
  StartCollection(scope);
  while (ContinueCollection(1000)) {
  }
  const size_t holder_bytes = CellSizeFor(sizeof(Cell) + elements * kMixed.element_size);
  EXPECT_EQ(LiveBytes(), holder_bytes + 2 * elements * sizeof(Node));
}

INSTANTIATE_TEST_SUITE_P(References, MixedElements,
                         testing::Combine(testing::Values(1, 10, 11, 150, 3000),
                                          testing::Values(Scope::kYoung, Scope::kAll)));

TEST(References, SlackAfterTheLastElementIsIgnored) {
  TestHeap heap;
  Cell* holder = heap.Keep(Allocate(&kMixed, 80));
  Store(&SlotsOf(holder)[7], AddressOf(NewNode()));
  Collect();
  EXPECT_EQ(LiveBytes(), 80);
}

TEST(Barrier, AcceptsSlotsOutsideTheHeap) {
  TestHeap heap;
  Node* local = nullptr;
  Node* node = heap.Keep(NewNode(7));
  StartCollection(Scope::kAll);
  while (ContinueCollection(1)) Store(&local, node);
  EXPECT_EQ(local->value, 7);
}

TEST(Poison, CoversDeadCells) {
  if (!kPoisons) GTEST_SKIP() << "needs AddressSanitizer";
  TestHeap heap;
  heap.Keep(NewNode());
  const volatile Word* value = &NewNode()->value;
  Collect();
  EXPECT_DEATH(static_cast<void>(*value), "use-after-poison");
}

}  // namespace
}  // namespace fw::gc
