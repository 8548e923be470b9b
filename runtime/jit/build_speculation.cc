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

}  // namespace fw::jit
