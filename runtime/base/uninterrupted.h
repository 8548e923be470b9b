// While one exists, a signal that would end the process waits, so that its handler finds buffers
// consistent. It must not last across a switch of tasks.

#pragma once

#include <atomic>
#include <csignal>

namespace fw {

class Uninterrupted {
 public:
  Uninterrupted() {
    depth_ = depth_ + 1;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    depth_ = depth_ - 1;
    if (waiting_signal_ != 0 && depth_ == 0) [[unlikely]]
      std::raise(waiting_signal_);
  }

  // For the handler. After true, the signal will be raised again.
  static bool PutsOff(int signal) {
    waiting_signal_ = depth_ > 0 ? signal : 0;
    return depth_ > 0;
  }

 private:
  static constinit inline volatile std::sig_atomic_t depth_ = 0;
  static constinit inline volatile std::sig_atomic_t waiting_signal_ = 0;
};

}  // namespace fw
