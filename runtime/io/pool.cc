#include "runtime/io/pool.h"

#include <unistd.h>

#include <vector>

#include "runtime/io/handle.h"
#include "runtime/sched/observer.h"

namespace fw::io {

struct Job::Request : uv_work_t {
  static void Run(uv_work_t* request) {
    Job& job = *static_cast<Request*>(request)->job;
    sched::JobTimes& times = static_cast<Request*>(request)->times;
    if (sched::observer != nullptr) times = {gettid(), sched::kSystemClock.now()};
    try {
      job.Work();
    } catch (...) {
      job.failure_ = std::current_exception();
    }
    if (sched::observer != nullptr) times.end = sched::kSystemClock.now();
  }

  // Runs on the loop's thread, so `done_` needs no lock.
  static void Complete(uv_work_t* finished, int /*status*/) {
    const std::unique_ptr<Request> request(static_cast<Request*>(finished));
    --jobs_in_flight;
    if (sched::observer != nullptr) sched::observer->OnJob(request->times);
    request->job->done_ = true;
    request->job->waiters_.WakeAll();
  }

  static void QueueBatch() {
    for (std::unique_ptr<Request>& request : batch)
      uv_queue_work(Loop(), request.release(), Run, Complete);
    batch.clear();
  }

  [[clang::no_destroy]] static constinit inline std::vector<std::unique_ptr<Request>> batch;

  std::shared_ptr<Job> job;
  sched::JobTimes times;
};

// Waking a thread costs more than a quick job, so a busy pool gets a round's jobs in one burst.
void Job::Submit(std::shared_ptr<Job> job) {
  Loop();
  Request::batch.push_back(std::make_unique<Request>(Request{{}, std::move(job)}));
  if (NoteJobBegun() == 1) {
    Request::QueueBatch();
  } else if (Request::batch.size() == 1) {
    Defer(Request::QueueBatch);
  }
}

void Job::AwaitEnd(std::atomic<bool>* is_cancelled) {
  bool was_cancelled = false;
  while (!Await().ok()) {
    was_cancelled = true;
    if (is_cancelled != nullptr) *is_cancelled = true;
    sched::ClearCancellation();
  }
  if (was_cancelled) sched::Cancel(sched::Current());
}

bool CommitPoint::Await(Job& job) {
  if (job.Await().ok()) return true;
  const bool has_passed = is_taken_.exchange(true);
  is_cancelled_ = true;
  if (has_passed) job.AwaitEnd();
  return has_passed;
}

}  // namespace fw::io
