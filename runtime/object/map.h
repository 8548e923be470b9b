// A hash map that keeps insertion order: entries in the order they came, and an index into them.
// A small map has no index, since comparing its few keys costs less than hashing one.
//
// Invariant: entries' serial numbers rise. So a walk can find its place again by the last serial
// that it saw, whatever was added, removed or moved meanwhile.

#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/object/traced.h"
#include "runtime/object/type.h"

namespace fw {

// A key is a string's word, or an integer, char or bool extended to 64 bits. Whatever grows a map
// throws std::bad_alloc or std::length_error.
struct AnyMap : gc::Cell {
  // Followed by its value. A removed one has there how many later ones are known to be removed too.
  struct Entry {
    Slot key;
    uint64_t is_present : 1;
    uint64_t serial : 63;

    Slot* value() { return reinterpret_cast<Slot*>(this + 1); }
  };

  // Zeroes are the start.
  struct Cursor {
    uint64_t position = 0;
    uint64_t last_serial = 0;
  };

  static AnyMap* New(const Type* type);

  // `K` is kStr or kI64. These give the address of the value, which is good until the map changes.
  template <Kind K>
  Slot* Find(Slot key) noexcept;
  // A new value is zeroes, and the caller stores to it.
  template <Kind K>
  Slot* Insert(Slot key);
  template <Kind K>
  bool Remove(Slot key);
  void Clear();

  // The next entry, or null at the end.
  Entry* Next(Cursor& cursor) {
    uint64_t position = cursor.position;
    if (position > used || (position > 0 && EntryAt(position - 1)->serial != cursor.last_serial))
      position = PositionAfter(cursor.last_serial);
    if (position < used && EntryAt(position)->is_present == 0) position = SkipRemoved(position);
    if (position >= used) return nullptr;
    Entry* entry = EntryAt(position);
    cursor = {.position = position + 1, .last_serial = entry->serial};
    return entry;
  }

  Traced<std::byte*> entries;
  Traced<uint32_t*> index;  // Null in a small map.
  uint32_t length;
  uint32_t used;        // Entries, counting removed ones.
  uint32_t index_mask;  // There is room for half as many entries as the index has buckets.
  uint32_t last_found;  // A key that has just been read is often written next.
  uint64_t entry_size : 8;
  uint64_t last_serial : 56;

 private:
  template <Kind K>
  uint32_t* Probe(Slot key, uint64_t hash);
  template <Kind K>
  Entry* Scan(Slot key);
  template <Kind K>
  Slot* FindAs(Slot key) noexcept;
  template <Kind K>
  Slot* FindOrAdd(Slot key);
  template <Kind K>
  void Rebuild();
  uint64_t SkipRemoved(uint64_t position);
  [[gnu::cold]] uint64_t PositionAfter(uint64_t serial);
  Entry* EntryAt(size_t position) {
    return reinterpret_cast<Entry*>(entries + position * entry_size);
  }
  Entry* EntryOf(uint32_t bucket);
};

// A map whose key and value types C++ knows.
template <class K, class V>
struct Map : AnyMap {
  static constexpr Kind kKeyKind = std::is_same_v<K, Str> ? Kind::kStr : Kind::kI64;

  const V* Get(K key) { return reinterpret_cast<const V*>(Find<kKeyKind>(KeyWord(key))); }
  void Set(K key, V value) {
    StoreValue(reinterpret_cast<V*>(Insert<kKeyKind>(KeyWord(key))), value);
  }

  // Calls `visit(key, value)` for each entry, in order.
  template <class Visit>
  void ForEach(Visit visit) {
    Cursor cursor;
    while (Entry* entry = Next(cursor)) visit(Read<K>(&entry->key), Read<V>(entry->value()));
  }

 private:
  static Slot KeyWord(K key) {
    if constexpr (kKeyKind == Kind::kStr) {
      return key.word();
    } else {
      return static_cast<int64_t>(key);
    }
  }
};

}  // namespace fw
