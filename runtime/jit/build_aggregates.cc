// Copying whole records and arrays. Small records are done field by field.

#include <algorithm>

#include "runtime/jit/builder.h"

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

// An Overwrite or a Clone.
void Builder::CopyAggregate(const Instruction& i) {
  const TypePair& types = *i.wide<const TypePair*>();
  Inst* from = slots_[i.b];
  if (CanPassWithoutCopy(types)) return Set(i.a, from);
  if (!CopiesByField(types)) return Perform(i);
  Label slow;
  Label done;
  GotoIf(kEqual, from, graph_.Word(0), slow, Likely::kFalse);
  if (i.op() == Op::kClone) {
    const auto bytes = static_cast<int64_t>(sizeof(gc::Cell) + ElementSize(types.to));
    Set(i.a, Address(Allocate(&types.to->layout, bytes), sizeof(gc::Cell)));
  }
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

}  // namespace fw::jit
