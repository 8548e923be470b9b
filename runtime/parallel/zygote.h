// A process that does nothing but fork workers. It is forked from the program before that runs, so
// each worker starts small, with all the code and with no thread, loop or open file.
//
// Invariant: it ends when the program does, and its workers end when it does.

#pragma once

#include <sys/types.h>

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

  [[nodiscard]] std::span<Counter, kMaxWorkers> counters() const {
    return std::span<Counter, kMaxWorkers>(counters_, kMaxWorkers);
  }

 private:
  Counter* counters_;
  pid_t pid_;
  io::Descriptor link_;
};

}  // namespace fw::parallel
