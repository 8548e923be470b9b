#include "gc/pacer.h"

#include <algorithm>
#include <utility>

namespace fw::gc {
namespace {

// Timed cycles leave a small heap alone, and take at most one part in kIdlePerCost of the time.
constexpr size_t kLargeHeapBytes = 32 * kMiB;
constexpr std::chrono::seconds kShortestRest{2};
constexpr int kIdlePerCost = 25;
// Requested cycles may draw on this much earlier idle time, so a burst of cheap ones runs at once.
constexpr std::chrono::seconds kSavedRest{2};

constexpr size_t kSmallHeapBytes = 48 * kMiB;

// A program that allocates little still gives a cycle a byte of work this often.
constexpr std::chrono::nanoseconds kTimePerWork{8};

size_t WorkFor(size_t bytes) { return std::min(bytes, kMaxHeapBytes) * Pacer::kWorkPerByte; }

// A heap grows by half, leaving room within twice the live data for the young cells and for what is
// allocated while marking. It gets more where that saves much `work`: a small heap may triple, and
// one that is only growing, which would be marked for nothing, may double.
size_t HeadroomFor(size_t live_bytes, size_t work, bool is_only_growing) {
  // A major cycle of a tiny heap costs next to nothing, and clears out the survivors that have died
  // since, which otherwise break up the pages.
  const size_t least = std::min(Pacer::kMinHeadroom, 4 * live_bytes + 256 * kKiB);
  const size_t generous = std::max(is_only_growing ? work : 0, std::min(2 * work, 20 * kMiB));
  // Parked stacks are live data too, and show up only as work.
  return std::max({least, generous, std::max(live_bytes, work) / 2});
}

}  // namespace

void Pacer::NotePressure(size_t bytes) {
  unpaid_bytes_ += bytes;
  pressure_ += bytes;
}

Scope Pacer::ChooseScope(const HeapSizes& sizes, Clock::time_point now) const {
  const size_t after_minor = sizes.old_bytes + promoted_bytes_;
  if (after_minor + pressure_ >= live_bytes_ + headroom_ || MinorCyclesAreFutile())
    return Scope::kAll;
  const std::optional timed = NextTimedMajor(sizes);
  return timed && now >= *timed ? Scope::kAll : Scope::kYoung;
}

std::optional<Clock::time_point> Pacer::NextTimedMajor(const HeapSizes& sizes) const {
  const std::optional requested = NextRequestedMajor();
  if (sizes.held_bytes < kLargeHeapBytes) return requested;
  const Clock::time_point rested =
      last_major_ + std::max<Clock::duration>(kShortestRest, kIdlePerCost * last_major_cost_);
  return std::min(rested, requested.value_or(rested));
}

size_t Pacer::BeginCycle(size_t request, Clock::time_point now) {
  // The debt of a run of large cells carries over, or they would outrun every cycle.
  const size_t owed = WorkFor(std::min(request, unpaid_bytes_));
  unpaid_bytes_ = 0;
  last_slice_ = now;
  return std::max(kLongSliceWork, owed);
}

size_t Pacer::TakeSlice(size_t request, Clock::time_point now) {
  // The debt of one large cell is spread over the allocations that follow, in step with their size.
  const size_t paid = std::min(unpaid_bytes_, std::max(request, kSliceWork / kWorkPerByte));
  unpaid_bytes_ -= paid;
  const auto by_time = static_cast<size_t>((now - last_slice_) / kTimePerWork);
  last_slice_ = now;
  return std::max(WorkFor(paid), std::min(by_time, kLongSliceWork));
}

void Pacer::EndCycle(const CycleReport& report, const HeapSizes& sizes, Clock::time_point now) {
  unpaid_bytes_ = 0;
  const size_t old_before = std::exchange(old_bytes_, sizes.old_bytes);
  const Clock::duration period = now - std::exchange(last_cycle_, now);
  if (report.scope == Scope::kYoung) {
    promoted_bytes_ = old_bytes_ - old_before;
    ResizeYoung(report, period);
    return;
  }
  // Cells allocated while marking survived without being looked at, so they may well be dead.
  const size_t live_before =
      std::exchange(live_bytes_, sizes.old_bytes - report.allocated_while_marking);
  const bool is_only_growing =
      live_bytes_ >= live_before + headroom_ / 4 * 3 && live_bytes_ >= old_before - old_before / 8;
  const size_t room = sizes.limit - std::min(sizes.limit, live_bytes_);
  headroom_ = std::min(HeadroomFor(live_bytes_, report.work, is_only_growing), room / 2);
  if (MinorCyclesAreFutile()) {
    young_bytes_ = std::max(kMinYoungBytes, std::min(young_bytes_, 4 * live_bytes_));
    promoted_bytes_ -= promoted_bytes_ / 16;  // So that a minor cycle is tried again in the end.
  } else {
    promoted_bytes_ = 0;
  }
  pressure_ = 0;
  last_major_ = now;
  last_major_cost_ = report.time_spent;
  if (is_meeting_request_) {
    requests_wait_until_ =
        std::max(requests_wait_until_, now - kSavedRest) + kIdlePerCost * report.time_spent;
  }
}

// A small young generation stays in the cache; a large one gives its cells more time to die. That
// is worth the memory only if much survives, and minor cycles take a fair share of the time.
void Pacer::ResizeYoung(const CycleReport& report, Clock::duration period) {
  // What is promoted brings the next major cycle nearer, so it bears its share of that.
  const auto cost =
      report.time_spent + last_major_cost_ * (static_cast<double>(promoted_bytes_) /
                                              static_cast<double>(headroom_ + kMinHeadroom));
  const size_t survivors = std::max(report.work, promoted_bytes_);
  if (survivors > young_bytes_ / 32 && cost >= period / 12) {
    young_bytes_ += young_bytes_ / 2;
  } else if (survivors < young_bytes_ / 128 || cost < period / 48) {
    young_bytes_ -= young_bytes_ / 8;
  }
  // A small heap can afford more than its share, and then whole documents die young.
  const size_t affordable = kSmallHeapBytes - std::min(kSmallHeapBytes, live_bytes_);
  const size_t largest = std::clamp(std::max(live_bytes_ / 8, affordable), 8 * kMiB, 32 * kMiB);
  young_bytes_ = std::clamp(young_bytes_, kMinYoungBytes, largest);
}

}  // namespace fw::gc
