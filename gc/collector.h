// The heap's owner: its lifetime, its roots, and when it collects.

#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "gc/layout.h"

namespace fw::gc {

// Takes any word that points into an allocated cell for a reference.
class Tracer {
 public:
  virtual void Scan(std::span<const Word> words) = 0;

 protected:
  ~Tracer() = default;
};

// Memory outside the heap that holds references, such as stacks and globals.
class RootSource {
 public:
  virtual void ReportRoots(Tracer& tracer) = 0;

 protected:
  ~RootSource() = default;
};

struct Options {
  size_t max_bytes = 0;  // 0: as much as the machine or its container has.
  bool stress = false;   // Collect at every allocation.
};

class Heap {
 public:
  explicit Heap(Options options);
  ~Heap();

  void AddRoots(RootSource* source);
  void RemoveRoots(RootSource* source);
};

// A full collection, now.
void Collect();
size_t LiveBytes();

// Calls `finalize(data)` once `cell` is dead, or when the heap is. It must not touch the heap.
void AddFinalizer(const Cell* cell, void (*finalize)(void*), void* data);

// Memory or descriptors held outside the heap by cells count towards the next collection.
void AddPressure(size_t bytes);

}  // namespace fw::gc
