// Runs work that is usually quick, but may turn out not to be. It starts at once, on a stack of its
// own; if it lasts, that stack moves to the thread pool and the task waits. So a quick statement
// costs no thread switch, and a slow one stalls no other task.
//
// Invariant: the work touches neither the collected heap nor a task's stack, and it is over when
// Run returns, even for a cancelled task.

#pragma once

#include <sanitizer/common_interface_defs.h>

#include <atomic>
#include <boost/context/fiber.hpp>
#include <chrono>
#include <exception>

namespace fw::stdlib::sqlite {

class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { ReleaseStack(); }

  // False if the task was cancelled meanwhile. Throws what the work threw.
  // Inlined, because every return that follows a change of stack is mispredicted.
  template <class Work>
  [[gnu::always_inline]] bool Run(Work work) {
    if (!inside_) [[unlikely]]
      TakeStack();
    work_ = &work;
    call_ = [](void* lent) { Work(std::move(*static_cast<Work*>(lent)))(); };
    slice_end_ = {};
    Resume();
    return (call_ == nullptr && !failure_) || Finish();
  }

  // Whether work has begun, and other tasks are running before it ends.
  [[nodiscard]] bool is_paused() const { return is_paused_; }

  // Until the next Run. A process may map only about 30,000 stacks.
  void ReleaseStack();

  // The worker whose work this thread is doing, if any.
  static Worker* Current() { return current_; }

  // The work calls these. After false, it should give up.
  bool NoteProgress();
  bool Sleep(std::chrono::microseconds time);
  void WillBlock();

 private:
  using Clock = std::chrono::steady_clock;
  using Bounds = std::pair<const void*, size_t>;

  // As large as a thread's, which is what SQLite's limits on recursion are meant for.
  static constexpr size_t kStackBytes = size_t{8} << 20;

  [[gnu::always_inline]] void Resume() {
    current_ = this;
    const Bounds outer = AnnounceStack({static_cast<char*>(stack_.sp) - stack_.size, stack_.size});
    inside_ = std::move(inside_).resume();
    AnnounceStack(outer);
    current_ = nullptr;
  }

  // AddressSanitizer must know the stack, to clear what an exception unwinds. Gives the old one.
  static Bounds AnnounceStack(Bounds stack) {
    if constexpr (__has_feature(address_sanitizer)) {
      __sanitizer_start_switch_fiber(nullptr, stack.first, stack.second);
      __sanitizer_finish_switch_fiber(nullptr, &stack.first, &stack.second);
    }
    return stack;
  }

  void TakeStack();
  void Serve();
  bool Finish();
  void ResumeOnPool();
  void Pause();

  static constinit inline thread_local Worker* current_ = nullptr;

  boost::context::stack_context stack_;
  boost::context::fiber inside_;
  boost::context::fiber outside_;
  void* work_ = nullptr;
  void (*call_)(void*) = nullptr;  // Null once the work is over.
  std::exception_ptr failure_;
  std::chrono::nanoseconds sleep_{};
  Clock::time_point slice_end_;  // Zero until the first progress, so quick work reads no clock.
  bool is_paused_ = false;
  std::atomic<bool> is_cancelled_ = false;
};

}  // namespace fw::stdlib::sqlite
