// The schedule of stress mode: collect at every allocation, in every way that there is.
//
// Invariant: the work done averages a fixed allowance for each allocation. A small program is
// collected every time; one with a deep stack or a large heap as often as that affords.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "gc/collector.h"

namespace fw::gc {

class StressSchedule {
 public:
  struct Plan {
    Scope scope = Scope::kYoung;
    size_t slice_work = SIZE_MAX;  // To be done at each allocation until the cycle ends.
  };

  // Call it at each allocation between cycles.
  std::optional<Plan> Next() {
    for (Account* account : {&minor_, &major_})
      account->debt -= std::min(account->debt, kAllowance);
    // Whole minor cycles show a missed card, and sliced cycles a missed log of the old value.
    const bool major = major_.debt == 0 && Roll(8) == 0;
    const Account& account = major ? major_ : minor_;
    if (account.debt != 0) return std::nullopt;
    const bool sliced = Roll(major ? 2 : 16) == 0;
    return Plan{.scope = major ? Scope::kAll : Scope::kYoung,
                .slice_work = sliced ? 1 + account.last_work / (1 + Roll(16)) : SIZE_MAX};
  }

  void Charge(Scope scope, size_t work) {
    (scope == Scope::kAll ? major_ : minor_) = {.debt = work, .last_work = work};
  }

 private:
  static constexpr size_t kAllowance = 16 * 1024;

  struct Account {
    size_t debt = 0;
    size_t last_work = 0;
  };

  // The same in every run, but in step with no loop of the program's.
  size_t Roll(size_t sides) {
    dice_ = dice_ * 6364136223846793005U + 1442695040888963407U;
    return (dice_ >> 33) % sides;
  }

  Account minor_;
  Account major_;
  uint64_t dice_ = 0;
};

}  // namespace fw::gc
