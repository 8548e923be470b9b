// A process that does nothing but fork workers. It is forked from the program before that runs, so
// each worker starts small, with all the code and with no thread, loop or open file.
//
// Invariant: it ends when the program does, and its workers end when it does.

#pragma once

#include <sys/types.h>

#include <atomic>
#include <functional>
#include <optional>

#include "runtime/io/descriptor.h"
#include "runtime/parallel/job.h"

namespace fw::parallel {

inline constexpr int kMaxWorkers = 1024;

class Zygote {
 public:
  struct Child {
    pid_t pid = 0;
    io::Descriptor link;
  };

  // Call it where no task runs. Each worker calls `serve`, which does not return. Throws
  // std::system_error.
  explicit Zygote(const std::function<void(const io::Descriptor& link)>& serve);
  ~Zygote();
  Zygote(const Zygote&) = delete;

  // Empty if the zygote has gone. Throws std::system_error if it cannot fork.
  std::optional<Child> Fork();
  // Ends a worker, if it has not ended, and gives its status as waitpid does.
  int Stop(pid_t worker);
  // For when it or a worker has gone. Throws std::bad_alloc if that was for lack of memory.
  void RethrowLackOfMemory();

  [[nodiscard]] std::span<Counter, kMaxWorkers> counters() const { return shared_->counters; }

 private:
  struct Shared {
    Counter counters[kMaxWorkers];
    std::atomic<bool> lacked_memory;
  };

  Shared* shared_;
  pid_t pid_;
  io::Descriptor link_;
};

}  // namespace fw::parallel
