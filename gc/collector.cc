// Joins the parts: allocation drives the cycle at the pacer's rate, and every pause is timed.

#include "gc/collector.h"

#include <algorithm>
#include <cassert>
#include <new>
#include <utility>

#include "gc/arena.h"
#include "gc/cycle.h"
#include "gc/heap.h"
#include "gc/pacer.h"
#include "gc/page_pool.h"
#include "gc/pause_log.h"
#include "gc/space.h"
#include "gc/stress.h"

namespace fw::gc {

class Collector {
 public:
  explicit Collector(Options options)
      : pool_(arena_, options.max_bytes),
        space_(arena_, pool_, options.stress),
        cycle_(arena_, space_, options.verify),
        on_pause_(options.on_pause) {
    if (options.stress) stress_.emplace();
  }

  Cell* Allocate(const Layout* layout, size_t bytes, Contents contents);
  bool TryExtend(const void* inside, size_t bytes) {
    const size_t before = space_.allocated_bytes();
    const bool has_room = space_.TryExtend(static_cast<const std::byte*>(inside), bytes);
    pacer_.NoteAllocation(space_.allocated_bytes() - before);
    return has_room;
  }
  // Spare pages that the batch is about to fill are not worth returning to the system.
  void BeginBatch(size_t bytes) {
    bytes_to_release_ -= std::min(bytes_to_release_, bytes);
    bytes_awaited_ = bytes;
    KeepPace(bytes);
    // A cycle that is under way would otherwise free nothing until after a large batch.
    if (bytes >= kMiB && cycle_.active()) Continue(bytes * Pacer::kWorkPerByte);
    bytes_awaited_ = 0;
    ++batches_;
  }
  void EndBatch() {
    --batches_;
    pacer_.ForgiveDebt();
  }
  void Start(Scope scope);
  bool Continue(size_t work);
  std::optional<std::chrono::nanoseconds> UseIdleTime(bool program_ran);
  void MeetRequest();
  void NoteExternalGrowth(size_t bytes);
  Statistics statistics() const;

  const Arena& arena() const { return arena_; }
  Cycle& cycle() { return cycle_; }
  PagePool& pool() { return pool_; }
  Pacer& pacer() { return pacer_; }

 private:
  // Returning memory to the system costs about this many times less than scanning it.
  static constexpr size_t kReleasedPerWork = 4;

  bool busy() const { return cycle_.active() || bytes_to_release_ != 0; }
  HeapSizes sizes() const {
    const size_t limit = pool_.limit() - std::min(pool_.limit(), PagePool::external_bytes);
    return {space_.old_bytes(), pool_.held_bytes(), limit};
  }

  void KeepPace(size_t request);
  void ApplyStress();
  void Begin(Scope scope);
  void Work(size_t budget, Clock::time_point start);
  void EndCycle(Clock::time_point now);

  Arena arena_;
  PagePool pool_;
  Space space_;
  Cycle cycle_;
  void (*on_pause_)(Scope, std::chrono::nanoseconds);
  Pacer pacer_;
  std::optional<StressSchedule> stress_;
  size_t stress_slice_work_ = SIZE_MAX;
  size_t bytes_to_release_ = 0;
  size_t bytes_awaited_ = 0;
  int batches_ = 0;
  bool ran_since_major_ = false;

