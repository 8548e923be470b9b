#include "runtime/object/map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace fw {
namespace {

// A bucket of the index holds an entry's position in the bits of `index_mask`, and above them some
// of its hash, so that most mismatches are seen without reading the entry.
constexpr uint32_t kEmpty = 0;
constexpr uint32_t kRemoved = 1;
constexpr uint32_t kOccupied = 1U << 31;

// Buckets are searched eight at a time, so that a collision seldom costs a mispredicted branch.
constexpr uint32_t kGroupSize = 8;
struct Group {
  using Half = uint32_t __attribute__((ext_vector_type(4)));

  // A bit for each bucket whose bits in `mask` are those of `wanted`.
  [[nodiscard]] unsigned Where(uint32_t mask, uint32_t wanted) const {
    using Flags = bool __attribute__((ext_vector_type(kGroupSize)));
    const auto all = __builtin_shufflevector((low & mask) == wanted, (high & mask) == wanted, 0, 1,
                                             2, 3, 4, 5, 6, 7);
    return __builtin_bit_cast(uint8_t, __builtin_convertvector(all, Flags));
  }

  Half low;
  Half high;
};

uint32_t FirstGroup(uint64_t hash, uint32_t mask) { return hash & mask & ~(kGroupSize - 1); }

// Removed buckets are used again. Otherwise a key that is removed and added over and over, as in a
// cache, would lengthen its own probe sequence each time.
uint32_t* FirstFreeBucket(uint32_t* index, uint32_t mask, uint64_t hash) {
  for (uint32_t at = FirstGroup(hash, mask);; at = (at + kGroupSize) & mask) {
    if (const unsigned free = Read<Group>(index + at).Where(kOccupied, 0); free != 0)
      return index + at + std::countr_zero(free);
  }
}

constexpr uint32_t kMinBuckets = kGroupSize;
constexpr uint32_t kMaxSmallEntries = 8;
constexpr uint32_t kMaxBuckets = 1U << 31;

uint64_t Mix(uint64_t a, uint64_t b) {
  const __uint128_t product = __uint128_t{a} * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

[[gnu::noinline]] uint64_t HashLong(Str text, uint64_t seed) {
  return XXH3_64bits_withSeed(text.view().data(), text.size(), seed);
}

template <Kind K>
[[gnu::always_inline]] inline uint64_t Hash(Slot key) {
  constexpr uint64_t kGolden = 0x9E3779B97F4A7C15;
  // The heap's address is random, so nobody can prepare keys that collide.
  const uint64_t seed = reinterpret_cast<uint64_t>(gc::fast.base) * kGolden;
  const auto text = std::bit_cast<Str>(key);
  if (K != Kind::kStr || text.is_inline()) return Mix(key ^ seed, kGolden);
  if (text.size() > Str::kMaxPacked) return HashLong(text, seed);
  const __uint128_t bytes = text.Packed();
  return Mix(Mix(static_cast<uint64_t>(bytes) ^ seed,
                 static_cast<uint64_t>(bytes >> 64) ^ std::rotl(seed, 29)) ^
                 text.size(),
             kGolden);
}

template <Kind K>
[[gnu::always_inline]] inline bool SameKey(Slot a, Slot b) {
  return K == Kind::kStr ? std::bit_cast<Str>(a) == std::bit_cast<Str>(b) : a == b;
}

uint32_t Fragment(uint64_t hash, uint32_t mask) {
  return (static_cast<uint32_t>(hash >> 32) | kOccupied) & ~mask;
}

const gc::Layout* EntryLayout(bool traces_key, Kind value) {
  static constexpr gc::Run kKeyAndReference[] = {{.offset = 0}, {.offset = 16}};
  static constexpr gc::Run kKeyAndDyn[] = {{.offset = 0}, {.offset = 16, .tagged = true}};
  static constexpr gc::Layout kLayouts[2][3] = {
      {{24, {}, kEntriesCell},
       {24, std::span(kKeyAndReference).last(1), kEntriesCell},
       {32, std::span(kKeyAndDyn).last(1), kEntriesCell}},
      {{24, std::span(kKeyAndReference).first(1), kEntriesCell},
       {24, kKeyAndReference, kEntriesCell},
       {32, kKeyAndDyn, kEntriesCell}}};
  return &kLayouts[traces_key ? 1 : 0][value == Kind::kDyn ? 2 : IsTraced(value) ? 1 : 0];
}

}  // namespace

AnyMap* AnyMap::New(const Type* type) {
  auto* map = static_cast<AnyMap*>(gc::Allocate(&type->layout, sizeof(AnyMap)));
  map->entry_size = sizeof(Entry) + SlotCount(type->element) * sizeof(Slot);
  return map;
}

AnyMap::Entry* AnyMap::EntryOf(uint32_t bucket) { return EntryAt(bucket & index_mask); }

// The bucket that holds `key`, or else the empty one where it would go.
template <Kind K>
[[gnu::always_inline]] inline uint32_t* AnyMap::Probe(Slot key, uint64_t hash) {
  const uint32_t fragment = Fragment(hash, index_mask);
  for (uint32_t at = FirstGroup(hash, index_mask);; at = (at + kGroupSize) & index_mask) {
    const auto group = Read<Group>(index + at);
    for (unsigned hits = group.Where(~index_mask, fragment); hits != 0; hits &= hits - 1) {
      uint32_t* bucket = index + at + std::countr_zero(hits);
      if (SameKey<K>(EntryOf(*bucket)->key, key)) return bucket;
    }
    if (const unsigned empty = group.Where(UINT32_MAX, kEmpty); empty != 0)
      return index + at + std::countr_zero(empty);
  }
}

template <Kind K>
[[gnu::always_inline]] inline AnyMap::Entry* AnyMap::Scan(Slot key) {
  if constexpr (K != Kind::kStr) {
    // Stopping at the match would cost a mispredicted branch. A removed entry's key is zero.
    uint32_t found = used;
#pragma clang loop vectorize(disable) unroll(disable)
    for (uint32_t position = 0; position < used; ++position)
      found = __builtin_unpredictable(EntryAt(position)->key == key) ? position : found;
    if (key != 0) return found < used ? EntryAt(last_found = found) : nullptr;
  }
  for (uint32_t position = 0; position < used; ++position) {
    Entry* entry = EntryAt(position);
    if (!SameKey<K>(entry->key, key) || entry->is_present == 0) continue;
    last_found = position;
    return entry;
  }
  return nullptr;
}

template <Kind K>
[[gnu::noinline]] Slot* AnyMap::FindAs(Slot key) noexcept {
  if (index == nullptr) {
    Entry* entry = Scan<K>(key);
    return entry != nullptr ? entry->value() : nullptr;
  }
  const uint32_t bucket = *Probe<K>(key, Hash<K>(key));
  if (bucket == kEmpty) return nullptr;
  last_found = bucket & index_mask;
  return EntryOf(bucket)->value();
}

// A short string is hashed and compared as the word that it is.
template <Kind K>
Slot* AnyMap::Find(Slot key) noexcept {
  return K == Kind::kStr && !std::bit_cast<Str>(key).is_inline() ? FindAs<Kind::kStr>(key)
                                                                 : FindAs<Kind::kI64>(key);
}

template <Kind K>
Slot* AnyMap::Insert(Slot key) {
  if (last_found < used) {
    Entry* entry = EntryAt(last_found);
    if (SameKey<K>(entry->key, key) && entry->is_present != 0) return entry->value();
  }
  return FindOrAdd<K>(key);
}

template <Kind K>
[[gnu::noinline]] Slot* AnyMap::FindOrAdd(Slot key) {
  uint64_t hash = 0;
  if (index == nullptr) {
    if (Entry* entry = Scan<K>(key)) return entry->value();
  } else if (const uint32_t bucket = *Probe<K>(key, hash = Hash<K>(key)); bucket != kEmpty) {
    return EntryOf(bucket)->value();
  }
  if (used == (index_mask + 1) / 2) {
    Rebuild<K>();
    if (index != nullptr) hash = Hash<K>(key);
  }
  if (index != nullptr)
    *FirstFreeBucket(index, index_mask, hash) = Fragment(hash, index_mask) | used;
  Entry* entry = EntryAt(used++);
  if constexpr (K == Kind::kStr) {
    std::bit_cast<Str>(key).Share();
    gc::WillWrite(&entry->key);
  }
  *entry = {.key = key, .is_present = 1, .serial = ++last_serial};
  ++length;
  return entry->value();
}

// Drops removed entries, and leaves at least a third of the new ones free.
template <Kind K>
[[gnu::noinline]] void AnyMap::Rebuild() {
  const uint64_t buckets = std::max<uint64_t>(kMinBuckets, std::bit_ceil(3 * uint64_t{length}));
  if (buckets > kMaxBuckets) throw std::length_error("A map cannot hold over 715827882 entries.");
  const gc::Layout* layout = EntryLayout(K == Kind::kStr, KindOf(TypeOfCell(this)->element));
  uint32_t* new_index = nullptr;
  if (buckets / 2 > kMaxSmallEntries) {
    // It starts a granule in, so that fewer groups straddle two cache lines.
    new_index = reinterpret_cast<uint32_t*>(
        gc::Allocate(LayoutOf(Kind::kI32), gc::kGranule + buckets * sizeof(uint32_t)) + 2);
  }
  auto* moved = reinterpret_cast<std::byte*>(
      gc::Allocate(layout, sizeof(gc::Cell) + buckets / 2 * entry_size) + 1);
  const auto mask = static_cast<uint32_t>(buckets - 1);
  uint32_t count = 0;
  for (uint32_t position = 0; position < used; ++position) {
    Entry* entry = EntryAt(position);
    if (entry->is_present == 0) continue;
    auto* copy = reinterpret_cast<Entry*>(moved + size_t{count} * entry_size);
    *copy = *entry;
    copy->value()[0] = entry->value()[0];
    if (entry_size > sizeof(Entry) + sizeof(Slot)) copy->value()[1] = entry->value()[1];
    if (new_index != nullptr) {
      const uint64_t hash = Hash<K>(entry->key);
      *FirstFreeBucket(new_index, mask, hash) = Fragment(hash, mask) | count;
    }
    ++count;
  }
  entries = moved;
  index = new_index;
  index_mask = mask;
  used = count;
}

template <Kind K>
bool AnyMap::Remove(Slot key) {
  Entry* entry = nullptr;
  if (index == nullptr) {
    entry = Scan<K>(key);
  } else if (uint32_t* bucket = Probe<K>(key, Hash<K>(key)); *bucket != kEmpty) {
    entry = EntryOf(std::exchange(*bucket, kRemoved));
  }
  if (entry == nullptr) return false;
  gc::WillWrite(entry, entry_size);
  entry->key = 0;
  entry->is_present = 0;
  std::memset(entry->value(), 0, entry_size - sizeof(Entry));
  // Shrinking keeps a walk of an emptied map in proportion to what is left.
  if (--length < used / 8 && used > 64) Rebuild<K>();
  return true;
}

void AnyMap::Clear() {
  entries = nullptr;
  index = nullptr;
  length = used = index_mask = 0;
}

// The first entry of a run of removed ones notes the run's length (path compression), so that
// finding the oldest key again and again takes constant time. So small a number is no reference.
uint64_t AnyMap::SkipRemoved(uint64_t position) {
  uint64_t end = position;
  while (end < used && EntryAt(end)->is_present == 0) end += 1 + *EntryAt(end)->value();
  *EntryAt(position)->value() = end - position - 1;
  return end;
}

uint64_t AnyMap::PositionAfter(uint64_t serial) {
  uint64_t position = 0;
  for (uint64_t step = std::bit_floor(used); step > 0; step /= 2) {
    if (position + step <= used && EntryAt(position + step - 1)->serial <= serial) position += step;
  }
  return position;
}

template Slot* AnyMap::Find<Kind::kStr>(Slot) noexcept;
template Slot* AnyMap::Find<Kind::kI64>(Slot) noexcept;
template Slot* AnyMap::Insert<Kind::kStr>(Slot);
template Slot* AnyMap::Insert<Kind::kI64>(Slot);
template bool AnyMap::Remove<Kind::kStr>(Slot);
template bool AnyMap::Remove<Kind::kI64>(Slot);

}  // namespace fw
