// Uses what the interpreter has seen in each dyn, so that a loop is built for those kinds alone.

#include <algorithm>
#include <bit>

#include "runtime/jit/builder.h"

namespace fw::jit {
namespace {

constexpr uint16_t kNumberTags = kWholeTags | kDecimalTags;

uint16_t TagsOf(uint8_t seen) {
  switch (seen & ~Seen::kNegativeDividend) {
    case 0:  // It has not run.
    case Seen::kWhole: return kWholeTags;
    case Seen::kDeci: return TagBit(Tag::kDeci);
    case Seen::kDeci32: return TagBit(Tag::kDeci32);
    default: return (seen & Seen::kOther) != 0 ? kAnyTag : kNumberTags;
  }
}

}  // namespace

uint16_t Builder::SeenTags(const Instruction& i) {
  return TagsOf(i.seen_left()) | TagsOf(i.seen_right());
}

// `tags` is one tag, or all up to one.
void Builder::Narrow(int32_t slot, uint16_t tags, Label& otherwise) {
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

// In a speculative turn, leaves unless the operands are as they have been. Gives where the other
// rare cases are to go: the same way, or else to `slow`.
Builder::Label& Builder::Speculate(const Instruction& i, bool takes_decimals, Label& slow) {
  const uint16_t left = TagsOf(i.seen_left());
  const uint16_t right = TagsOf(i.seen_right());
  if (frame_->side_exits == nullptr ||
      (left | right) > (takes_decimals ? kNumberTags : kWholeTags) || !MayBe(slots_[i.b], left) ||
      !MayBe(RightDyn(i).tag, right)) {
    return slow;
  }
  Label& exit = (*frame_->side_exits)[frame_->at];
  Narrow(i.b, left, exit);
  if (!i.variant()) Narrow(i.c, right, exit);
  return exit;
}

// A sum that starts whole stays a decimal once it is one, and can then stay in its register.
void Builder::AwaitDecimal(const Instruction& i, Label& otherwise) {
  if (i.kind() != Kind::kDyn || i.op() < Op::kAdd || i.op() > Op::kDivide) return;
  const uint16_t seen = SeenTags(i);
  const Inst* tag = slots_[i.a];
  if (seen == kWholeTags || seen == kAnyTag || tag == nullptr || tag->rep != Rep::kI64) return;
  if (MayBe(tag, TagBit(Tag::kDeci))) Narrow(i.a, TagBit(Tag::kDeci), otherwise);
}

// An item that has been of both kinds, or what CalculateEither made of one.
std::optional<Builder::Either> Builder::AsEither(DynValue value) {
  const auto [tag, bits] = value;
  if (MayBe(tag, ~kNumberTags) || !MayBe(tag, kWholeTags) || !MayBe(tag, kDecimalTags))
    return std::nullopt;
  if (tag->Is(Opcode::kSelect) && bits->Is(Opcode::kSelect))
    return Either{tag->inputs[0], bits->inputs[2], bits->inputs[3]};
  const Region source = tag->Is(Opcode::kCopy) ? tag->inputs[0]->region : Region::kConstant;
  if (source != ItemRegion(Kind::kDyn) && source != ElementRegion(Kind::kDyn)) return std::nullopt;
  return Either{tag, bits, bits};
}

// Gives the bits of one value or the other.
Inst* Builder::Pick(Inst* tag, Inst* if_whole, Inst* if_decimal) {
  return Select(kLess, tag, TagValue(Tag::kDeci), BitsOf(if_whole), BitsOf(if_decimal));
}

// Works out both results and keeps one. False if the operands are not such that this pays.
bool Builder::CalculateEither(const Instruction& i, Arithmetic operation, DynValue a, DynValue b) {
  const std::optional<Either> left = AsEither(a);
  const std::optional<Either> right = AsEither(b);
  if (operation >= Arithmetic::kDivide || (!left && !right) ||
      (!left && MayBe(a.tag, ~kWholeTags)) || (!right && MayBe(b.tag, ~kWholeTags))) {
    return false;
  }
  // Beside a whole number, the decimal result counts only if this is a decimal.
  const auto decimal = [&](DynValue value, const std::optional<Either>& either) {
    if (!either || (left && right)) return AsDecimal(value);
    // A small integer's bits are a subnormal decimal, which some processors multiply very slowly.
    Inst* bits = either->whole == either->decimal_bits
                     ? Pick(either->tag, graph_.Word(0), value.bits)
                     : either->decimal_bits;
    return Emit(Opcode::kBitcast, Rep::kF64, {bits});
  };
  Inst* tag =
      left && right ? Binary(Opcode::kOr, left->tag, right->tag) : (left ? left : right)->tag;
  Inst* whole = Calculate(i, operation, left ? left->whole : a.bits, right ? right->whole : b.bits);
  Inst* first = decimal(a, left);
  Inst* bits = Pick(tag, whole, Calculate(i, operation, first, decimal(b, right)));
  Set(i.a, Pick(tag, TagValue(Tag::kInt64), TagValue(Tag::kDeci)));
  Set(i.a + 1, bits);
  return true;
}

}  // namespace fw::jit
