// The heap's owner: its lifetime, its roots, and when it collects.
//
// Invariant: the collector runs only inside an allocation or a call below that says it collects.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "gc/layout.h"

namespace fw::gc {

// What a collection may free: the cells made since the last one, or any cell.
enum class Scope : uint8_t { kYoung, kAll };

// Takes any word that points into an allocated cell for a reference.
class Tracer {
 public:
  virtual void Scan(std::span<const Word> words) = 0;

  // During ReportRoots, the low end of the native stack in use. The registers are saved above it.
  virtual const Word* stack_pointer() const = 0;

 protected:
  ~Tracer() = default;
};

// Memory outside the heap that holds references, such as stacks and globals.
class RootSource {
 public:
  // Called once as marking starts. What it reports may change freely afterwards.
  virtual void ReportRoots(Tracer& tracer) = 0;

  // A source with too many roots for one pause defers them: it is told when marking starts, then
  // asked for a few at a time until it returns false. With kYoung it may leave out those unchanged
  // since they were last reported. It calls ScanBeforeChange on any that must change before then.
  virtual void BeginDeferredRoots(Scope /*scope*/) {}
  virtual bool ReportDeferredRoots(Tracer& /*tracer*/) { return false; }

 protected:
  ~RootSource() = default;
};

struct Options {
  size_t max_bytes = 0;  // 0: as much as the machine or its container has.
  bool stress = false;   // Collect at every allocation.
  bool verify = false;   // Abort if a collection shows that a barrier was missed.
  void (*on_pause)(Scope scope, std::chrono::nanoseconds length) = nullptr;  // As each one ends.
};

class Collector;

// Throws std::bad_alloc if no address space can be reserved.
class Heap {
 public:
  explicit Heap(Options options);
  ~Heap();

  void AddRoots(RootSource* source);
  void RemoveRoots(RootSource* source);

 private:
  std::unique_ptr<Collector> collector_;
};

// A full collection, now.
void Collect();

// The size of the cells that survived the last collection.
size_t LiveBytes();

// Collects by hand: finishes any cycle under way and starts another, which each call of
// ContinueCollection advances by about `work` bytes of scanning until it returns false.
void StartCollection(Scope scope);
bool ContinueCollection(size_t work);

// Collects for a moment if that is of use. Returns how soon to call again should the program stay
// idle, if at all. `program_ran` says whether it may have dropped anything since the last call.
std::optional<std::chrono::nanoseconds> CollectWhileIdle(bool program_ran);

// While one lives, the cells that are allocated count as one of about `bytes`: the collector works
// first, and then only if room runs out. It is for code that makes no garbage and does not wait.
class Batch {
 public:
  explicit Batch(size_t bytes);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch();
};

// Keeps what deferred roots refer to alive for this cycle. Does nothing between cycles.
void ScanBeforeChange(std::span<const Word> words);

// Calls `finalize(data)` once `cell` is dead, or when the heap is. It must not touch the heap.
void AddFinalizer(const Cell* cell, void (*finalize)(void*), void* data);

// For a process that was forked, which does not own what the cells' finalizers would release.
void ForgetFinalizers();

// The whole of the cell that `reference` refers to. Empty if that is not in the heap.
std::span<const std::byte> CellOf(Word reference);

// Memory or descriptors held outside the heap by cells count towards the next collection.
void AddPressure(size_t bytes);

// Memory outside the heap whose size is known. It counts towards the next collection, and leaves
// that much less of the limit to the heap.
class ExternalMemory {
 public:
  constexpr ExternalMemory() = default;
  ExternalMemory(const ExternalMemory&) = delete;
  ExternalMemory& operator=(const ExternalMemory&) = delete;
  ~ExternalMemory() { ShrinkTo(0); }

  size_t bytes() const { return bytes_; }

  // Growing collects, as an allocation does.
  void Resize(size_t bytes) {
    if (bytes != bytes_) bytes > bytes_ ? GrowTo(bytes) : ShrinkTo(bytes);
  }
  // A finalizer may call it. It does nothing if `bytes` is larger.
  void ShrinkTo(size_t bytes);

 private:
  void GrowTo(size_t bytes);

  size_t bytes_ = 0;
};

// For the heap and external memory together.
size_t MemoryLimit();

// Asks for a major cycle soon, because cells that own descriptors may have died. Idle time and
// allocation honour the request, in at most a twenty-fifth of the time.
void RequestCollection();
// Honours it now if it is due, in a pause that is enough for a small heap.
void CollectIfRequested();

struct Statistics {
  size_t minor_cycles = 0;
  size_t major_cycles = 0;
  size_t pauses = 0;
  std::chrono::nanoseconds total_pause{};
  std::chrono::nanoseconds median_pause{};  // Percentiles are rounded up, by at most an eighth.
  std::chrono::nanoseconds p99_pause{};
  std::chrono::nanoseconds longest_pause{};
  size_t allocated_bytes = 0;  // Since the heap was made.
  size_t live_bytes = 0;
  size_t heap_bytes = 0;  // Held from the system, whether in use or not.
  size_t peak_heap_bytes = 0;
};
Statistics GetStatistics();

}  // namespace fw::gc
