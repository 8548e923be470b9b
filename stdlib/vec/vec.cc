#include <algorithm>

#include "runtime/object/dyn_operators.h"
#include "runtime/object/native.h"

namespace fw::stdlib {
namespace {

// How many at the front are integers that differ from an integer `target`, in whole blocks.
ptrdiff_t Passed(std::span<const Dyn> values, Dyn target) {
  constexpr size_t kBlock = 8;
  size_t count = 0;
  for (; target.IsInteger() && count + kBlock <= values.size(); count += kBlock) {
    uint64_t tags = 0;
    for (const Dyn value : values.subspan(count).first<kBlock>()) {
      if (value.bits == target.bits) return static_cast<ptrdiff_t>(count);
      tags |= static_cast<uint64_t>(value.tag);
    }
    if (tags > static_cast<uint64_t>(Tag::kBool)) break;  // A bool is no number, so it may pass.
  }
  return static_cast<ptrdiff_t>(count);
}

// Unlike `==`, a char equals a decimal of its code, and a bool equals no number.
int32_t Find(List<Dyn>* list, Dyn target) {
  const auto is_numeric = [](Dyn value) { return value.IsNumber() || value.tag == Tag::kChar; };
  const std::span<const Dyn> values = list->items();
  const auto found =
      std::find_if(values.begin() + Passed(values, target), values.end(), [&](Dyn value) {
        if (value.IsInteger() && target.IsInteger()) return value.bits == target.bits;
        if (is_numeric(value) && is_numeric(target)) return CompareNumbers(value, target) == 0;
        return value.tag == target.tag && Equal(value, target);
      });
  return found == values.end() ? -1 : static_cast<int32_t>(found - values.begin());
}

}  // namespace

void DefineVec(Module& m) { m.Def<Find>("_find", {"values", "target"}); }

}  // namespace fw::stdlib
