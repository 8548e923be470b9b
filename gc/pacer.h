// Decides when to collect, and how much at a time. It sees only numbers.
//
// Invariant: while a cycle is under way, every byte allocated is paid for with several bytes of
// work, so the cycle ends before the heap has grown by more than a fraction of what is live.

#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <utility>

#include "gc/collector.h"
#include "gc/page.h"

namespace fw::gc {

using Clock = std::chrono::steady_clock;

struct HeapSizes {
  size_t old_bytes = 0;
  size_t held_bytes = 0;
  size_t limit = 0;
};

struct CycleReport {
  Scope scope = Scope::kYoung;
  size_t work = 0;
  size_t allocated_while_marking = 0;
  Clock::duration time_spent{};
};

class Pacer {
 public:
  static constexpr size_t kMinYoungBytes = 1 * kMiB;
  static constexpr size_t kMinHeadroom = 4 * kMiB;
  static constexpr size_t kWorkPerByte = 8;
  static constexpr size_t kSliceWork = 256 * kKiB;
  static constexpr size_t kLongSliceWork = 1 * kMiB;

  void NoteAllocation(size_t bytes) { unpaid_bytes_ += bytes; }
  void NotePressure(size_t bytes);
  // For cells that made no garbage: a cycle may be due, but need not hurry on their account.
  void ForgiveDebt() { unpaid_bytes_ = std::min(unpaid_bytes_, young_bytes_); }

  // Between cycles: whether to start one before allocating `request` bytes, and which kind.
  bool CycleIsDue(size_t request) const { return request >= YoungRoom(); }
  bool CycleIsNear() const { return unpaid_bytes_ >= young_bytes_ / 2; }
  Scope ChooseScope(const HeapSizes& sizes, Clock::time_point now) const;

  // Dropping data allocates nothing, so a large heap also gets a major cycle by the clock.
  std::optional<Clock::time_point> NextTimedMajor(const HeapSizes& sizes) const;

  // Only a major cycle that begins after a request meets it.
  void RequestMajor() { is_major_requested_ = true; }
  void NoteMajorBegun() { is_meeting_request_ = std::exchange(is_major_requested_, false); }
  std::optional<Clock::time_point> NextRequestedMajor() const {
    return is_major_requested_ ? std::optional(requests_wait_until_) : std::nullopt;
  }

  // These two return the work to do now, before allocating `request` bytes.
  size_t BeginCycle(size_t request, Clock::time_point now);
  size_t TakeSlice(size_t request, Clock::time_point now);
  bool SliceIsDue() const { return unpaid_bytes_ >= kSliceWork / kWorkPerByte; }

  void EndCycle(const CycleReport& report, const HeapSizes& sizes, Clock::time_point now);

  // How much free memory the program will use before the next major cycle ends.
  size_t SpareBytesWanted() const { return std::max(headroom_, kMinHeadroom) + young_bytes_; }

 private:
  size_t YoungRoom() const { return young_bytes_ - std::min(young_bytes_, unpaid_bytes_); }
  // In a linked queue, a dead old node keeps every later one through a minor cycle (nepotism).
  bool MinorCyclesAreFutile() const {
    return promoted_bytes_ > 2 * live_bytes_ + kMinYoungBytes / 2;
  }
  void ResizeYoung(const CycleReport& report, Clock::duration period);

  size_t unpaid_bytes_ = 0;  // Allocated since the last cycle, or not yet paid for in this one.
  size_t young_bytes_ = kMinYoungBytes;
  size_t live_bytes_ = 0;  // As the last major cycle found.
  size_t headroom_ = kMinYoungBytes / 2;
  size_t old_bytes_ = 0;       // After the last cycle.
  size_t promoted_bytes_ = 0;  // By the last minor cycle.
  size_t pressure_ = 0;        // Since the last major cycle.
  Clock::time_point last_slice_;
  Clock::time_point last_cycle_;
  Clock::time_point last_major_;
  Clock::duration last_major_cost_{};
  bool is_major_requested_ = false;
  bool is_meeting_request_ = false;
  Clock::time_point requests_wait_until_;
};

}  // namespace fw::gc
