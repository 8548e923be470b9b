// A task's record, and the table that holds every one.
//
// Invariant: records never move and are never freed, only reused, so an index or a pointer into
// the table stays valid while tasks come and go.

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/sched/roots.h"
#include "runtime/sched/scheduler.h"

namespace fw::sched {

// One cache line: a million sleepers are a million of these.
class alignas(64) Task {
 public:
  enum class State : uint8_t { kFree, kNew, kRunnable, kParked };
  enum class Timer : uint8_t { kNone, kInOrder, kInHeap };

  bool started() const { return state > State::kNew; }

  Task* next = nullptr;  // In the ready queue, the in-order deadlines or the free list.
  union {
    Task* previous = nullptr;  // Timer::kInOrder
    size_t heap_index;         // Timer::kInHeap
  };
  int64_t deadline = 0;
  union {
    void* context = nullptr;  // Once started: its stack pointer.
    Entry entry;              // Until then.
  };
  Word* saved = nullptr;  // Its words while it is off its stack. Kept for the next eviction.
  WaitLink* links = nullptr;
  uint32_t slot_count = 0;
  uint32_t saved_capacity = 0;
  uint16_t scan_cycle = 0;
  uint8_t stack_index = 0;
  State state = State::kFree;
  Timer timer = Timer::kNone;
  Wake wake = Wake::kReady;
  uint8_t change_list = 0;  // Which of the two lists of changed tasks it is on, or 0.
  bool cancelled : 1 = false;
  bool shielded : 1 = false;
  bool background : 1 = false;
  bool has_end_hooks : 1 = false;
  bool packed : 1 = false;  // Whether `saved` is in the form of packing.h.
};
static_assert(sizeof(Task) == 64);

// First in, first out, linked through the tasks.
class TaskQueue {
 public:
  bool empty() const { return size_ == 0; }
  size_t size() const { return size_; }
  Task* front() const { return first_; }

  void Push(Task* task) {
    (size_++ == 0 ? first_ : last_->next) = task;
    last_ = task;
  }

  Task* Pop() {
    Task* task = first_;
    first_ = task->next;
    --size_;
    return task;
  }

 private:
  Task* first_ = nullptr;
  Task* last_ = nullptr;
  size_t size_ = 0;
};

class TaskTable {
 public:
  // Throws std::bad_alloc.
  Task* Add();
  void Remove(Task* task);

  size_t live() const { return live_; }
  size_t capacity() const { return blocks_.size() * kBlockSize; }
  Task& operator[](size_t index) { return blocks_[index / kBlockSize][index % kBlockSize]; }

  // Tells the collector's bookkeeping that `task` is about to run.
  void WillRun(Task* task) {
    ++slice_count_;
    if (task->scan_cycle != scan_cycle_) [[unlikely]]
      Scan(task);
    if (task->change_list != open_list_) [[unlikely]]
      NoteChanged(task);
  }

  uint64_t slice_count() const { return slice_count_; }

  void BeginScan(TaskVisitor& visitor);
  void BeginScanOfChanged(TaskVisitor& visitor);
  bool ContinueScan(size_t word_budget);
  void AbandonScan();

 private:
  static constexpr size_t kBlockSize = 64;

  void Grow();
  void NoteChanged(Task* task);
  size_t Scan(Task* task);
  size_t Visit(const Task& task);

  std::vector<Task*> blocks_;
  // These two have room for every record, so that a switch never allocates.
  std::vector<Task*> changed_;
  std::vector<Task*> unscanned_;  // What changed_ held when a scan of changed tasks began.
  uint8_t open_list_ = 1;         // The mark of the tasks in changed_: 1 and 2 alternately.
  uint64_t slice_count_ = 0;
  Task* free_ = nullptr;
  size_t live_ = 0;
  TaskVisitor* scanner_ = nullptr;
  size_t scan_position_ = SIZE_MAX;
  uint16_t scan_cycle_ = 0;
};

extern constinit TaskTable tasks;

}  // namespace fw::sched
