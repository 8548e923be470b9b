// Operations on dyn, and speculation on its tags. Each tag records the set that it may be in, so
// only possible cases are built: integers and decimals inline, and the rest by a call.

#include <algorithm>
#include <bit>
#include <cfloat>

#include "runtime/jit/builder.h"

namespace fw::jit {
namespace {

constexpr uint16_t kNumberTags = kIntegerTags | kDecimalTags;

uint16_t TagsOf(uint8_t seen) {
  switch (seen & ~Seen::kNegativeDividend) {
    case 0:  // It has not run.
    case Seen::kInteger: return kIntegerTags;
    case Seen::kDeci: return TagBit(Tag::kDeci);
    case Seen::kDeci32: return TagBit(Tag::kDeci32);
    default: return (seen & Seen::kOther) != 0 ? kAnyTag : kNumberTags;
  }
}

}  // namespace

uint16_t Builder::SeenTags(const Instruction& i) {
  return TagsOf(i.seen_left()) | TagsOf(i.seen_right());
}

// Guards that the tag in `slot` is in `tags`, which is one tag or all those up to one.
void Builder::GuardTags(int32_t slot, uint16_t tags, Label& otherwise) {
  Inst* tag = slots_[slot];
  if (!MayBe(tag, ~tags)) return;
  const bool is_one = std::has_single_bit(tags);
  Inst* narrowed = graph_.Word(std::bit_width(tags) - 1);
  GotoUnless(is_one ? kEqual : kLessEqual, tag, narrowed, otherwise, Likely::kTrue);
  if (!is_one) {
    narrowed = Emit(Opcode::kCopy, Rep::kI64, {tag});
    narrowed->tags = tag->tags & tags;
  }
  std::ranges::replace(slots_, tag, narrowed);
}

// In a speculative iteration, guards that the operands match their profile, and gives the side exit
// as the place for other rare cases. Otherwise gives `slow`.
Builder::Label& Builder::Speculate(const Instruction& i, bool takes_decimals, Label& slow) {
  const uint16_t left = TagsOf(i.seen_left());
  const uint16_t right = TagsOf(i.seen_right());
  if (frame_->side_exits == nullptr ||
      (left | right) > (takes_decimals ? kNumberTags : kIntegerTags) || !MayBe(slots_[i.b], left) ||
      !MayBe(RightDyn(i).tag, right)) {
    return slow;
  }
  Label& exit = (*frame_->side_exits)[frame_->at];
  GuardTags(i.b, left, exit);
  if (!i.variant()) GuardTags(i.c, right, exit);
  return exit;
}

Inst* Builder::BitsOf(Inst* value) {
  return value->rep == Rep::kF64 ? Emit(Opcode::kBitcast, Rep::kI64, {value}) : value;
}

void Builder::SetDyn(int32_t slot, Tag tag, Inst* bits) {
  Set(slot, TagValue(tag));
  Set(slot + 1, BitsOf(bits));
}

Builder::DynValue Builder::RightDyn(const Instruction& i) {
  if (!i.variant()) return GetDyn(i.c);
  return {TagValue(Tag::kInt64), graph_.Word(i.wide<int64_t>())};
}

void Builder::UnlessTagAtMost(Inst* tag, Tag highest, Label& otherwise, Likely likely) {
  if (!MayBe(tag, TagsUpTo(highest))) return Goto(otherwise);
  if (!MayBe(tag, ~TagsUpTo(highest))) return;
  GotoUnless(kBelowEqual, tag, TagValue(highest), otherwise, likely);
}

void Builder::UnlessBothAtMost(DynValue a, DynValue b, Tag highest, Label& otherwise,
                               Likely likely) {
  if (!MayBe(b.tag, TagsUpTo(highest))) return Goto(otherwise);
  UnlessTagAtMost(a.tag, highest, otherwise, likely);
  UnlessTagAtMost(b.tag, highest, otherwise, likely);
}

// The value is an integer or a decimal.
Inst* Builder::AsDecimal(DynValue value) {
  const auto test = [&](Label& is_decimal) {
    UnlessTagAtMost(value.tag, Tag::kBool, is_decimal, Likely::kEither);
  };
  const auto of_decimal = [&] { return Emit(Opcode::kBitcast, Rep::kF64, {value.bits}); };
  const auto of_integer = [&] { return Convert(value.bits, Rep::kF64); };
  return MayBe(value.tag, kDecimalTags) ? Choose(test, of_decimal, of_integer) : of_integer();
}

// Stays here only if converting the int64 in `bits` to `rep` is sure to keep its value.
void Builder::UnlessIntegerFits(Inst* bits, Rep rep, Label& otherwise) {
  if (!reachable() || rep == Rep::kI64) return;
  if (rep == Rep::kI32)
    return GotoUnless(kEqual, Convert(Convert(bits, rep), Rep::kI64), bits, otherwise,
                      Likely::kTrue);
  const int64_t largest = int64_t{1} << (rep == Rep::kF32 ? FLT_MANT_DIG : DBL_MANT_DIG);
  GotoUnless(kBelowEqual, Binary(Opcode::kAdd, bits, largest), graph_.Word(2 * largest), otherwise,
             Likely::kTrue);
}

// Converting a larger integer may round it onto the number that it is compared with.
void Builder::UnlessExactAsDecimal(DynValue value, Label& otherwise) {
  Label is_decimal;
  UnlessTagAtMost(value.tag, Tag::kBool, is_decimal, Likely::kEither);
  UnlessIntegerFits(value.bits, Rep::kF64, otherwise);
  Bind(is_decimal);
}

void Builder::CalculateDyn(const Instruction& i, Arithmetic operation) {
  const bool takes_decimals = operation <= Arithmetic::kDivide;
  Label not_integers;
  Label performed;
  Label done;
  Label& slow = Speculate(i, takes_decimals, performed);
  const DynValue a = GetDyn(i.b);
  const DynValue b = RightDyn(i);
  if (operation != Arithmetic::kDivide) {
    UnlessBothAtMost(
        a, b, Tag::kBool, takes_decimals ? not_integers : slow,
        takes_decimals && SeenTags(i) != kIntegerTags ? Likely::kEither : Likely::kTrue);
    SetDyn(i.a, Tag::kInt64, Calculate(i, operation, a.bits, b.bits));
    Goto(done);
    Bind(not_integers);
  }
  if (reachable()) {
    UnlessBothAtMost(a, b, Tag::kDeci32, slow, Likely::kTrue);
    Inst* left = AsDecimal(a);
    Inst* right = AsDecimal(b);
    if (operation == Arithmetic::kDivide)
      GotoIf(kEqual, right, graph_.Float(Rep::kF64, 0), slow, Likely::kFalse);
    SetDyn(i.a, Tag::kDeci, Calculate(i, operation, left, right));
    Goto(done);
  }
  Bind(performed);
  if (reachable()) {
    const bool may_join = operation == Arithmetic::kAdd &&
                          (MayBe(a.tag, TagBit(Tag::kStr)) || MayBe(b.tag, TagBit(Tag::kStr)));
    Perform(i);
    slots_[i.a]->tags = (operation != Arithmetic::kDivide ? TagBit(Tag::kInt64) : 0) |
                        (takes_decimals ? TagBit(Tag::kDeci) : 0) |
                        (may_join ? TagBit(Tag::kStr) : 0);
  }
  Bind(done);
}

void Builder::TestDyn(const Instruction& i, Comparison comparison, const TestUse& use) {
  if (comparison <= Comparison::kNotEqual && RightDyn(i).tag->tags == TagBit(Tag::kNull))
    return use({comparison}, slots_[i.b], TagValue(Tag::kNull));
  Label not_integers;
  Label not_numbers;
  Label performed;
  Label done;
  Label& slow = Speculate(i, true, performed);
  const DynValue a = GetDyn(i.b);
  const DynValue b = RightDyn(i);
  const auto decide = [&](Condition condition, Inst* left, Inst* right) {
    if (reachable()) use(condition, left, right);
    Goto(done);
  };
  UnlessBothAtMost(a, b, Tag::kBool, not_integers,
                   SeenTags(i) == kIntegerTags ? Likely::kTrue : Likely::kEither);
  decide({comparison}, a.bits, b.bits);

  Bind(not_integers);
  UnlessBothAtMost(a, b, Tag::kDeci32, not_numbers, Likely::kEither);
  if (reachable()) {
    UnlessExactAsDecimal(a, slow);
    UnlessExactAsDecimal(b, slow);
  }
  if (reachable()) {
    Inst* left = AsDecimal(a);
    Inst* right = AsDecimal(b);
    decide({comparison}, left, right);
  }

  Bind(not_numbers);
  if (comparison <= Comparison::kNotEqual && MayBe(a.tag, TagBit(Tag::kStr)) &&
      MayBe(b.tag, TagBit(Tag::kStr))) {
    for (Inst* tag : {a.tag, b.tag}) GotoUnless(kEqual, tag, TagValue(Tag::kStr), slow);
    if (reachable()) decide({Negated(comparison)}, StringsAreEqual(a.bits, b.bits), graph_.Int(0));
  }

  Bind(performed);
  if (reachable()) {
    block_->is_cold = true;
    Instruction as_value = i;
    as_value.code =
        Instruction::Code(bytecode::After(Op::kEqual, comparison), Kind::kDyn, i.variant());
    as_value.a = static_cast<int32_t>(slots_.size());
    slots_.push_back(nullptr);
    Perform(as_value);
    Inst* holds = slots_.back();
    slots_.pop_back();
    decide(kNotEqual, holds, graph_.Int(0));
  }
  Bind(done);
}

void Builder::ToDyn(const Instruction& i) {
  const Tag tag = TagOf(i.wide<const Type*>());
  Inst* value = slots_[i.b];
  SetDyn(i.a, tag, Convert(value, IsFloat(value->rep) ? Rep::kF64 : Rep::kI64));
  if (i.kind() != Kind::kRef) return;
  Set(i.a, Select(kEqual, value, graph_.Word(0), TagValue(Tag::kNull), slots_[i.a]));
}

void Builder::FromDyn(const Instruction& i) {
  const DynValue value = GetDyn(i.b);
  const Type* type = i.wide<const Type*>();
  const Rep rep = RepOf(i.kind());
  Label slow;
  Label done;
  const auto unless_tag_is = [&](Tag tag, Label& otherwise) {
    if (!MayBe(value.tag, TagValue(tag)->tags)) Goto(otherwise);
    GotoUnless(kEqual, value.tag, TagValue(tag), otherwise, Likely::kTrue);
  };
  if (type->IsNumber() && i.kind() != Kind::kI8) {
    Label not_integer;
    UnlessTagAtMost(value.tag, type->IsInteger() ? Tag::kBool : Tag::kInt64, not_integer,
                    type->IsInteger() ? Likely::kTrue : Likely::kEither);
    const bool is_cast = i.variant();
    if (!is_cast) UnlessIntegerFits(value.bits, rep, slow);
    Set(i.a, Convert(value.bits, rep));
    Goto(done);
    Bind(not_integer);
    if (!is_cast && type->IsInteger()) Goto(slow);
    unless_tag_is(is_cast ? Tag::kDeci : TagOf(type), slow);
    Set(i.a, Convert(Emit(Opcode::kBitcast, Rep::kF64, {value.bits}), rep));
  } else if (type->Is(TypeKind::kBool)) {
    UnlessTagAtMost(value.tag, Tag::kBool, slow, Likely::kTrue);
    Set(i.a, Compare(kNotEqual, value.bits, graph_.Word(0)));
  } else if (type->Is(TypeKind::kFunction) || type->Is(TypeKind::kOptional)) {
    Goto(slow);
  } else {
    unless_tag_is(TagOf(type), slow);
    if (TagOf(type) == Tag::kObject) {
      GotoUnless(kEqual, Load(Rep::kI64, {Region::kConstant, value.bits}), graph_.Pointer(type),
                 slow, Likely::kTrue);
    }
    Set(i.a, Convert(value.bits, rep));
  }
  PerformAt(slow, done, i);
}

}  // namespace fw::jit
