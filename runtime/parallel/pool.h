// The workers of this process. They are forked as they are needed, and kept for later calls.

#pragma once

#include <memory>
#include <vector>

#include "runtime/parallel/reach.h"
#include "runtime/parallel/zygote.h"
#include "runtime/vm/machine.h"

namespace fw::parallel {

class Worker {
 public:
  Worker(std::shared_ptr<Zygote> zygote, Zygote::Child child)
      : zygote_(std::move(zygote)), child_(std::move(child)) {}
  ~Worker() { Stop(); }

  // Gives its status as waitpid does.
  int Stop() { return child_.pid != 0 ? zygote_->Stop(std::exchange(child_.pid, 0)) : 0; }

  [[nodiscard]] const std::shared_ptr<Zygote>& zygote() const { return zygote_; }
  [[nodiscard]] const io::Descriptor& link() const { return child_.link; }
  io::Readiness& replies() { return replies_; }

  bool is_working = false;

 private:
  std::shared_ptr<Zygote> zygote_;
  Zygote::Child child_;
  io::Readiness replies_{child_.link.number(), io::Readiness::To::kRead};
};

// Some workers and a counter, for one call. At its end, a worker that is still working is stopped.
class Lease {
 public:
  Lease() = default;
  Lease(const Lease&) = delete;
  ~Lease();

  // Waits for one worker, and takes as many more as are free, up to `wanted`.
  Result<> Take(int64_t wanted, int32_t most_workers);
  // For a worker that ended while it had nothing to do.
  static Result<> Replace(std::unique_ptr<Worker>& worker);

  std::vector<std::unique_ptr<Worker>> workers;
  Counter* counter = nullptr;

 private:
  int32_t places_ = 0;
  size_t counter_index_ = 0;
};

void PreparePool(vm::Machine& machine, std::span<Function* const> top_levels);
Mentions& CurrentMentions();

}  // namespace fw::parallel
