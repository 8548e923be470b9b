// The program's tasks as a debugger's threads, and their call stacks.
//
// Invariant: C++ code is entered only after a probe has marked the frame that enters it. A mark so
// joins the frames on both sides of a native, and tells where a waiting task is.

#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "cmd/flowwing/debug/frame.h"
#include "cmd/flowwing/task_log.h"

namespace fw::cmd::debug {

using ThreadId = int64_t;

// The calls of scripts' functions in one task, the innermost first. It is good until a task runs.
struct CallStack {
  std::vector<Frame> frames;
  std::vector<Slot> copy;  // Of the slots of a task that is not running.
};

class Threads final : public TaskLog {
 public:
  // The running task is at `at` in `frame`.
  void Mark(const Slot* frame, const bytecode::Instruction& at);
  // The running task is the debugger's own, and no thread.
  void DisownCurrent();

  [[nodiscard]] const std::map<ThreadId, const sched::Task*>& all() const { return tasks_; }
  [[nodiscard]] ThreadId current() const { return running_->id; }
  // These throw Refusal if there is no such thread.
  std::string NameOf(ThreadId id);
  [[nodiscard]] CallStack StackOf(ThreadId id) const;
  // How far up the running task's stack `frame` is. A call is higher than its caller.
  [[nodiscard]] static ptrdiff_t HeightOf(const Slot* frame) { return frame - sched::stack.origin; }

  void OnSpawn(const sched::Task* task) override;
  void OnResume(const sched::Task* task) override { running_ = &threads_.at(task); }
  void OnPause(const sched::Task* task, sched::Pause why, int64_t deadline) override;

 private:
  struct Marked {
    ptrdiff_t height;
    const bytecode::Instruction* at;
  };
  struct Thread {
    ThreadId id;
    std::vector<Marked> marks;  // By rising height. Those above the top are of calls that ended.
  };

  [[nodiscard]] const sched::Task* TaskOf(ThreadId id) const;

  std::unordered_map<const sched::Task*, Thread> threads_;
  std::map<ThreadId, const sched::Task*> tasks_;
  Thread* running_ = nullptr;
  ThreadId last_id_ = 0;
};

}  // namespace fw::cmd::debug
