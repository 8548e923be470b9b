#include "stdlib/sqlite/worker.h"

#include <boost/context/protected_fixedsize_stack.hpp>
#include <utility>

#include "runtime/io/pool.h"

namespace fw::stdlib::sqlite {
namespace {

using boost::context::fiber;
using boost::context::stack_context;
using Stacks = boost::context::protected_fixedsize_stack;
using namespace std::chrono_literals;

constexpr auto kInlineSlice = 1ms;
// The pool has few threads, so long work goes to the back of its queue now and then.
constexpr auto kPoolSlice = 20ms;

// Mapping a stack costs as much as opening a database.
constinit stack_context spare_stack;

// NOLINTBEGIN(readability-identifier-naming): Boost's names.
struct LentStack {
  [[nodiscard]] stack_context allocate() const { return stack; }
  void deallocate(stack_context& /*stack*/) const {}

  stack_context stack;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

void Worker::TakeStack() {
  stack_ =
      spare_stack.sp != nullptr ? std::exchange(spare_stack, {}) : Stacks(kStackBytes).allocate();
  inside_ = fiber(std::allocator_arg, LentStack{stack_}, [this](fiber&& outside) {
    outside_ = std::move(outside);
    Serve();
    return std::move(outside_);
  });
}

void Worker::ReleaseStack() {
  if (!inside_) return;
  Resume();
  std::swap(stack_, spare_stack);
  if (stack_.sp != nullptr) Stacks(kStackBytes).deallocate(stack_);
}

// Starting a fiber costs as much as a quick statement, so one serves until it is given no work.
void Worker::Serve() {
  while (call_ != nullptr) {
    try {
      call_(work_);
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
    call_ = nullptr;
    outside_ = std::move(outside_).resume();
  }
}

bool Worker::Finish() {
  is_paused_ = true;
  while (call_ != nullptr) {
    if (sched::Sleep(std::exchange(sleep_, {}).count()) == sched::Wake::kCancelled)
      is_cancelled_ = true;
    io::MayBlock() ? Resume() : ResumeOnPool();
  }
  is_paused_ = false;
  const bool was_cancelled = is_cancelled_.exchange(false);
  if (failure_) std::rethrow_exception(std::exchange(failure_, {}));
  return !was_cancelled;
}

// A cancellation is deferred until the work has seen it and finished.
void Worker::ResumeOnPool() {
  std::shared_ptr<io::Job> job;
  try {
    job = io::RunOnPool([this] {
      Resume();
      return io::kOk;
    });
  } catch (const std::exception&) {
    return Resume();  // Work that has begun must end, even with no memory or no loop for a job.
  }
  job->AwaitEnd(&is_cancelled_);
}

void Worker::Pause() {
  if (!outside_) return;  // A finalizer is calling SQLite, and cannot wait.
  outside_ = std::move(outside_).resume();
  slice_end_ = Clock::now() + kPoolSlice;
}

bool Worker::NoteProgress() {
  const Clock::time_point now = Clock::now();
  if (slice_end_ == Clock::time_point()) slice_end_ = now + kInlineSlice;
  if (now >= slice_end_) Pause();
  return !is_cancelled_;
}

bool Worker::Sleep(std::chrono::microseconds time) {
  sleep_ = time;
  Pause();
  return !is_cancelled_;
}

void Worker::WillBlock() {
  if (!is_paused_) Pause();
}

}  // namespace fw::stdlib::sqlite
