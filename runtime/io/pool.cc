#include "runtime/io/pool.h"

#include "runtime/io/handle.h"

namespace fw::io {

void Job::Submit(std::shared_ptr<Job> job) {
  struct Request : uv_work_t {
    std::shared_ptr<Job> job;
  };
  const auto work = [](uv_work_t* request) {
    Job& job = *static_cast<Request*>(request)->job;
    try {
      job.Work();
    } catch (...) {
      job.failure_ = std::current_exception();
    }
  };
  // Runs on the loop's thread, so `done_` needs no lock.
  const auto complete = [](uv_work_t* finished, int /*status*/) {
    const std::unique_ptr<Request> request(static_cast<Request*>(finished));
    --jobs_in_flight;
    request->job->done_ = true;
    request->job->waiters_.WakeAll();
  };
  uv_loop_t* loop = Loop();
  uv_queue_work(loop, new Request{{}, std::move(job)}, work, complete);
  ++jobs_in_flight;
}

}  // namespace fw::io
