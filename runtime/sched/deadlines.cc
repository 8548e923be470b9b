#include "runtime/sched/deadlines.h"

#include <algorithm>

namespace fw::sched {

// On a tie the list's task came first: Add never appends a deadline that the heap might hold.
Task* Deadlines::Earliest() const {
  if (heap_.empty()) return first_;
  return first_ != nullptr && first_->deadline <= heap_[0].deadline ? first_ : heap_[0].task;
}

void Deadlines::Add(Task* task, int64_t deadline) {
  task->deadline = deadline;
  const bool after_list = last_ == nullptr || deadline >= last_->deadline;
  if (after_list && (heap_.empty() || deadline > latest_in_heap_)) {
    task->timer = Task::Timer::kInOrder;
    task->previous = last_;
    task->next = nullptr;
    (last_ == nullptr ? first_ : last_->next) = task;
    last_ = task;
    return;
  }
  latest_in_heap_ = heap_.empty() ? deadline : std::max(latest_in_heap_, deadline);
  task->timer = Task::Timer::kInHeap;
  heap_.emplace_back();
  Sift(heap_.size() - 1, {deadline, arrivals_++, task});
}

void Deadlines::Remove(Task* task) {
  if (task->timer == Task::Timer::kInOrder) {
    (task->previous == nullptr ? first_ : task->previous->next) = task->next;
    (task->next == nullptr ? last_ : task->next->previous) = task->previous;
  } else {
    const HeapEntry moved = heap_.back();
    heap_.pop_back();
    if (moved.task != task) Sift(task->heap_index, moved);
  }
  task->timer = Task::Timer::kNone;
}

void Deadlines::Place(size_t index, HeapEntry entry) {
  heap_[index] = entry;
  entry.task->heap_index = index;
}

// Moves the hole up or down to where `entry` belongs.
void Deadlines::Sift(size_t hole, HeapEntry entry) {
  while (hole > 0 && entry.Precedes(heap_[(hole - 1) / 2])) {
    Place(hole, heap_[(hole - 1) / 2]);
    hole = (hole - 1) / 2;
  }
  for (size_t child = 2 * hole + 1; child < heap_.size(); child = 2 * hole + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1].Precedes(heap_[child])) ++child;
    if (!heap_[child].Precedes(entry)) break;
    Place(hole, heap_[child]);
    hole = child;
  }
  Place(hole, entry);
}

}  // namespace fw::sched
