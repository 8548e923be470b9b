// Parked tasks in order of deadline, ties in order of arrival.
//
// Invariant: a task is in the list or the heap exactly when its `timer` says so. Most deadlines
// arrive in order, and cost a list append; only the rest pay for the heap.

#pragma once

#include <cstdint>
#include <vector>

#include "runtime/sched/task.h"

namespace fw::sched {

class Deadlines {
 public:
  bool empty() const { return first_ == nullptr && heap_.empty(); }
  // There must be one.
  Task* Earliest() const;

  // Makes room for `count` tasks, so that Add never allocates. Throws std::bad_alloc.
  void Reserve(size_t count) {
    if (heap_.capacity() < count) heap_.reserve(2 * count);
  }
  void Add(Task* task, int64_t deadline);
  void Remove(Task* task);

 private:
  struct HeapEntry {
    bool Precedes(const HeapEntry& other) const {
      return deadline != other.deadline ? deadline < other.deadline : arrival < other.arrival;
    }

    int64_t deadline;
    uint64_t arrival;
    Task* task;
  };

  void Place(size_t index, HeapEntry entry);
  void Sift(size_t hole, HeapEntry entry);

  Task* first_ = nullptr;
  Task* last_ = nullptr;
  std::vector<HeapEntry> heap_;
  int64_t latest_in_heap_ = 0;
  uint64_t arrivals_ = 0;
};

}  // namespace fw::sched
