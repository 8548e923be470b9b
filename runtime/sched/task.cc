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
  if (task->change_list != open_list_) NoteChanged(task);
  task->state = Task::State::kNew;
  task->cancelled = false;
  task->background = false;
  task->has_end_hooks = false;
  task->scan_cycle = scan_cycle_;  // Its words come from a task that is already scanned.
  return task;
}

void TaskTable::Remove(Task* task) {
  task->state = Task::State::kFree;
  task->next = free_;
  free_ = task;
  --live_;
}

void TaskTable::Grow() {
  for (std::vector<Task*>* list : {&changed_, &unscanned_}) {
    if (list->capacity() < capacity() + kBlockSize) list->reserve(capacity() * 2 + kBlockSize);
  }
  auto* block = static_cast<Task*>(AllocateForever(kBlockSize * sizeof(Task)));
  if (block == nullptr) throw std::bad_alloc();
  std::uninitialized_default_construct_n(block, kBlockSize);
  blocks_.push_back(block);
  for (size_t i = 0; i + 1 < kBlockSize; ++i) block[i].next = &block[i + 1];
  free_ = block;
}

void TaskTable::NoteChanged(Task* task) {
  if (task->change_list != 0) Visit(*task);  // It runs before the scan of unscanned_ reaches it.
  task->change_list = open_list_;
  changed_.push_back(task);
}

size_t TaskTable::Scan(Task* task) {
  task->scan_cycle = scan_cycle_;
  return Visit(*task);
}

size_t TaskTable::Visit(const Task& task) {
  if (scanner_ == nullptr || !IsSuspended(task)) return 0;
  const TaskWords words = stacks.WordsOf(task);
  scanner_->Visit(words);
  return words.all.size();
}

void TaskTable::BeginScanOfChanged(TaskVisitor& visitor) {
  AbandonScan();
  scanner_ = &visitor;
  unscanned_.swap(changed_);
  open_list_ = open_list_ == 1 ? 2 : 1;
  if (Current() != nullptr) NoteChanged(Current());
}

void TaskTable::BeginScan(TaskVisitor& visitor) {
  AbandonScan();
  scanner_ = &visitor;
  scan_position_ = 0;
  ++scan_cycle_;
  if (Current() != nullptr) Current()->scan_cycle = scan_cycle_;
}

bool TaskTable::ContinueScan(size_t word_budget) {
  size_t spent = 0;
  for (; !unscanned_.empty(); unscanned_.pop_back(), ++spent) {
    if (spent >= word_budget) return false;
    Task& task = *unscanned_.back();
    if (task.change_list == open_list_) continue;
    task.change_list = 0;
    spent += Visit(task);
  }
  for (; scan_position_ < capacity(); ++spent) {
    if (spent >= word_budget) return false;
    Task& task = (*this)[scan_position_++];
    if (task.scan_cycle != scan_cycle_) spent += Scan(&task);
  }
  scanner_ = nullptr;
  scan_position_ = SIZE_MAX;
  return true;
}

// Every record is still brought up to this cycle, so that the small counter can wrap.
void TaskTable::AbandonScan() {
  if (scanner_ == nullptr) return;
  scanner_ = nullptr;
  ContinueScan(SIZE_MAX);
}

TaskWords WordsOf(const Task& task) { return stacks.WordsOf(task); }

void BeginScan(TaskVisitor& visitor) { tasks.BeginScan(visitor); }
void BeginScanOfChanged(TaskVisitor& visitor) { tasks.BeginScanOfChanged(visitor); }
bool ContinueScan(size_t word_budget) { return tasks.ContinueScan(word_budget); }
void AbandonScan() { tasks.AbandonScan(); }
uint64_t SliceCount() { return tasks.slice_count(); }

}  // namespace fw::sched
