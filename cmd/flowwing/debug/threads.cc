#include "cmd/flowwing/debug/threads.h"

#include <algorithm>

#include "cmd/flowwing/debug/protocol.h"
#include "runtime/sched/roots.h"
#include "runtime/vm/interpreter.h"

namespace fw::cmd::debug {

void Threads::Mark(const Slot* frame, const bytecode::Instruction& at) {
  std::vector<Marked>& marks = running_->marks;
  const ptrdiff_t height = HeightOf(frame);
  while (!marks.empty() && marks.back().height >= height) marks.pop_back();
  marks.push_back({height, &at});
}

// Its number is given back if no task has been made since.
void Threads::DisownCurrent() {
  tasks_.erase(running_->id);
  if (std::exchange(running_->id, 0) == last_id_) --last_id_;
}

const sched::Task* Threads::TaskOf(ThreadId id) const {
  const auto found = tasks_.find(id);
  if (found == tasks_.end()) throw Refusal(fmt::format("there is no thread {}", id));
  return found->second;
}

std::string Threads::NameOf(ThreadId id) {
  const sched::Task* task = TaskOf(id);
  const Record& record = RecordOf(task);
  std::string name = id == 1 ? "main" : fmt::format("task {}", id);
  if (id != 1 && !record.name.empty()) name += ": " + record.name;
  if (record.state != sched::Pause::kYield) name += fmt::format(" ({})", Describe(record.state));
  return name;
}

CallStack Threads::StackOf(ThreadId id) const {
  const sched::Task* task = TaskOf(id);
  CallStack stack;
  TaskSlots slots = TaskSlots::OfRunningTask();
  if (task != sched::Current()) {
    const sched::TaskWords words = sched::WordsOf(*task);
    stack.copy.assign(words.slots.begin(), words.slots.end());
    slots = {stack.copy, words.origin};
  }
  const std::vector<Marked>& marks = threads_.at(task).marks;
  for (ptrdiff_t top = std::ssize(slots.slots);;) {
    const auto above = std::ranges::upper_bound(marks, top, {}, &Marked::height);
    if (above == marks.begin()) return stack;
    const bytecode::Instruction* at = above[-1].at;
    for (const Slot* frame = slots.slots.data() + above[-1].height; frame != nullptr;
         at = vm::CallOf(frame), frame = vm::CallerOf(frame)) {
      const Function& function = vm::FunctionOf(frame);
      const ptrdiff_t height = frame - slots.slots.data();
      if (!function.source->is_standard() && !function.name.empty())
        stack.frames.emplace_back(slots, slots.slots.data() + height, *at);
      top = height - kFrameHeader;
    }
  }
}

void Threads::OnSpawn(const sched::Task* task) {
  TaskLog::OnSpawn(task);
  threads_[task] = {++last_id_};
  tasks_[last_id_] = task;
}

void Threads::OnPause(const sched::Task* task, sched::Pause why, int64_t deadline) {
  TaskLog::OnPause(task, why, deadline);
  if (why == sched::Pause::kEnd) tasks_.erase(threads_.extract(task).mapped().id);
}

}  // namespace fw::cmd::debug
