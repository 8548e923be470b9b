#include <algorithm>

#include "runtime/object/dyn_operators.h"
#include "runtime/object/native.h"

namespace fw::stdlib {
namespace {

// Unlike `==`, a char equals a decimal of its code, and a bool equals no number.
int32_t Find(List<Dyn>* list, Dyn target) {
  const auto is_numeric = [](Dyn value) { return value.IsNumber() || value.tag == Tag::kChar; };
  const std::span<const Dyn> values = list->items();
  const auto found = std::ranges::find_if(values, [&](Dyn value) {
    if (value.IsInteger() && target.IsInteger()) return value.bits == target.bits;
    if (is_numeric(value) && is_numeric(target)) return CompareNumbers(value, target) == 0;
    return value.tag == target.tag && Equal(value, target);
  });
  return found == values.end() ? -1 : static_cast<int32_t>(found - values.begin());
}

}  // namespace

void DefineVec(Module& m) { m.Def<Find>("_find", {"values", "target"}); }

}  // namespace fw::stdlib
