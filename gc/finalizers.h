// The finalizers to run when cells die.
//
// Invariant: the entries of old cells come first, so a minor cycle looks only at the rest.

#pragma once

#include <cstddef>
#include <vector>

#include "gc/collector.h"
#include "gc/layout.h"
#include "gc/space.h"

namespace fw::gc {

class Finalizers {
 public:
  Finalizers() = default;
  Finalizers(const Finalizers&) = delete;
  Finalizers& operator=(const Finalizers&) = delete;
  ~Finalizers() {
    for (const Entry& entry : entries_) entry.finalize(entry.data);
  }

  void Add(const Cell* cell, void (*finalize)(void*), void* data) {
    entries_.push_back({reinterpret_cast<Word>(cell), finalize, data});
  }

  void Forget() {
    entries_.clear();
    old_count_ = 0;
  }

  // Call it between marking and sweeping.
  void RunForWhiteCells(const Space& space, Scope scope) {
    size_t kept = scope == Scope::kYoung ? old_count_ : 0;
    for (size_t i = kept; i < entries_.size(); ++i) {
      if (space.IsWhite(entries_[i].cell)) {
        entries_[i].finalize(entries_[i].data);
      } else {
        entries_[kept++] = entries_[i];
      }
    }
    entries_.resize(kept);
    old_count_ = kept;
  }

 private:
  struct Entry {
    Word cell;
    void (*finalize)(void*);
    void* data;
  };

  std::vector<Entry> entries_;
  size_t old_count_ = 0;
};

}  // namespace fw::gc
