// The program's clock stands still while a debugger has stopped it, so that looking at it makes no
// timeout expire.

#pragma once

#include "runtime/sched/scheduler.h"

namespace fw::cmd::debug {

// Time passes only while none of these lives.
class StoppedClock {
 public:
  StoppedClock() {
    stopped_at_ = sched::Now();
    sched::SetClock({.now = [] { return stopped_at_; }, .sleep = sched::kSystemClock.sleep});
  }
  StoppedClock(const StoppedClock&) = delete;
  ~StoppedClock() {
    lost_ = sched::kSystemClock.now() - stopped_at_;
    sched::SetClock({.now = [] { return sched::kSystemClock.now() - lost_; },
                     .sleep = sched::kSystemClock.sleep});
  }

 private:
  static constinit inline int64_t stopped_at_ = 0;
  static constinit inline int64_t lost_ = 0;
};

}  // namespace fw::cmd::debug
