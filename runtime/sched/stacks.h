// The shared stacks, and moving tasks on and off them.
//
// Invariant: a started task always runs at the same addresses. Its words are on its stack if it is
// that stack's occupant, and in `saved` otherwise.

#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "runtime/sched/context.h"
#include "runtime/sched/roots.h"
#include "runtime/sched/task.h"

namespace fw::sched {

struct SharedStack {
  std::span<std::byte> native() const { return {base, reinterpret_cast<std::byte*>(origin)}; }

  Task* occupant = nullptr;
  Word* origin = nullptr;
  std::byte* base = nullptr;
  bool used_since_trim = false;
};

inline constexpr size_t kMaxStacks = 32;

class StackPool {
 public:
  SharedStack& Of(const Task& task) { return stacks_[task.stack_index]; }

  // Returns a new task a stack other than `busy`. Fails if there is none, or no memory for one.
  bool Assign(Task& task, const SharedStack* busy);

  // Puts the task's words on its stack, which must not be the one in use unless the task is new,
  // and points `stack` at them. Fails if there is no memory to save the occupant's.
  bool Install(Task& task) {
    SharedStack& home = Of(task);
    if (home.occupant != &task && !MoveIn(task, home)) return false;
    home.used_since_trim = true;
    stack = {.origin = home.origin,
             .slots_top = home.origin + task.slot_count,
             .slots_limit = reinterpret_cast<Word*>(home.base + 2 * half_size_),
             .native_limit = home.base + kNativeReserve};
    return true;
  }

  // Forgets a task that has ended or is being dropped.
  void Release(Task& task);

  // Returns to the system the pages that deep recursion left behind.
  void Trim();

  TaskWords WordsOf(const Task& task);
  bool Contains(const void* address) const;

 private:
  static constexpr size_t kNativeReserve = size_t{512} << 10;

  bool AddStack();
  bool Evict(SharedStack& home);
  bool MoveIn(Task& task, SharedStack& home);
  void DropSaved(Task& task);
  bool IsCostlyToEvict(const SharedStack& shared) const;

  std::array<SharedStack, kMaxStacks> stacks_;
  size_t count_ = 0;
  size_t half_size_ = size_t{256} << 20;
  size_t last_vacated_ = 0;
  size_t rotation_ = 0;
  bool refused_ = false;
};

extern constinit StackPool stacks;

// Makes `task.saved` hold at least `words`, dropping its contents.
bool ReserveSaved(Task& task, size_t words);

}  // namespace fw::sched
