// A growable list of unboxed elements.
//
// Invariant: places outside the list that could hold references are zero, so they keep nothing
// alive.

#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/object/traced.h"
#include "runtime/object/type.h"

namespace fw {

// Whatever grows a list throws std::bad_alloc, or std::length_error past kMaxLength.
struct AnyList : gc::Cell {
  static constexpr int64_t kMaxLength = INT32_MAX;
  static constexpr int64_t kFirstCapacity = 4;

  static AnyList* New(const Type* type, int64_t capacity = 0);

  // The size of a cell for that many elements, and how many fit in such a cell.
  static constexpr size_t BytesToHold(Kind kind, size_t count) {
    return (sizeof(gc::Cell) + count * SizeOf(kind) + gc::kGranule - 1) & ~(gc::kGranule - 1);
  }
  static constexpr int32_t CapacityOf(Kind kind, size_t bytes) {
    const size_t count = (bytes - sizeof(gc::Cell)) >> std::countr_zero(SizeOf(kind));
    return static_cast<int32_t>(std::min<size_t>(kMaxLength, count));
  }

  [[nodiscard]] const Type* element_type() const { return TypeOfCell(this)->element; }
  [[nodiscard]] Kind element_kind() const { return KindOf(element_type()); }

  void Reserve(int64_t wanted);
  // Makes room for at least one more element, in constant time on average.
  void Grow();
  // These move the shorter side, so that either end takes constant time on average. OpenGap opens a
  // place at `index`, which is at most `length`, and the caller stores to it.
  void OpenGap(int64_t index);
  void Erase(int64_t index, int64_t count);
  [[nodiscard]] AnyList* Slice(int64_t start, int64_t end) const;

  Traced<std::byte*> elements;  // May point past the start of their cell.
  int64_t length;
  int32_t capacity;     // Counted from `elements`.
  uint32_t front_room;  // The free places before `elements`.

 private:
  void MoveToNewCell(int64_t front, int64_t wanted);
};

// A list whose element type C++ knows.
template <class T>
struct List : AnyList {
  [[nodiscard]] std::span<const T> items() const {
    return {reinterpret_cast<const T*>(elements.get()), static_cast<size_t>(length)};
  }

  void Set(int64_t index, T value) {
    StoreValue(reinterpret_cast<T*>(elements.get()) + index, value);
  }

  void Push(T value) {
    if (length == capacity) [[unlikely]] {
      Grow();
    }
    Set(length++, value);
  }
};

}  // namespace fw
