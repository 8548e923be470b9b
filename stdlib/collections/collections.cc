// The methods of lists and maps that work on whole blocks of memory.

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <vector>

#include "runtime/object/dyn_operators.h"
#include "runtime/object/native.h"

namespace fw::stdlib {
namespace {

Result<> OpenGap(AnyList* list, int32_t index) {
  if (index < 0 || index > list->length) return OutOfBounds("List", index, list->length + 1);
  list->OpenGap(index);
  return {};
}

void Erase(AnyList* list, int32_t index) { list->Erase(index, 1); }

void ClearList(AnyList* list) { list->Erase(0, list->length); }

void ClearMap(AnyMap* map) { map->Clear(); }

AnyList* Copy(AnyList* list) { return list->Slice(0, list->length); }

// Takes whatever part of the range the list has.
AnyList* Slice(AnyList* list, int32_t start, int32_t end) {
  const int64_t first = std::clamp<int64_t>(start, 0, list->length);
  return list->Slice(first, std::clamp<int64_t>(end, first, list->length));
}

void TakeElements(AnyList* list, AnyList* donor) {
  list->elements = donor->elements;
  list->length = donor->length;
  list->capacity = donor->capacity;
}

// Sorting allocates no cell, so references may pass through a sort's own buffer.
template <class T>
std::span<T> ElementsToSort(AnyList* list) {
  if constexpr (!std::is_arithmetic_v<T>) gc::WillWrite(list->elements, list->length * sizeof(T));
  return {reinterpret_cast<T*>(list->elements.get()), static_cast<size_t>(list->length)};
}

// Equal integers and equal strings cannot be told apart, so any sort of them is stable.
template <class T>
void SortIntegers(std::span<T> numbers) {
  boost::sort::pdqsort_branchless(numbers.begin(), numbers.end());
}

// NaNs go last. 0 and -0 are equal yet differ, so they keep their order by hand.
template <class T>
void SortDecimals(std::span<T> numbers) {
  std::vector<T> zeroes;
  std::ranges::copy_if(numbers, std::back_inserter(zeroes), [](T x) { return x == 0; });
  const auto end =
      std::partition(numbers.begin(), numbers.end(), [](T x) { return !std::isnan(x); });
  boost::sort::pdqsort_branchless(numbers.begin(), end);
  std::ranges::copy(zeroes, std::lower_bound(numbers.begin(), end, T{0}));
}

// A string beside eight of its bytes, so that comparing it seldom has to follow a reference.
struct KeyedStr {
  uint64_t key;
  Str text;
};

// The strings agree up to `offset`. Runs that agree in the next eight bytes too are sorted in turn.
void SortFrom(size_t offset, std::span<KeyedStr> items) {
  constexpr size_t kFewest = 16;
  constexpr size_t kLastOffset = 64;
  if (items.size() < kFewest || offset > kLastOffset) {
    return boost::sort::pdqsort(items.begin(), items.end(), [](const auto& a, const auto& b) {
      return a.text.Compare(b.text) < 0;
    });
  }
  for (KeyedStr& item : items) {
    char bytes[sizeof item.key] = {};
    if (offset < item.text.size()) item.text.view().copy(bytes, sizeof bytes, offset);
    item.key = __builtin_bswap64(Read<uint64_t>(bytes));
  }
  boost::sort::pdqsort_branchless(items.begin(), items.end(),
                                  [](const auto& a, const auto& b) { return a.key < b.key; });
  for (auto run = items.begin(); run != items.end();) {
    const auto end =
        std::find_if(run, items.end(), [&](auto& item) { return item.key != run->key; });
    if (end - run > 1) SortFrom(offset + sizeof run->key, {run, end});
    run = end;
  }
}

void SortStrings(std::span<Str> texts) {
  std::vector<KeyedStr> items(texts.size());
  for (size_t i = 0; i < texts.size(); ++i) items[i].text = texts[i];
  SortFrom(0, items);
  std::ranges::transform(items, texts.begin(), &KeyedStr::text);
}

// Numbers and chars, then NaNs, strings, bools, nulls and the rest.
int SortingRank(Dyn value) {
  if (value.IsNumber() || value.tag == Tag::kChar) {
    return value.IsDecimal() && std::isnan(value.decimal()) ? 1 : 0;
  }
  return value.tag == Tag::kStr ? 2 : value.tag == Tag::kBool ? 3 : value.tag == Tag::kNull ? 4 : 5;
}

bool SortsBefore(Dyn a, Dyn b) {
  const int rank = SortingRank(a);
  if (rank != SortingRank(b)) return rank < SortingRank(b);
  if (a.tag == Tag::kStr) return a.str().Compare(b.str()) < 0;
  return a.tag < Tag::kNull && CompareNumbers(a, b) < 0;
}

// The checker allows it only for primitives and dyn.
void Sort(AnyList* list) {
  if (list->length < 2) return;
  switch (list->element_kind()) {
    case Kind::kI8: return SortIntegers(ElementsToSort<int8_t>(list));
    case Kind::kI32: return SortIntegers(ElementsToSort<int32_t>(list));
    case Kind::kI64: return SortIntegers(ElementsToSort<int64_t>(list));
    case Kind::kF32: return SortDecimals(ElementsToSort<float>(list));
    case Kind::kF64: return SortDecimals(ElementsToSort<double>(list));
    case Kind::kDyn: std::ranges::stable_sort(ElementsToSort<Dyn>(list), SortsBefore); return;
    default: return SortStrings(ElementsToSort<Str>(list));
  }
}

}  // namespace

void DefineCollections(Module& m) {
  m.Def<ClearList>("list_clear", {"self"});
  m.Def<Copy>("list_copy", {"self"});
  m.Def<Slice>("list_slice", {"self", "start", "end = 2147483647"});
  m.Def<Sort>("list_sort", {"self"});
  m.Def<ClearMap>("map_clear", {"self"});
  m.Def<OpenGap>("_openGap", {"self", "index"});
  m.Def<Erase>("_erase", {"self", "index"});
  m.Def<TakeElements>("_takeElements", {"self", "donor"});
}

}  // namespace fw::stdlib
