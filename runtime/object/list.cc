#include "runtime/object/list.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace fw {
namespace {

void MoveElements(Kind kind, std::byte* to, const std::byte* from, int64_t count) {
  if (count == 0) return;
  const size_t bytes = count * SizeOf(kind);
  if (IsTraced(kind)) gc::WillWrite(to, bytes);
  std::memmove(to, from, bytes);
}

}  // namespace

[[gnu::flatten]] AnyList* AnyList::New(const Type* type, int64_t capacity) {
  auto* list = static_cast<AnyList*>(gc::Allocate(&type->layout, sizeof(AnyList)));
  list->Reserve(capacity);
  return list;
}

[[gnu::always_inline]] void AnyList::Reserve(int64_t wanted) {
  if (wanted <= capacity) return;
  const size_t size = SizeOf(element_kind());
  if (length * size >= gc::kPageBytes && wanted <= kMaxLength &&
      gc::TryExtend(elements, wanted * size)) {
    capacity = static_cast<int32_t>(wanted);
  } else {
    MoveToNewCell(0, wanted);
  }
}

// Leaves `front` free places before the elements, and room for `wanted` from the first of them.
[[gnu::always_inline]] inline void AnyList::MoveToNewCell(int64_t front, int64_t wanted) {
  if (wanted > kMaxLength) throw std::length_error("A list cannot hold over 2147483647 elements.");
  const Kind kind = element_kind();
  const size_t size = SizeOf(kind);
  const size_t bytes = BytesToHold(kind, front + wanted);
  gc::Cell* cell = IsTraced(kind) || bytes <= gc::kMaxInlineBytes
                       ? gc::Allocate(LayoutOf(kind), bytes)
                       : gc::AllocateUnzeroed(LayoutOf(kind), bytes);
  auto* moved = reinterpret_cast<std::byte*>(cell + 1) + front * size;
  if (length > 0) std::memcpy(moved, elements, length * size);
  elements = moved;
  capacity = CapacityOf(kind, bytes - front * size);
  front_room = static_cast<uint32_t>(front);
}

// Many lists are short and made often, so the steps are flattened into one function.
[[gnu::flatten]] void AnyList::Grow() {
  constexpr int64_t kFirstBytes = 32;
  const int64_t first =
      std::max(kFirstCapacity, kFirstBytes >> std::countr_zero(SizeOf(element_kind())));
  Reserve(std::max({first, length + 1, std::min(2 * length, kMaxLength)}));
}

void AnyList::OpenGap(int64_t index) {
  constexpr int64_t kFewToMove = 32;
  const Kind kind = element_kind();
  const size_t size = SizeOf(kind);
  const int64_t after = length - index;
  if (index >= after || (front_room == 0 && after <= kFewToMove) || length == kMaxLength) {
    if (length == capacity) Grow();
    MoveElements(kind, elements + (index + 1) * size, elements + index * size, after);
  } else {
    // The room at the back is kept too, or adding at each end in turn would copy every time.
    if (front_room == 0) MoveToNewCell(length / 2, std::min<int64_t>(capacity, 2 * length));
    MoveElements(kind, elements - size, elements, index);
    elements = elements - size;
    capacity = static_cast<int32_t>(std::min(capacity + int64_t{1}, kMaxLength));
    --front_room;
  }
  ++length;
}

void AnyList::Erase(int64_t index, int64_t count) {
  if (count == 0) return;
  const Kind kind = element_kind();
  const size_t size = SizeOf(kind);
  length -= count;
  std::byte* vacated = elements + length * size;
  if (index < length - index) {
    vacated = elements;
    MoveElements(kind, elements + count * size, elements, index);
    elements = elements + count * size;
    capacity -= static_cast<int32_t>(count);
    front_room += static_cast<uint32_t>(count);
  } else {
    MoveElements(kind, elements + index * size, elements + (index + count) * size, length - index);
  }
  if (IsTraced(kind)) {
    gc::WillWrite(vacated, count * size);
    std::memset(vacated, 0, count * size);
  }
}

[[gnu::flatten]] AnyList* AnyList::Slice(int64_t start, int64_t end) const {
  AnyList* slice = New(TypeOfCell(this), end - start);
  const Kind kind = element_kind();
  const std::byte* first = elements + start * SizeOf(kind);
  if (end > start) std::memcpy(slice->elements, first, (end - start) * SizeOf(kind));
  slice->length = end - start;
  for (int64_t i = 0; i < slice->length && kind >= Kind::kStr && Str::any_was_written; ++i) {
    ToDyn(element_type(), first + i * SizeOf(kind)).Share();
  }
  return slice;
}

}  // namespace fw
