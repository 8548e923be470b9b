// Work that is owed when a task ends, however it ends.
//
// Invariant: a hook runs at most once for each Attach, on the task itself, so it may wait. It lives
// off the task's stack.

#pragma once

#include <boost/intrusive/list_hook.hpp>

namespace fw::sched {

class TaskEndHook : public boost::intrusive::list_base_hook<
                        boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  TaskEndHook() = default;
  TaskEndHook(const TaskEndHook&) = delete;
  TaskEndHook& operator=(const TaskEndHook&) = delete;

  // To the running task, until that ends or the hook is destroyed. Throws std::bad_alloc.
  void Attach();

  // It may destroy the hook.
  virtual void OnTaskEnd() noexcept = 0;

 protected:
  ~TaskEndHook() = default;
};

// Runs the running task's hooks, newest first. The scheduler calls it, and so may a task that
// serves one request after another.
void RunTaskEndHooks();

// Zeroes the words just beyond the running task's frames. Later frames on this stack have slots
// that they never write, where a conservative scan would take what this task left for references.
void ScrubStack();

}  // namespace fw::sched
