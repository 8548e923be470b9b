// Strings, as far as their word and their bytes tell. Making a buffer is left to Str.

#include "runtime/jit/builder.h"
#include "runtime/jit/runtime.h"

namespace fw::jit {
namespace {

constexpr int64_t kFirstNonAscii = 0x80;

}  // namespace

Inst* Builder::StringLength(Inst* text) {
  Inst* of_inline =
      Binary(Opcode::kAnd, Binary(Opcode::kShiftRightUnsigned, text, Str::kInlineSizeShift),
             Str::kMaxInline);
  Inst* length = Select(kLess, text, graph_.Word(0), of_inline, text);
  return Binary(Opcode::kAnd, Convert(length, Rep::kI32), Str::kMaxSize);
}

// The index has been checked.
Inst* Builder::StringByte(Inst* text, Inst* index) {
  Inst* bytes = Emit(Opcode::kStringBytes, Rep::kI64, {text});
  return Load(Rep::kI32, {Region::kStringBytes, bytes, 0, index}, 0, Width::kUnsignedByte);
}

// Only two different buffers that hold strings of one length need their bytes compared.
Inst* Builder::StringsAreEqual(Inst* a, Inst* b) {
  const auto is_plain = [&](Label& plain) {
    GotoIf(kLess, Binary(Opcode::kOr, a, b), graph_.Word(0), plain);
    GotoIf(kNotEqual, Binary(Opcode::kAnd, Binary(Opcode::kXor, a, b), Str::kMaxSize),
           graph_.Word(0), plain);
    GotoIf(kEqual, a, b, plain);
  };
  const auto* compare = reinterpret_cast<const void*>(jit::StringsAreEqual);
  return Choose(
      is_plain, [&] { return Compare(kEqual, a, b); },
      [&] { return CallC(compare, Rep::kI32, {a, b}, Region::kStringBytes); });
}

// Where the bytes are, of a string that has a buffer and is no slice.
Inst* Builder::BufferBytes(Inst* text) {
  Inst* granules = Binary(Opcode::kShiftRightUnsigned, text, gc::kPackedShift);
  return Binary(Opcode::kAdd, Binary(Opcode::kMultiply, granules, gc::kGranule),
                reinterpret_cast<intptr_t>(gc::fast.base + sizeof(Str::Buffer)));
}

// Stays here if the string's buffer has `flag`, or a higher one. A short string has no buffer.
void Builder::UnlessFlagged(Inst* text, int flag, Label& otherwise, Likely likely) {
  GotoUnless(kGreater, text, graph_.Word(0), otherwise);
  Inst* flags =
      Load(Rep::kI32, {Region::kVolatile, BufferBytes(text), -1}, 0, Width::kUnsignedByte);
  GotoUnless(kGreaterEqual, flags, graph_.Int(flag), otherwise, likely);
}

void Builder::LoadByte(const Instruction& i) {
  Inst* text = slots_[i.b];
  Inst* byte = StringByte(text, CheckedIndex(i, StringLength(text), Failure::kStringBounds));
  Set(i.a,
      Binary(Opcode::kAnd, Emit(Opcode::kExtendByte, Rep::kI32, {byte}), utf8::kCharOfSignedByte));
}

void Builder::WithByte(const Instruction& i) {
  Label slow;
  Label done;
  Inst* text = slots_[i.b];
  Inst* index = CheckedIndex(i, StringLength(text), Failure::kStringBounds);
  GotoIf(kBelow, Binary(Opcode::kSubtract, slots_[i.d], kFirstNonAscii),
         graph_.Int(utf8::kRawByte - kFirstNonAscii), slow, Likely::kFalse);
  UnlessFlagged(text, Str::Buffer::kExclusiveFlag, slow, Likely::kTrue);
  Store(slots_[i.d], {Region::kStringBytes, BufferBytes(text), 0, index}, 0, Width::kSignedByte);
  Set(i.a, text);
  PerformAt(slow, done, i);
}

void Builder::NextChar(const Instruction& i) {
  Label slow;
  Label done;
  Inst* byte = StringByte(slots_[i.b], slots_[i.c]);
  GotoUnless(kLess, byte, graph_.Int(kFirstNonAscii), slow, Likely::kTrue);
  Set(i.c, Binary(Opcode::kAdd, slots_[i.c], 1));
  Set(i.a, byte);
  PerformAt(slow, done, i);
}

// Only `s += t` for a short `t`, where the result is short too or the buffer has room for it.
void Builder::Concat(const Instruction& i) {
  if (!i.variant() || i.c != 2 || block_->is_cold) return Perform(i);
  Label slow;
  Label done;
  Label is_short;
  Inst* text = slots_[i.b];
  Inst* added = slots_[i.b + 1];
  const auto short_length = [&](Inst* word) {
    return Binary(Opcode::kAnd, Binary(Opcode::kShiftRightUnsigned, word, Str::kInlineSizeShift),
                  Str::kMaxInline);
  };
  GotoIf(kGreater, added, graph_.Word(0), slow);
  Inst* added_length = short_length(added);
  GotoUnless(kGreater, text, graph_.Word(0), is_short);

  // These fields, and the bytes past the end, are no part of any string.
  const auto field = [&](int offset) {
    return Place{Region::kVolatile, BufferBytes(text), offset};
  };
  Inst* length = Binary(Opcode::kAnd, Convert(text, Rep::kI32), Str::kMaxSize);
  Inst* used = Load(Rep::kI32, field(Str::Buffer::kUsedOffset));
  GotoIf(kNotEqual, Binary(Opcode::kAnd, used, Str::kMaxSize), length, slow, Likely::kFalse);
  Inst* capacity = Binary(Opcode::kAnd, Load(Rep::kI32, field(Str::Buffer::kCapacityOffset)),
                          Str::Buffer::kCapacityMask);
  Inst* word_after = Binary(Opcode::kAdd, Binary(Opcode::kShiftRightUnsigned, length, 3), 1);
  GotoUnless(kLess, word_after, capacity, slow, Likely::kTrue);
  GotoIf(kGreater, length, graph_.Int(Str::kMaxSize - Str::kMaxInline), slow, Likely::kFalse);
  Store(added, {Region::kVolatile, BufferBytes(text), 0, length});
  Store(Binary(Opcode::kAdd, used, Convert(added_length, Rep::kI32)),
        field(Str::Buffer::kUsedOffset));
  Set(i.a, Binary(Opcode::kAdd, text, added_length));
  Goto(done);

  Bind(is_short);
  Inst* total = Binary(Opcode::kAdd, short_length(text), added_length);
  GotoUnless(kBelow, Binary(Opcode::kSubtract, total, 1), graph_.Word(Str::kMaxInline), slow);
  constexpr int64_t kBytes = (int64_t{1} << Str::kInlineSizeShift) - 1;
  Inst* shifted =
      Binary(Opcode::kShiftLeft, added, Binary(Opcode::kMultiply, short_length(text), 8));
  Inst* size = Binary(Opcode::kOr, Binary(Opcode::kShiftLeft, total, Str::kInlineSizeShift),
                      static_cast<int64_t>(Str::kInlineFlag));
  Set(i.a,
      Binary(Opcode::kOr, Binary(Opcode::kAnd, Binary(Opcode::kOr, text, shifted), kBytes), size));
  PerformAt(slow, done, i);
}

void Builder::ToStr(const Instruction& i) {
  const Type* type = i.wide<const Type*>();
  Inst* value = slots_[i.b];
  Label slow;
  Label done;
  if (type->Is(TypeKind::kChar)) {
    GotoUnless(kBelow, value, graph_.Int(kFirstNonAscii), slow, Likely::kTrue);
    Set(i.a, Binary(Opcode::kOr, Emit(Opcode::kZeroExtend, Rep::kI64, {value}),
                    static_cast<int64_t>(Str::Inline(0, 1).word())));
  } else if (i.kind() == Kind::kDyn) {
    GotoUnless(kEqual, value, TagValue(Tag::kStr), slow);
    Set(i.a, slots_[i.b + 1]);
  } else {
    return Perform(i);
  }
  PerformAt(slow, done, i);
}

// A Share, a Lend or a Reclaim. None has work to do unless the string is exclusive or lent.
void Builder::Share(const Instruction& i) {
  Label done;
  if (i.kind() == Kind::kDyn) {
    if ((slots_[i.b]->tags & TagBit(Tag::kStr)) == 0) return;
    GotoUnless(kEqual, slots_[i.b], TagValue(Tag::kStr), done);
  }
  Inst* text = slots_[i.b + SlotCount(i.kind()) - 1];
  if (i.op() == Op::kLend) Set(i.a, graph_.Word(0));
  UnlessFlagged(text, Str::Buffer::kLentFlag, done, Likely::kFalse);
  if (reachable()) Perform(i);
  Bind(done);
}

}  // namespace fw::jit
