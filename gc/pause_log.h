// The lengths of the collector's pauses, in constant space.
//
// Invariant: each doubling of length has eight buckets, so a percentile is at most an eighth high.

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace fw::gc {

class PauseLog {
 public:
  using Duration = std::chrono::nanoseconds;

  void Add(Duration pause) {
    const auto length = static_cast<uint64_t>(pause.count());
    const int shift = std::bit_width(length / (2 * kSteps));
    ++buckets_[std::min(shift * kSteps + (length >> shift), buckets_.size() - 1)];
    ++count_;
    total_ += pause;
    longest_ = std::max(longest_, pause);
  }

  Duration Percentile(size_t percent) const {
    size_t seen = 0;
    for (size_t bucket = 0; bucket + 1 < buckets_.size(); ++bucket) {
      seen += buckets_[bucket];
      if (seen * 100 < count_ * percent) continue;
      const size_t shift = std::max<size_t>(bucket / kSteps, 1) - 1;
      return std::min(longest_, Duration(((bucket - shift * kSteps + 1) << shift) - 1));
    }
    return longest_;
  }

  size_t count() const { return count_; }
  Duration total() const { return total_; }
  Duration longest() const { return longest_; }

 private:
  static constexpr size_t kSteps = 8;

  std::array<size_t, 32 * kSteps> buckets_{};
  size_t count_ = 0;
  Duration total_{};
  Duration longest_{};
};

}  // namespace fw::gc
