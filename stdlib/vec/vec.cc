#include <algorithm>
#include <cstring>

#include "runtime/object/byte_hash.h"
#include "runtime/object/dyn_operators.h"
#include "runtime/object/native.h"

namespace fw::stdlib {
namespace {

// Unlike `==`, a char equals a decimal of its code, and a bool equals no number.
bool Matches(Dyn value, Dyn target) {
  const auto is_numeric = [](Dyn each) { return each.IsNumber() || each.tag == Tag::kChar; };
  if (value.IsInteger() && target.IsInteger()) return value.bits == target.bits;
  if (is_numeric(value) && is_numeric(target)) return CompareNumbers(value, target) == 0;
  return value.tag == target.tag && Equal(value, target);
}

// Values that match have the same mark, which is never zero.
char MarkOf(Dyn value) {
  uint64_t bits = value.bits;
  if (value.IsDecimal()) {
    const auto whole = ConvertNumber<int64_t>(value.decimal());
    if (static_cast<double>(whole) == value.decimal()) bits = whole;
  }
  const uint8_t hash = value.tag == Tag::kStr ? ByteHash(value.str()) : ByteHash(bits);
  return static_cast<char>(std::max<uint8_t>(hash, 1));
}

// The marks are kept as a C string, so one scan stops at a likely match or at a missing mark.
int32_t FindByMark(std::span<const Dyn> values, List<int8_t>& marks, Dyn target) {
  constexpr int64_t kMarkedAtOnce = 64;
  const int64_t size = std::ssize(values);
  if (marks.capacity <= size) marks.Reserve(std::min(2 * size, AnyList::kMaxLength));
  char* known = reinterpret_cast<char*>(marks.elements.get());
  const char wanted = MarkOf(target);
  for (int64_t at = 0;;) {
    known[marks.length] = 0;
    at = strchrnul(known + at, wanted) - known;
    if (at == size) return -1;
    if (known[at] == 0) {
      const int64_t count = std::min(kMarkedAtOnce, size - at);
      std::ranges::transform(values.subspan(at, count), known + at, MarkOf);
      marks.length = std::max(marks.length, at + count);
    } else if (Matches(values[at++], target)) {
      return static_cast<int32_t>(at - 1);
    }
  }
}

int32_t Find(List<Dyn>* list, List<int8_t>* marks, Dyn target) {
  constexpr size_t kFewestToMark = 16;
  const std::span<const Dyn> values = list->items();
  if (values.size() >= kFewestToMark && list->length < AnyList::kMaxLength)
    return FindByMark(values, *marks, target);
  const auto found = std::ranges::find_if(values, [&](Dyn each) { return Matches(each, target); });
  return found == values.end() ? -1 : static_cast<int32_t>(found - values.begin());
}

}  // namespace

void DefineVec(Module& m) { m.Def<Find>("_find", {"values", "marks", "target"}); }

}  // namespace fw::stdlib
