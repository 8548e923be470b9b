#include "stdlib/test/test.h"

#include "runtime/object/aggregate.h"
#include "runtime/object/dyn_operators.h"
#include "runtime/object/native.h"
#include "runtime/object/print.h"

namespace fw::stdlib {
namespace {

FaultPtr Noted(FaultPtr failure) {
  if (!failed_check_note.empty() && failed_check_note[0] == 0)
    failure->message.copy(failed_check_note.data(), failed_check_note.size() - 1);
  return failure;
}

Result<> Check(bool condition, std::string_view message) {
  if (condition) return {};
  return Noted(message.empty() ? Fail("Check failed.") : Fail("Check failed: {}", message));
}

// As `==`, except that a bool or a char never equals a number.
bool AreAlike(Dyn a, Dyn b) {
  if (a.tag != b.tag && !(a.IsNumber() && b.IsNumber()) && !a.IsRecord()) return false;
  if (a.tag != Tag::kObject || !TypeOfDyn(a)->IsCollection()) return Equal(a, b);
  return SameContents(TypeOfDyn(a), std::bit_cast<const std::byte*>(a.bits), TypeOfDyn(b),
                      std::bit_cast<const std::byte*>(b.bits));
}

// Decimals get every digit, since they often differ only in the last.
std::string Shown(Dyn value) {
  if (value.IsDecimal()) return fmt::format("{}", value.decimal());
  std::string text;
  const auto slots = std::bit_cast<std::array<Slot, 2>>(value);
  AppendQuoted(text, &kDynType, slots.data());
  return text;
}

Result<> CheckEqual(Dyn actual, Dyn expected) {
  if (AreAlike(actual, expected)) return {};
  return Noted(Fail("Check failed: the values differ.\nActual: {}\nExpected: {}", Shown(actual),
                    Shown(expected)));
}

}  // namespace

void DefineTest(Module& m) {
  m.Def<Check>("check", {"condition", "message = \"\""});
  m.Def<CheckEqual>("_equal", {"actual", "expected"});
}

}  // namespace fw::stdlib
