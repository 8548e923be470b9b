// Copying whole records and arrays, and making keys of them. Small records are done field by field.

#include <algorithm>

#include "runtime/jit/builder.h"
#include "runtime/object/keys.h"

namespace fw::jit {
namespace {

// Whether each field is a plain copy of another, or else zeroes.
bool CopiesByField(const TypePair& types) {
  constexpr size_t kMaxFields = 12;
  const auto is_plain = [&](const Field& field) {
    const Field* source = FindRecordField(types.from, field.name);
    return !field.type->Is(TypeKind::kArray) &&
           (source != nullptr ? SameType(source->type, field.type)
                              : !FieldNeedsDefault(field.type) && field.initial() == nullptr);
  };
  return types.to->Is(TypeKind::kRecord) && types.from->Is(TypeKind::kRecord) &&
         types.to->fields.size() <= kMaxFields && std::ranges::all_of(types.to->fields, is_plain);
}

}  // namespace

Builder::Place Builder::FieldOf(Inst* record, const Field& field) {
  return {FieldRegion(KindOf(field.type), NameHash(field)), record,
          static_cast<int64_t>(field.offset)};
}

// Nothing can tell an argument from its copy if the call changes no such array, and keeps none.
bool Builder::CanPassWithoutCopy(const TypePair& types) {
  const Type* element = InnermostElement(types.to);
  if (types.passed_to == nullptr || !element->IsScalar() || !SameType(types.to, types.from))
    return false;
  const EffectAnalysis::Summary& call = context_.effects.Of(*types.passed_to);
  return !call.may_keep_array && !call.changes[static_cast<size_t>(ElementRegion(KindOf(element)))];
}

Inst* Builder::NewRecord(const Type* type) {
  const auto bytes = static_cast<int64_t>(sizeof(gc::Cell) + ElementSize(type));
  return Address(Allocate(&type->layout, bytes), sizeof(gc::Cell));
}

// An Overwrite or a Clone.
void Builder::CopyAggregate(const Instruction& i) {
  const TypePair& types = *i.wide<const TypePair*>();
  Inst* from = slots_[i.b];
  if (CanPassWithoutCopy(types)) return Set(i.a, from);
  if (!CopiesByField(types)) return Perform(i);
  Label slow;
  Label done;
  GotoIf(kEqual, from, graph_.Word(0), slow, Likely::kFalse);
  if (i.op() == Op::kClone) Set(i.a, NewRecord(types.to));
  const auto scratch = static_cast<int32_t>(slots_.size());
  slots_.resize(scratch + SlotCount(Kind::kDyn));
  for (const Field& field : types.to->fields) {
    const Kind kind = KindOf(field.type);
    if (const Field* source = FindRecordField(types.from, field.name)) {
      LoadSlot(scratch, kind, FieldOf(from, *source));
      if (kind >= Kind::kStr)
        Share({.code = Instruction::Code(Op::kShare, kind, false), .b = scratch});
    } else {
      std::fill(slots_.begin() + scratch, slots_.end(), graph_.Constant(RepOf(kind), 0));
    }
    StoreSlot(scratch, kind, FieldOf(slots_[i.a], field));
  }
  slots_.resize(scratch);
  PerformAt(slow, done, i);
}

// The slow path is given a copy, so that the record itself need not be allocated.
void Builder::EncodeKey(const Instruction& i) {
  const Type* type = i.wide<const Type*>();
  const int bits = PackedFieldBits(type);
  if (bits == 0) return Perform(i);
  Inst* record = slots_[i.b];
  Label too_large;
  Label slow;
  Label done;
  GotoIf(kEqual, record, graph_.Word(0), slow, Likely::kFalse);
  Inst* key =
      graph_.Word(static_cast<int64_t>(Str::Inline(kPackedKeyMark, Str::kMaxInline).word()));
  Inst* all_bits = graph_.Word(0);
  int shift = 8;
  for (const Field& field : type->fields) {
    Inst* value = Convert(Load(Rep::kI32, FieldOf(record, field)), Rep::kI64);
    Inst* biased = Binary(Opcode::kAdd, value, int64_t{1} << (bits - 1));
    all_bits = Binary(Opcode::kOr, all_bits, biased);
    key = Binary(Opcode::kOr, key,
                 Binary(Opcode::kShiftLeft, biased, std::exchange(shift, shift + bits)));
  }
  GotoUnless(kBelow, all_bits, graph_.Word(int64_t{1} << bits), too_large, Likely::kTrue);
  Set(i.a, key);
  Goto(done);
  Bind(too_large);
  Set(i.b, NewRecord(type));
  for (const Field& field : type->fields)
    Store(Load(Rep::kI32, FieldOf(record, field)), FieldOf(slots_[i.b], field));
  Bind(slow);
  Perform(i);
  if (i.b != i.a) Set(i.b, record);
  Bind(done);
}

}  // namespace fw::jit
