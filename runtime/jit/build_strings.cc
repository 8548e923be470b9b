// Strings, as far as their word and their bytes tell. Making one is left to Str.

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
