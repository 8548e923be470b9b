#include <algorithm>
#include <cstring>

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

// Values that match have the same mark. It takes no longer for a long string.
int8_t MarkOf(Dyn value) {
  uint64_t bits = value.bits;
  if (value.IsDecimal()) {
    const auto whole = ConvertNumber<int64_t>(value.decimal());
    if (static_cast<double>(whole) == value.decimal()) bits = whole;
  } else if (const Str text = value.str(); value.tag == Tag::kStr && !text.is_inline()) {
    const std::string_view bytes = text.view();
    bits = Read<uint64_t>(bytes.data()) * 31 + Read<uint64_t>(bytes.end() - 8) + bytes.size();
  }
  return static_cast<int8_t>(bits * 0x9E3779B97F4A7C15 >> 56);
}

void MarkMore(std::span<const Dyn> values, List<int8_t>& marks) {
  constexpr int64_t kAtOnce = 64;
  const int64_t count = std::min(kAtOnce, std::ssize(values) - marks.length);
  if (marks.capacity < marks.length + count)
    marks.Reserve(std::min(2 * std::ssize(values), AnyList::kMaxLength));
  std::ranges::transform(values.subspan(marks.length, count),
                         reinterpret_cast<int8_t*>(marks.elements.get()) + marks.length, MarkOf);
  marks.length += count;
}

int32_t Find(List<Dyn>* list, List<int8_t>* marks, int32_t unchanged, Dyn target) {
  constexpr size_t kFewestToMark = 16;
  const std::span<const Dyn> values = list->items();
  marks->length = std::min<int64_t>(marks->length, unchanged);
  if (values.size() < kFewestToMark) {
    const auto found =
        std::ranges::find_if(values, [&](Dyn each) { return Matches(each, target); });
    return found == values.end() ? -1 : static_cast<int32_t>(found - values.begin());
  }
  const int8_t wanted = MarkOf(target);
  for (size_t at = 0; at < values.size();) {
    if (at == marks->items().size()) MarkMore(values, *marks);
    const std::span<const int8_t> known = marks->items();
    const auto* found =
        static_cast<const int8_t*>(std::memchr(&known[at], wanted, known.size() - at));
    at = found != nullptr ? found - known.data() : known.size();
    if (found != nullptr && Matches(values[at++], target)) return static_cast<int32_t>(at - 1);
  }
  return -1;
}

}  // namespace

void DefineVec(Module& m) { m.Def<Find>("_find", {"values", "marks", "unchanged", "target"}); }

}  // namespace fw::stdlib
