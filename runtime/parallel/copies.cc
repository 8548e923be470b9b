#include "runtime/parallel/copies.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "runtime/object/map.h"

namespace fw::parallel {
namespace {

// It leaves out what changes when the cell is only read.
uint64_t Fingerprint(const ImageReader::Made& made) {
  const auto* bytes = reinterpret_cast<const std::byte*>(made.cell);
  const gc::Layout& layout = *made.cell->layout;
  if (layout.role == kTextCell) return 0;
  if (layout.role == kEntriesCell) {
    uint64_t hash = 0;
    for (size_t at = sizeof(gc::Cell); at + layout.element_size <= made.bytes;
         at += layout.element_size) {
      if (Read<AnyMap::Entry>(bytes + at).is_present != 0)
        hash = XXH3_64bits_withSeed(bytes + at, layout.element_size, hash);
    }
    return hash;
  }
  const NativeState* native = NativeStateOf(made.cell);
  const bool is_map = layout.role == kTypedCell && TypeOfCell(made.cell)->Is(TypeKind::kMap);
  const size_t cache = is_map              ? offsetof(AnyMap, index_mask)
                       : native != nullptr ? native->cache_offset
                                           : 0;
  if (cache == 0) return XXH3_64bits(bytes, made.bytes);
  const size_t after = cache + sizeof(Slot);
  return XXH3_64bits_withSeed(bytes + after, made.bytes - after, XXH3_64bits(bytes, cache));
}

}  // namespace

void Copies::Note(std::string name, bool may_be_returned) {
  const std::span<const ImageReader::Made> made = reader_.made();
  if (made.size() == fingerprints_.size()) return;
  for (const auto& each : made.subspan(fingerprints_.size()))
    fingerprints_.push_back(Fingerprint(each));
  if (!origins_.empty() && origins_.back().name == name) origins_.pop_back();
  origins_.push_back({made.size(), std::move(name), may_be_returned});
}

// What a returned cell held counts as returned too, as the elements that a list has outgrown do.
Result<> Copies::Check(const ImageWriter& results) const {
  const std::span<const ImageReader::Made> made = reader_.made();
  std::vector<bool> is_returned(made.size());
  size_t at = 0;
  for (const auto& [end, name, may_be_returned] : origins_) {
    for (; at < end; ++at) {
      is_returned[at] =
          may_be_returned && (is_returned[made[at].holder] || results.Has(made[at].cell));
      if (!is_returned[at] && Fingerprint(made[at]) != fingerprints_[at]) return ChangeIsLost(name);
    }
  }
  return {};
}

FaultPtr ChangeIsLost(std::string_view name) {
  return Fail(
      "A parallel function changed its copy of {}, so the change would be lost.\n"
      "Return the new value, or change a copy that the function makes itself.",
      name);
}

}  // namespace fw::parallel
