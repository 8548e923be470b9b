// What the collector knows about a cell: where its references are.
//
// Invariant: a cell starts with a pointer to its Layout. The rest of the cell is as many whole
// elements as fit, each laid out as the Layout says.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace fw::gc {

using Word = uint64_t;

// Cells start on multiples of this, and are multiples of it long.
inline constexpr size_t kGranule = 16;
inline constexpr size_t kPageBytes = size_t{16} << 10;

// A reference is one of two things. An address may point anywhere inside a cell, or outside the
// heap, where it means nothing. A packed reference holds the cell's granule number above
// `kPackedShift` bits that are its owner's to use. No granule number is so low that the word could
// be an address, and a word with its top bit set is neither.
inline constexpr int kPackedShift = 31;
inline constexpr Word kLowestPacked = Word{1} << 48;  // Linux gives no higher address unasked.

// In a cell, a packed reference whose own bits are below this promises a cell with no references.
inline constexpr Word kLeafBelow = 256;

// A tagged pair is a tag word, then a word that is a reference if the tag is at least this.
inline constexpr Word kFirstReferenceTag = 8;

// `count` references or tagged pairs, `stride` bytes apart, from `offset` within an element.
struct Run {
  size_t offset = 0;
  size_t count = 1;
  size_t stride = sizeof(Word);
  bool tagged = false;
};

// Outlives every cell that points to it. With no runs, the cell is never scanned.
struct Layout {
  size_t element_size = sizeof(Word);
  std::span<const Run> runs;
  uint8_t role = 0;  // What kind of cell it describes. Only its owner reads this.
};

struct Cell {
  const Layout* layout;
};

}  // namespace fw::gc
