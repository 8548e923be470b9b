#include <algorithm>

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

int32_t Find(List<Dyn>* list, Dyn target) {
  const std::span<const Dyn> values = list->items();
  const auto found = std::ranges::find_if(values, [&](Dyn each) { return Matches(each, target); });
  return found == values.end() ? -1 : static_cast<int32_t>(found - values.begin());
}

Result<> NoSuchPlace(std::string_view action, int32_t index, int32_t size) {
  return Fail("Cannot {} index {} of a Vec of size {}.\nUse push to add a value at the end.",
              action, index, size);
}

}  // namespace

void DefineVec(Module& m) {
  m.Def<Find>("_find", {"values", "target"});
  m.Def<NoSuchPlace>("_noSuchPlace", {"action", "index", "size"});
}

}  // namespace fw::stdlib
