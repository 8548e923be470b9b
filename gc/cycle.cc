#include "gc/cycle.h"

#include <algorithm>
#include <cassert>

namespace fw::gc {
namespace {

// What whitening or sweeping a page, and asking for deferred roots, cost in bytes scanned.
constexpr size_t kPageWork = 128;
constexpr size_t kRequestWork = 64;

}  // namespace

Cycle::Cycle(Arena& arena, Space& space, bool verify)
    : arena_(arena), space_(space), marker_(arena) {
  if (verify) verifier_.emplace(arena, space);
}

void Cycle::RemoveRoots(RootSource* source) {
  // The program may have copied roots that the source has yet to report.
  while (fast.marking && source->ReportDeferredRoots(*this)) work_ += kRequestWork;
  std::erase(sources_, source);
}

void Cycle::Begin(Scope scope) {
  assert(!active());
  scope_ = scope;
  work_ = 0;
  Enter(scope == Scope::kAll ? Phase::kWhiten : Phase::kSnapshot);
}

void Cycle::Advance(size_t budget) {
  const size_t until = work_ + std::min(budget, SIZE_MAX - work_);
  while (active() && work_ < until) Step(until);
}

void Cycle::Enter(Phase phase) {
  phase_ = phase;
  next_page_ = kFirstPage;
}

// Goes on through the pages, adding up the work that `visit` returns. True once all are done.
template <class Visit>
bool Cycle::VisitPages(size_t until, Visit visit) {
  while (next_page_ < arena_.end() && work_ < until) work_ += visit(next_page_++);
  return next_page_ == arena_.end();
}

void Cycle::Step(size_t until) {
  const auto scan_cards = [this](PageId id) { return marker_.ScanCards(id); };
  const auto whiten = [this](PageId id) {
    space_.Whiten(id);
    return kPageWork;
  };
  const auto sweep = [this](PageId id) {
    space_.SweepOld(id);
    return kPageWork;
  };
  switch (phase_) {
    case Phase::kWhiten:
      if (VisitPages(until, whiten)) Enter(Phase::kSnapshot);
      break;
    case Phase::kSnapshot: BeginMarking(); break;
    case Phase::kCards:
      if (VisitPages(until, scan_cards)) Enter(Phase::kDeferredRoots);
      break;
    case Phase::kDeferredRoots: ScanDeferredRoots(); break;
    case Phase::kDrain:
      work_ += marker_.Drain(until - work_);
      if (marker_.drained()) EndMarking();
      break;
    case Phase::kSweep:
      if (VisitPages(until, sweep)) Enter(Phase::kDone);
      break;
    case Phase::kDone: break;
  }
}

void Cycle::BeginMarking() {
  space_.CloseRuns();
  if (verifier_) work_ += verifier_->Record();
  allocated_before_marking_ = space_.allocated_bytes();
  marker_.Begin();
  fast.marking = true;
  SpillRegistersAndReportRoots();
  Enter(scope_ == Scope::kYoung ? Phase::kCards : Phase::kDeferredRoots);
}

[[gnu::noinline]] void Cycle::SpillRegistersAndReportRoots() {
  __builtin_unwind_init();
  ReportRoots();
  // Prevents a tail call, which would restore the registers first. Clang makes one on AArch64 even
  // under `disable_tail_calls`.
  asm volatile("" ::: "memory");
}

[[gnu::noinline]] void Cycle::ReportRoots() {
  stack_pointer_ = static_cast<const Word*>(__builtin_frame_address(0));
  for (RootSource* source : sources_) {
    source->BeginDeferredRoots(scope_);
    source->ReportRoots(*this);
  }
}

void Cycle::Scan(std::span<const Word> words) {
  marker_.MarkConservatively(words);
  work_ += words.size_bytes();
}

void Cycle::ScanDeferredRoots() {
  work_ += kRequestWork;
  const auto has_more = [this](RootSource* source) { return source->ReportDeferredRoots(*this); };
  if (std::ranges::none_of(sources_, has_more)) Enter(Phase::kDrain);
}

void Cycle::EndMarking() {
  space_.CloseRuns();
  fast.marking = false;
  allocated_while_marking_ = space_.allocated_bytes() - allocated_before_marking_;
  if (verifier_) {
    work_ += verifier_->Record();
    verifier_->Check();
  }
  finalizers_.RunForWhiteCells(space_, scope_);

  // A minor cycle that ran in one piece has just cleaned every card.
  if (scope_ == Scope::kAll || allocated_while_marking_ != 0) {
    for (PageId id = kFirstPage; id < arena_.end(); ++id) std::ranges::fill(arena_.cards(id), 0);
  }
  if (scope_ == Scope::kYoung) {
    space_.SweepYoung();
    Enter(Phase::kDone);
  } else {
    arena_.DiscardMarkStack();
    space_.BeginFullSweep();
    Enter(Phase::kSweep);
  }
}

}  // namespace fw::gc
