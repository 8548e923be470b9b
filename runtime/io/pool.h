// Blocking work on libuv's thread pool.
//
// Invariant: the work owns all that it touches. It captures by value, and never a script value or
// a task's local; the job is shared with the pool, so a cancelled task can leave it behind.
// There are four threads, so nothing open-ended (a pipe, a child, a socket) belongs here.

#pragma once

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
class JobGiving : public Job {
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
std::shared_ptr<JobGiving<T>> RunOnPool(F work) {
  struct Call final : JobGiving<T> {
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

}  // namespace fw::io
