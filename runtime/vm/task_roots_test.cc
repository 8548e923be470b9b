#include "runtime/vm/task_roots.h"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <utility>

#include "gc/heap.h"
#include "runtime/sched/testing.h"

namespace fw::vm {
namespace {

using gc::Word;
using sched::testing::Go;
using sched::testing::RunMain;

constexpr gc::Layout kPlain;
constexpr std::array kOneReference{gc::Run{}};
constexpr gc::Layout kHolder{.runs = kOneReference};

struct Box : gc::Cell {
  Word value;
};

Box* NewBox(Word value, const gc::Layout& layout = kPlain) {
  auto* box = static_cast<Box*>(gc::Allocate(&layout, sizeof(Box)));
  box->value = value;
  return box;
}

Word ValueAt(Word address) { return reinterpret_cast<Box*>(address)->value; }

// Stress mode overwrites a dead cell, so a lost box has the wrong value.
class TaskRootsTest : public testing::Test {
  gc::Heap heap_{{.stress = true, .verify = true}};
  TaskRoots roots_{heap_};
};

TEST_F(TaskRootsTest, LocalsOfRunningAndParkedTasksSurvive) {
  Word sum = 0;
  RunMain([&] {
    for (Word task = 0; task < 200; ++task) {
      Go([&sum, task] {
        for (int round = 0; round < 20; ++round) {
          const Box* before_yield = NewBox(task);
          sched::Yield();
          const Box* after_yield = NewBox(1);
          NewBox(0);
          sum += before_yield->value + after_yield->value;
        }
      });
    }
  });
  EXPECT_EQ(sum, 20 * (200 * 201 / 2));
}

TEST_F(TaskRootsTest, ArgumentsOfUnstartedTasksSurvive) {
  static Word sum;
  sum = 0;
  RunMain([] {
    for (Word i = 1; i <= 100; ++i) {
      sched::Spawn([] { sum += ValueAt(sched::stack.origin[0]); },
                   {{reinterpret_cast<Word>(NewBox(i))}});
    }
    gc::Collect();
  });
  EXPECT_EQ(sum, 5050);
}

// The new holder is never scanned in this cycle, so the box lives only if its task was.
void MoveArgumentToHeapAndCheck() {
  Box* holder = NewBox(0, kHolder);
  gc::Store(&holder->value, std::exchange(sched::stack.origin[0], 0));
  gc::ContinueCollection(SIZE_MAX);
  EXPECT_EQ(ValueAt(holder->value), 42);
}

[[gnu::noinline]] void SpawnWithBoxes() {
  for (int i = 0; i < 10; ++i) {
    sched::Spawn(MoveArgumentToHeapAndCheck, {{reinterpret_cast<Word>(NewBox(42))}});
  }
}

TEST(TaskRoots, ATaskIsScannedBeforeItResumes) {
  for (const gc::Scope scope : {gc::Scope::kYoung, gc::Scope::kAll}) {
    gc::Heap heap({.verify = true});
    const TaskRoots roots(heap);
    RunMain([scope] {
      SpawnWithBoxes();
      gc::StartCollection(scope);
      while (!gc::fast.marking) gc::ContinueCollection(1);
    });
    EXPECT_FALSE(gc::fast.marking);
  }
}

size_t SlicesFor(gc::Scope scope) {
  gc::StartCollection(scope);
  size_t slices = 1;
  while (gc::ContinueCollection(size_t{64} * 1024)) ++slices;
  return slices;
}

TEST(TaskRoots, ParkedTasksAreScannedInSlicesAndOnlyOnceByMinorCycles) {
  gc::Heap heap({});
  const TaskRoots roots(heap);
  sched::WaitList gate;
  RunMain([&] {
    for (int i = 0; i < 20'000; ++i) Go([&] { sched::Park(gate); });
    sched::ReleaseTasks();
    sched::Yield();
    EXPECT_GT(SlicesFor(gc::Scope::kYoung), 10);
    EXPECT_EQ(SlicesFor(gc::Scope::kYoung), 1);
    EXPECT_GT(SlicesFor(gc::Scope::kAll), 10);
    gate.WakeAll();
  });
}

TEST(TaskRoots, ACycleEndsWhileTheProgramSleeps) {
  gc::Heap heap({});
  const TaskRoots roots(heap);
  RunMain([] {
    gc::StartCollection(gc::Scope::kAll);
    while (gc::GetStatistics().major_cycles == 0) sched::Sleep(1'000'000);
  });
  EXPECT_EQ(gc::GetStatistics().major_cycles, 1);
}

}  // namespace
}  // namespace fw::vm
