#include "stdlib/builtin/sorting.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <vector>

#include "runtime/object/dyn_operators.h"
#include "runtime/object/heap.h"

namespace fw::stdlib {
namespace {

// Reordering allocates no cell, so references may pass through a sort's own buffer.
template <class T>
std::span<T> ElementsToReorder(AnyList* list) {
  if (IsTraced(list->element_kind())) heap::WillWrite(list->elements, list->length * sizeof(T));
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

}  // namespace

void Sort(AnyList* list) {
  if (list->length < 2) return;
  switch (list->element_kind()) {
    case Kind::kI8: return SortIntegers(ElementsToReorder<int8_t>(list));
    case Kind::kI32: return SortIntegers(ElementsToReorder<int32_t>(list));
    case Kind::kI64: return SortIntegers(ElementsToReorder<int64_t>(list));
    case Kind::kF32: return SortDecimals(ElementsToReorder<float>(list));
    case Kind::kF64: return SortDecimals(ElementsToReorder<double>(list));
    case Kind::kDyn: std::ranges::stable_sort(ElementsToReorder<Dyn>(list), SortsBefore); return;
    default: return SortStrings(ElementsToReorder<Str>(list));
  }
}

void Reverse(AnyList* list) {
  switch (SizeOf(list->element_kind())) {
    case sizeof(int8_t): std::ranges::reverse(ElementsToReorder<int8_t>(list)); return;
    case sizeof(int32_t): std::ranges::reverse(ElementsToReorder<int32_t>(list)); return;
    case sizeof(Slot): std::ranges::reverse(ElementsToReorder<Slot>(list)); return;
    default: std::ranges::reverse(ElementsToReorder<Dyn>(list));
  }
}

}  // namespace fw::stdlib
