// The methods of lists and maps that work on whole blocks of memory.

#include <algorithm>
#include <bit>

#include "runtime/object/aggregate.h"
#include "runtime/object/native.h"
#include "stdlib/builtin/sorting.h"

namespace fw::stdlib {
namespace {

Result<> OpenGap(AnyList* list, int32_t index) {
  if (index < 0 || index > list->length) return OutOfBounds("List", index, list->length + 1);
  list->OpenGap(index);
  return {};
}

// Makes room for `more` elements, in constant time for each on average.
void MakeRoom(AnyList* list, int32_t more) {
  if (list->length + more > list->capacity)
    list->Reserve(std::max(list->length + more, std::min(2 * list->length, AnyList::kMaxLength)));
}

void Erase(AnyList* list, int32_t index) { list->Erase(index, 1); }

void ClearList(AnyList* list) { list->Erase(0, list->length); }

void ClearMap(AnyMap* map) { map->Clear(); }

// Takes whatever part of the range the list has. Fixed arrays are values, so they are copied too.
AnyList* Slice(AnyList* list, int32_t start, int32_t end) {
  const int64_t first = std::clamp<int64_t>(start, 0, list->length);
  AnyList* slice = list->Slice(first, std::clamp<int64_t>(end, first, list->length));
  const Type* type = list->element_type();
  for (int64_t i = 0; type->Is(TypeKind::kArray) && i < slice->length; ++i) {
    auto* arrays = static_cast<List<std::byte*>*>(slice);
    arrays->Set(i, *ConvertAggregate(arrays->items()[i], type, type));
  }
  return slice;
}

AnyList* Copy(AnyList* list) { return Slice(list, 0, INT32_MAX); }

void TakeElements(AnyList* list, AnyList* donor) {
  list->elements = donor->elements;
  list->length = donor->length;
  list->capacity = donor->capacity;
  list->front_room = donor->front_room;
}

// A whole block is tested before any branch.
template <class T>
int32_t SkipBlocksWithout(const AnyList* list, const AnyList* wanted) {
  constexpr int32_t kBlock = 64;
  using Vector = T __attribute__((vector_size(16)));
  const auto value = Read<T>(wanted->elements);
  int32_t start = 0;
  for (; list->length - start >= kBlock; start += kBlock) {
    const std::byte* first = list->elements + start * sizeof(T);
    auto found = Vector{} != Vector{};
#pragma unroll
    for (size_t at = 0; at < kBlock * sizeof(T); at += sizeof(Vector))
      found |= Read<Vector>(first + at) == value;
    if (std::bit_cast<__uint128_t>(found) != 0) break;
  }
  return start;
}

// An index before which no element equals the only one of `wanted`.
int32_t SkipUnequal(AnyList* list, AnyList* wanted) {
  switch (list->element_kind()) {
    case Kind::kI8: return SkipBlocksWithout<int8_t>(list, wanted);
    case Kind::kI32: return SkipBlocksWithout<int32_t>(list, wanted);
    case Kind::kI64: return SkipBlocksWithout<int64_t>(list, wanted);
    case Kind::kF32: return SkipBlocksWithout<float>(list, wanted);
    case Kind::kF64: return SkipBlocksWithout<double>(list, wanted);
    case Kind::kStr: {
      const std::span<const Str> texts = static_cast<List<Str>*>(list)->items();
      return std::ranges::find(texts, Read<Str>(wanted->elements)) - texts.begin();
    }
    default: return 0;
  }
}

bool HoldsObjects(AnyList* list) { return IsTraced(list->element_kind()); }

std::string WhyNotSortable(const Type* element, std::string_view /*specifier*/) {
  if (element->IsPrimitive() || element->Is(TypeKind::kDyn)) return "";
  return fmt::format("{} has no order; write 'sortBy' or 'sortByKey'", Spell(element));
}

Result<> RefuseEmpty(std::string_view method) {
  return Fail("Cannot take the {} of an empty list.", method);
}

}  // namespace

void DefineBuiltin(Module& m) {
  m.Def<ClearList>("list_clear<T>", {"self"});
  m.Def<Copy>("list_copy<T>", {"self"});
  m.Def<Slice>("list_slice<T>", {"self", "start", "end = 2147483647"});
  m.Def<Sort>("list_sort<T>", {"self"}).objection = WhyNotSortable;
  m.Def<Reverse>("list_reverse<T>", {"self"});
  m.Def<ClearMap>("map_clear<K, T>", {"self"});
  m.Def<RefuseEmpty>("_refuseEmpty", {"method"});
  m.Def<OpenGap>("_openGap<T>", {"self", "index"});
  m.Def<MakeRoom>("_makeRoom<T>", {"self", "more"});
  m.Def<Erase>("_erase<T>", {"self", "index"});
  m.Def<SkipUnequal>("_skipUnequal<T>", {"self", "wanted"});
  m.Def<HoldsObjects>("_holdsObjects<T>", {"self"});
  m.Def<TakeElements>("_takeElements<T>", {"self", "donor"});
}

}  // namespace fw::stdlib
