// Finds missed barriers by reading the whole heap as marking starts and as it ends.
//
// Invariant checked: whatever a surviving cell referred to at either moment survives too. A store
// that dirtied no card breaks it, and so does one that logged no old value.

#pragma once

#include <cstddef>
#include <vector>

#include "gc/arena.h"
#include "gc/layout.h"
#include "gc/space.h"

namespace fw::gc {

class Verifier {
 public:
  Verifier(const Arena& arena, const Space& space) : arena_(arena), space_(space) {}

  // Notes every reference to a white cell. The runs must be closed. Returns the bytes read.
  size_t Record();

  // Aborts if a noted reference leads from a marked cell to a white one.
  void Check();

 private:
  struct Edge {
    const Cell* holder;
    size_t offset;
    Word target;
  };

  size_t RecordCell(const Cell* cell, size_t bytes);

  const Arena& arena_;
  const Space& space_;
  std::vector<Edge> edges_;
};

}  // namespace fw::gc
