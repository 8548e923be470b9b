// A snapshot of some cells and all that they refer to, with their sharing and cycles. Both
// processes come from one fork, so headers, functions and hash seeds mean the same in each, and a
// cell is copied as bytes. Only its references change.
//
// An image is its cells, a table of where each starts, whatever its writer adds, and the offset of
// that table. A cell is its size, its bytes, then the Target of each word that may be a reference.

#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <memory>
#include <vector>

#include "gc/layout.h"
#include "runtime/object/list.h"
#include "runtime/parallel/link.h"

namespace fw::parallel {

// A cell's number, counted from 1, in the high bits. The low bit is set for a packed reference.
using Target = uint32_t;

// With a target, `word` is the offset into that cell, or the low bits of a packed reference.
struct Reference {
  gc::Word word = 0;
  Target target = 0;
};

// Null for a cell that has none.
const NativeState* NativeStateOf(const gc::Cell* cell);

// It allocates no cell, so what it is given stays as it is.
class ImageWriter {
 public:
  // `on_cell` sees each cell once, and `on_static` each reference that is outside the heap.
  ImageWriter(Outgoing& message, std::function<void(const gc::Cell*)> on_cell,
              std::function<void(gc::Word)> on_static);

  // Writes what `word` refers to, and all that can be reached from there.
  Reference Add(gc::Word word);
  [[nodiscard]] bool Has(const gc::Cell* cell) const;

  // `add_rest` adds the parts that ImageReader::rest gives.
  void Finish(const std::function<void()>& add_rest);

 private:
  Reference Number(gc::Word word);
  void Write(std::span<const std::byte> bytes);

  Outgoing& message_;
  std::function<void(const gc::Cell*)> on_cell_;
  std::function<void(gc::Word)> on_static_;
  // By page, then by granule. Cells that are made together are found together, unlike their hashes.
  using PageNumbers = std::array<uint32_t, gc::kPageBytes / gc::kGranule>;
  boost::unordered_flat_map<gc::Word, std::unique_ptr<PageNumbers>> numbers_;
  std::vector<std::span<const std::byte>> found_;
  std::vector<uint64_t> starts_;
  std::vector<Target> targets_;
};

// Makes only the cells that are asked for. They live while it is on a task's stack, or its `root`
// does.
class ImageReader {
 public:
  struct Made {
    gc::Cell* cell;
    size_t bytes;
    uint32_t holder;  // Where in `made` the cell that led to it is. Its own place, for a first one.
  };

  explicit ImageReader(std::span<const std::byte> image);

  Parts& rest() { return rest_; }
  [[nodiscard]] gc::Word root() const { return std::bit_cast<gc::Word>(cells_); }
  // In the order that they were made.
  [[nodiscard]] std::span<const Made> made() const { return made_; }

  gc::Word Read(Reference reference);
  // Stores some of a list's `elements` in `list`, which has room for them from `position` on.
  void ReadElements(Reference elements, int64_t first, int64_t count, AnyList* list,
                    int64_t position);

 private:
  struct Stored {
    std::span<const std::byte> bytes;
    std::span<const Target> targets;
    Parts saved;  // A text, if it is a handle that can be restored.
  };

  [[nodiscard]] Stored StoredAt(Target target) const;
  void Allocate(Target target, uint32_t holder);
  void Complete(size_t first);
  [[nodiscard]] gc::Word Resolved(Reference reference) const;

  std::span<const std::byte> image_;
  Parts rest_;
  std::span<const uint64_t> starts_;
  gc::Cell** cells_ = nullptr;  // By number. They are the contents of a cell.
  std::vector<Made> made_;
  std::vector<Target> made_from_;
};

}  // namespace fw::parallel
