#include "runtime/sched/task.h"

#include <memory>
#include <new>

#include "runtime/sched/slabs.h"
#include "runtime/sched/stacks.h"

namespace fw::sched {

[[clang::no_destroy]] constinit TaskTable tasks;

namespace {

bool IsSuspended(const Task& task) {
  return task.state != Task::State::kFree && &task != Current();
}

}  // namespace

Task* TaskTable::Add() {
  if (free_ == nullptr) Grow();
  Task* task = free_;
  free_ = task->next;
  ++live_;
  task->state = Task::State::kNew;
  task->cancelled = false;
  task->background = false;
  task->scan_cycle = scan_cycle_;  // Its words come from a task that is already scanned.
  if (!task->changed) NoteChanged(task);
  return task;
}

void TaskTable::Remove(Task* task) {
  task->state = Task::State::kFree;
  task->next = free_;
  free_ = task;
  --live_;
}

void TaskTable::Grow() {
  if (changed_.capacity() < capacity() + kBlockSize) changed_.reserve(capacity() * 2 + kBlockSize);
  auto* block = static_cast<Task*>(AllocateForever(kBlockSize * sizeof(Task)));
  if (block == nullptr) throw std::bad_alloc();
  std::uninitialized_default_construct_n(block, kBlockSize);
  blocks_.push_back(block);
  for (size_t i = 0; i + 1 < kBlockSize; ++i) block[i].next = &block[i + 1];
  free_ = block;
}

void TaskTable::NoteChanged(Task* task) {
  task->changed = true;
  changed_.push_back(task);
}

void TaskTable::VisitChanged(TaskVisitor& visitor) {
  for (Task* task : changed_) {
    task->changed = false;
    if (IsSuspended(*task)) visitor.Visit(stacks.WordsOf(*task));
  }
  changed_.clear();
  if (Current() != nullptr) NoteChanged(Current());
}

size_t TaskTable::Scan(Task* task) {
  task->scan_cycle = scan_cycle_;
  if (scanner_ == nullptr || !IsSuspended(*task)) return 0;
  const TaskWords words = stacks.WordsOf(*task);
  scanner_->Visit(words);
  return words.all.size();
}

void TaskTable::BeginScan(TaskVisitor& visitor) {
  AbandonScan();
  scanner_ = &visitor;
  scan_position_ = 0;
  ++scan_cycle_;
  if (Current() != nullptr) Current()->scan_cycle = scan_cycle_;
}

bool TaskTable::ContinueScan(size_t word_budget) {
  for (size_t spent = 0; scan_position_ < capacity(); ++spent) {
    if (spent >= word_budget) return false;
    Task& task = (*this)[scan_position_++];
    if (task.scan_cycle != scan_cycle_) spent += Scan(&task);
  }
  scanner_ = nullptr;
  return true;
}

// Every record is still brought up to this cycle, so that the small counter can wrap.
void TaskTable::AbandonScan() {
  if (scanner_ == nullptr) return;
  scanner_ = nullptr;
  ContinueScan(SIZE_MAX);
}

void VisitAllTasks(TaskVisitor& visitor) {
  for (size_t i = 0; i < tasks.capacity(); ++i) {
    if (IsSuspended(tasks[i])) visitor.Visit(stacks.WordsOf(tasks[i]));
  }
}

void VisitChangedTasks(TaskVisitor& visitor) { tasks.VisitChanged(visitor); }
void BeginScan(TaskVisitor& visitor) { tasks.BeginScan(visitor); }
bool ContinueScan(size_t word_budget) { return tasks.ContinueScan(word_budget); }
void AbandonScan() { tasks.AbandonScan(); }

}  // namespace fw::sched