  PauseLog pauses_;
  Clock::duration cycle_time_{};
  size_t minor_cycles_ = 0;
};

// The work comes first, so that the new cell can be filled in without barriers.
Cell* Collector::Allocate(const Layout* layout, size_t bytes, Contents contents) {
  if (stress_) ApplyStress();
  if (batches_ == 0) KeepPace(bytes);

  const size_t before = space_.allocated_bytes();
  Cell* cell = space_.TryAllocate(bytes, contents);
  pacer_.NoteAllocation(space_.allocated_bytes() - before);
  if (cell == nullptr) [[unlikely]] {
    Collect();
    cell = space_.TryAllocate(bytes, contents);
    if (cell == nullptr) throw std::bad_alloc();
  }
  cell->layout = layout;
  return cell;
}

void Collector::KeepPace(size_t request) {
  if (busy() ? !pacer_.SliceIsDue() : !pacer_.CycleIsDue(request)) return;
  const Clock::time_point now = Clock::now();
  if (busy()) {
    Work(pacer_.TakeSlice(request, now), now);
  } else {
    Begin(pacer_.ChooseScope(sizes(), now));
    Work(pacer_.BeginCycle(request, now), now);
  }
}

void Collector::ApplyStress() {
  if (!busy()) {
    const std::optional plan = stress_->Next();
    if (!plan) return;
    Begin(plan->scope);
    stress_slice_work_ = plan->slice_work;
  }
  Continue(stress_slice_work_);
}

void Collector::Start(Scope scope) {
  Continue(SIZE_MAX);
  Begin(scope);
}

bool Collector::Continue(size_t work) {
  if (busy()) Work(work, Clock::now());
  return busy();
}

std::optional<std::chrono::nanoseconds> Collector::UseIdleTime(bool program_ran) {
  ran_since_major_ |= program_ran;
  if (!busy()) {
    const std::optional timed =
        ran_since_major_ ? pacer_.NextTimedMajor(sizes()) : pacer_.NextRequestedMajor();
    if (!timed && !pacer_.CycleIsNear()) return std::nullopt;
    const Clock::time_point now = Clock::now();
    if (!pacer_.CycleIsNear() && timed && now < *timed) return *timed - now;
    Begin(pacer_.ChooseScope(sizes(), now));
    pacer_.BeginCycle(0, now);
  }
  Continue(Pacer::kSliceWork);
  return std::chrono::nanoseconds(0);
}

void Collector::Begin(Scope scope) {
  cycle_.Begin(scope);
  cycle_time_ = {};
  if (scope == Scope::kYoung) return;
  ran_since_major_ = false;
  pacer_.NoteMajorBegun();
}

void Collector::MeetRequest() {
  constexpr size_t kWork = 4 * Pacer::kLongSliceWork;
  const std::optional due = pacer_.NextRequestedMajor();
  if (!due || Clock::now() < *due || Continue(kWork)) return;
  Begin(Scope::kAll);
  pacer_.BeginCycle(0, Clock::now());
  Continue(kWork);
}

// The owner may be a small cell, so the next slow allocation could be far off.
void Collector::NoteExternalGrowth(size_t bytes) {
  pacer_.NotePressure(bytes);
  if (batches_ == 0) KeepPace(bytes);
}

// One pause: it advances the cycle, and after a major one returns the memory that is not needed.
void Collector::Work(size_t budget, Clock::time_point start) {
  if (cycle_.active()) {
    const size_t before = cycle_.work();
    cycle_.Advance(budget);
    budget -= std::min(budget, cycle_.work() - before);
    if (!cycle_.active()) EndCycle(start);
  }
  const size_t released =
      std::min(bytes_to_release_, std::min(budget, kMaxHeapBytes) * kReleasedPerWork);
  pool_.Release(released);
  bytes_to_release_ -= released;

  const Clock::duration pause = Clock::now() - start;
  pauses_.Add(pause);
  if (on_pause_ != nullptr) on_pause_(cycle_.scope(), pause);
  cycle_time_ += pause;
}

void Collector::EndCycle(Clock::time_point now) {
  const CycleReport report{.scope = cycle_.scope(),
                           .work = cycle_.work(),
                           .allocated_while_marking = cycle_.allocated_while_marking(),
                           .time_spent = cycle_time_ + (Clock::now() - now)};
  pacer_.EndCycle(report, sizes(), now);
  if (stress_) stress_->Charge(report.scope, report.work);
  if (report.scope == Scope::kYoung) {
    ++minor_cycles_;
    return;
  }
  ++fast.major_cycles;
  const size_t spare = pool_.spare_bytes();
  bytes_to_release_ = spare - std::min(spare, pacer_.SpareBytesWanted() + bytes_awaited_);
}

Statistics Collector::statistics() const {
  return {.minor_cycles = minor_cycles_,
          .major_cycles = fast.major_cycles,
          .pauses = pauses_.count(),
          .total_pause = pauses_.total(),
          .median_pause = pauses_.Percentile(50),
          .p99_pause = pauses_.Percentile(99),
          .longest_pause = pauses_.longest(),
          .allocated_bytes = space_.allocated_bytes(),
          .live_bytes = space_.old_bytes(),
          .heap_bytes = pool_.held_bytes(),
          .peak_heap_bytes = pool_.peak_bytes()};
}

constinit FastState fast;

namespace {
constinit Collector* current = nullptr;
}  // namespace

Heap::Heap(Options options) {
  assert(current == nullptr && "only one Heap lives at a time");
  collector_ = std::make_unique<Collector>(options);
  current = collector_.get();
}

Heap::~Heap() { current = nullptr; }

void Heap::AddRoots(RootSource* source) { collector_->cycle().AddRoots(source); }
void Heap::RemoveRoots(RootSource* source) { collector_->cycle().RemoveRoots(source); }

Cell* AllocateSlowly(const Layout* layout, size_t bytes) {
  return current->Allocate(layout, bytes, Contents::kZero);
}

Cell* AllocateUnzeroed(const Layout* layout, size_t bytes) {
  assert(layout->runs.empty());
  if (bytes <= kMaxInlineBytes) return Allocate(layout, bytes);
  return current->Allocate(layout, bytes, Contents::kAnything);
}

bool TryExtend(const void* inside, size_t bytes) { return current->TryExtend(inside, bytes); }

Batch::Batch(size_t bytes) { current->BeginBatch(bytes); }
Batch::~Batch() { current->EndBatch(); }

void LogOverwritten(Word old) noexcept { current->cycle().marker().Mark(old); }

void WillWrite(const void* first, size_t bytes) {
  if (bytes == 0) return;
  ScanBeforeChange({static_cast<const Word*>(first), bytes / sizeof(Word)});
  const auto address = reinterpret_cast<uintptr_t>(first);
  uint8_t* const cards = fast.cards;
  for (uintptr_t card = address / kCardBytes; card * kCardBytes < address + bytes; ++card) {
    cards[card & kCardMask] = 1;
  }
}

void ScanBeforeChange(std::span<const Word> words) {
  if (fast.marking) current->cycle().marker().MarkConservatively(words);
}

void Collect() {
  StartCollection(Scope::kAll);
  ContinueCollection(SIZE_MAX);
}

void StartCollection(Scope scope) { current->Start(scope); }
bool ContinueCollection(size_t work) { return current->Continue(work); }

std::optional<std::chrono::nanoseconds> CollectWhileIdle(bool program_ran) {
  return current->UseIdleTime(program_ran);
}

void AddFinalizer(const Cell* cell, void (*finalize)(void*), void* data) {
  current->cycle().finalizers().Add(cell, finalize, data);
}

void ForgetFinalizers() { current->cycle().finalizers().Forget(); }

std::span<const std::byte> CellOf(Word reference) {
  const Arena& arena = current->arena();
  const size_t offset = OffsetOf(reference, arena.base());
  if (offset < kFirstPage * kPageBytes || offset >= arena.end() * kPageBytes) return {};
  const PageId head = arena.HeadOf(offset / kPageBytes);
  const Page& page = arena.page(head);
  if (!page.HasCells()) return {};
  const size_t index = page.kind == PageKind::kSmall ? page.CellAt(offset) : 0;
  return {arena.address(head) + index * page.CellBytes(), page.CellBytes()};
}

void AddPressure(size_t bytes) { current->pacer().NotePressure(bytes); }

void ExternalMemory::GrowTo(size_t bytes) {
  const size_t growth = bytes - std::exchange(bytes_, bytes);
  PagePool::external_bytes += growth;
  current->NoteExternalGrowth(growth);
}

void ExternalMemory::ShrinkTo(size_t bytes) {
  if (bytes < bytes_) PagePool::external_bytes -= std::exchange(bytes_, bytes) - bytes;
}

size_t MemoryLimit() {
  current->pool().LookUpLimit();
  return current->pool().limit();
}

void RequestCollection() { current->pacer().RequestMajor(); }
void CollectIfRequested() { current->MeetRequest(); }

Statistics GetStatistics() { return current->statistics(); }
size_t LiveBytes() { return GetStatistics().live_bytes; }

}  // namespace fw::gc
