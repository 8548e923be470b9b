// Blocking work on libuv's thread pool.
//
// Invariant: the work owns all that it touches. It captures by value, and never a script value or
// a task's local; the job is shared with the pool, so a cancelled task can leave it behind.
// There are four threads, so nothing open-ended (a pipe, a child, a socket) belongs here.

#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "runtime/io/loop.h"
#include "runtime/io/status.h"

namespace fw::io {

class Job {
 public:
  virtual ~Job() = default;

  static void Submit(std::shared_ptr<Job> job);

  bool done() const { return done_; }
  Waiters& waiters() { return waiters_; }
  // kOk or kCancelled.
  Status Await() {
    return waiters_.ParkUntil([this] { return done_; });
  }
  // Waits even if the task is cancelled, which it then still is. Sets `is_cancelled` when it is.
  void AwaitEnd(std::atomic<bool>* is_cancelled = nullptr);

 protected:
  void RethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Request;

  virtual void Work() = 0;

  bool done_ = false;
  std::exception_ptr failure_;
  Waiters waiters_;
};

template <class T>
class JobOf : public Job {
 public:
  // Once done. Throws what the work threw.
  T& result() {
    RethrowFailure();
    return *result_;
  }

 protected:
  std::optional<T> result_;
};

template <class F, class T = std::invoke_result_t<F&>>
std::shared_ptr<JobOf<T>> RunOnPool(F work) {
  struct Call final : JobOf<T> {
    explicit Call(F&& work) : work(std::move(work)) {}
    void Work() override { this->result_.emplace(work()); }
    F work;
  };
  auto job = std::make_shared<Call>(std::move(work));
  Job::Submit(job);
  return job;
}

// Runs `work` without delaying any other task, and without a loop or a thread when there is none
// to delay. `work` gives a Status or an Expected, which is kCancelled if the task is.
template <class F>
std::invoke_result_t<F&> RunBlocking(F work) {
  if (MayBlock()) return work();
  if (sched::IsCancelled()) return kCancelled;
  const auto job = RunOnPool(std::move(work));
  if (!job->Await().ok()) return kCancelled;
  return std::move(job->result());
}

// Decides the race between work that changes something and the cancellation of its task.
class CommitPoint {
 public:
  // The work calls it once, before its first lasting change. After false it must make none.
  bool Pass() { return !is_taken_.exchange(true); }
  // For work that can still undo its changes after that.
  bool is_cancelled() const { return is_cancelled_; }

  // Whether the job is done. If not, it will never pass.
  bool Await(Job& job);

 private:
  std::atomic<bool> is_taken_ = false;
  std::atomic<bool> is_cancelled_ = false;
};

// As RunBlocking, for `work` that takes a CommitPoint. Nothing changes after it has returned: a
// task that is cancelled past that point waits for the end, and gets the work's own Status.
template <class F>
Status RunCommitting(F work) {
  const auto point = std::make_shared<CommitPoint>();
  if (MayBlock()) return work(*point);
  if (sched::IsCancelled()) return kCancelled;
  const auto job = RunOnPool([point, work = std::move(work)]() -> Status { return work(*point); });
  return point->Await(*job) ? job->result() : kCancelled;
}

}  // namespace fw::io
