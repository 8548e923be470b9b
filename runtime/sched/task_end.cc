#include "runtime/sched/task_end.h"

#include <algorithm>
#include <boost/intrusive/list.hpp>
#include <cstring>
#include <unordered_map>

#include "runtime/sched/task.h"

namespace fw::sched {
namespace {

using Hooks = boost::intrusive::list<TaskEndHook, boost::intrusive::constant_time_size<false>>;

// Few tasks have hooks, and a task's record has no room for a list.
std::unordered_map<const Task*, Hooks>& HooksByTask() {
  [[clang::no_destroy]] static std::unordered_map<const Task*, Hooks> hooks;
  return hooks;
}

}  // namespace

void TaskEndHook::Attach() {
  Task* task = Current();
  Hooks& hooks = HooksByTask()[task];
  if (!task->has_end_hooks) hooks.clear();  // They belong to a task that Run dropped.
  task->has_end_hooks = true;
  hooks.push_front(*this);
}

void RunTaskEndHooks() {
  Task* task = Current();
  if (!task->has_end_hooks) return;
  for (Hooks& hooks = HooksByTask().at(task); !hooks.empty();) {
    TaskEndHook& hook = hooks.front();
    hooks.pop_front();
    hook.OnTaskEnd();
  }
  HooksByTask().erase(task);
  task->has_end_hooks = false;
}

[[gnu::noinline]] void ScrubStack() {
  constexpr ptrdiff_t kWords = 2048;
  Word below[kWords];
  explicit_bzero(below, sizeof below);
  std::fill_n(stack.slots_top, std::min(kWords, stack.slots_limit - stack.slots_top), 0);
}

}  // namespace fw::sched
