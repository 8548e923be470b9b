// One collection, minor or major, as a series of steps between which the program may run.
//
// Invariant: whatever is reachable when marking starts, or is allocated before it ends, survives.
// So when it ends every live cell is old, and no card needs to be dirty.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gc/arena.h"
#include "gc/collector.h"
#include "gc/finalizers.h"
#include "gc/marker.h"
#include "gc/space.h"
#include "gc/verifier.h"

namespace fw::gc {

class Cycle final : private Tracer {
 public:
  Cycle(Arena& arena, Space& space, bool verify);

  void AddRoots(RootSource* source) { sources_.push_back(source); }
  void RemoveRoots(RootSource* source);

  void Begin(Scope scope);

  // Does about `budget` work, counted in bytes scanned, or less if that ends the cycle.
  void Advance(size_t budget);

  bool active() const { return phase_ != Phase::kDone; }
  Marker& marker() { return marker_; }
  Finalizers& finalizers() { return finalizers_; }

  // Of the cycle under way, or else the last one.
  Scope scope() const { return scope_; }
  size_t work() const { return work_; }
  size_t allocated_while_marking() const { return allocated_while_marking_; }

 private:
  // A minor cycle skips kWhiten and kSweep, and a major one kCards.
  enum class Phase : uint8_t { kWhiten, kSnapshot, kCards, kDeferredRoots, kDrain, kSweep, kDone };

  void Scan(std::span<const Word> words) override;
  const Word* stack_pointer() const override { return stack_pointer_; }

  void Step(size_t until);
  void Enter(Phase phase);
  template <class Visit>
  bool VisitPages(size_t until, Visit visit);
  void BeginMarking();
  void SpillRegistersAndReportRoots();
  void ReportRoots();
  void ScanDeferredRoots();
  void EndMarking();

  Arena& arena_;
  Space& space_;
  Marker marker_;
  Finalizers finalizers_;
  std::optional<Verifier> verifier_;
  std::vector<RootSource*> sources_;

  Scope scope_ = Scope::kYoung;
  Phase phase_ = Phase::kDone;
  PageId next_page_ = kFirstPage;
  size_t work_ = 0;
  size_t allocated_before_marking_ = 0;
  size_t allocated_while_marking_ = 0;
  const Word* stack_pointer_ = nullptr;
};

}  // namespace fw::gc
