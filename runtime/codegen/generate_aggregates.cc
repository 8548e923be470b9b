// Making records, arrays, lists and maps. A literal inside another is built in place.

#include <algorithm>

#include "runtime/codegen/generator.h"
#include "runtime/object/dyn.h"

namespace fw::codegen {
namespace {

bool IsZero(const Expr* value) {
  const auto* constant = value->As<typed::Constant>();
  return constant != nullptr && constant->bits == 0;
}

}  // namespace

bool IsFlat(const Type* record) {
  constexpr size_t kMaxFields = 32;
  return record->fields.size() <= kMaxFields &&
         std::ranges::none_of(record->fields,
                              [](const Field& field) { return field.type->Is(TypeKind::kArray); });
}

// A zeroed instance, case, record or array.
void Generator::Allocate(Span span, const Type* type, int32_t target) {
  const bool is_instance = !IsInlineElement(type);
  const size_t size =
      is_instance ? type->layout.element_size : std::max(ElementSize(type), sizeof(Slot));
  code_
      .Emit(span, Op::kNew, target, static_cast<int32_t>(sizeof(gc::Cell) + size),
            is_instance ? 0 : sizeof(gc::Cell))
      .set_wide(is_instance ? &type->layout : LayoutOfContents(type));
}

void Generator::NewList(Span span, const Type* type, int32_t capacity, int32_t target) {
  const int32_t room = code_.Take();
  code_.Emit(span, {Op::kConstant, Kind::kI64}, room, 0, 0, capacity);
  code_.Emit(span, Op::kNewList, target, room).set_wide(type);
}

int32_t Generator::AddressIn(Span span, int32_t base, int32_t offset) {
  if (offset == 0) return base;
  const int32_t address = code_.Take();
  code_.Emit(span, Op::kFieldAddress, address, base, offset);
  return address;
}

void Generator::SetDefaults(Span span, const Type* type, int32_t base, int32_t offset) {
  if (type->needs_defaults || (type->Is(TypeKind::kArray) && FieldNeedsDefault(type))) {
    code_.Emit(span, Op::kSetDefaults, 0, AddressIn(span, base, offset)).set_wide(type);
  }
}

// For the elements of `array` after the first `count`, which end at `offset`.
void Generator::PadWithDefaults(Span span, const Type* array, size_t count, int32_t base,
                                int32_t offset) {
  if (count == array->length || !FieldNeedsDefault(array)) return;
  auto* rest = linker_.program_.arena.New<Type>(*array);
  rest->length -= count;
  SetDefaults(span, rest, base, offset);
}

void Generator::Generate(const typed::Default& value, int32_t target) {
  const Type* type = value.type;
  switch (type->kind) {
    case TypeKind::kArray:
    case TypeKind::kRecord:
      Allocate(value.span, type, target);
      return SetDefaults(value.span, type, target, 0);
    case TypeKind::kList: return NewList(value.span, type, 0, target);
    case TypeKind::kMap: return code_.Emit(value.span, Op::kNewMap, target).set_wide(type);
    case TypeKind::kVariant:
      if (const gc::Cell* constant = type->cases[0]->constant)
        return code_.Emit(value.span, Op::kConstant, target).set_wide(constant);
      Allocate(value.span, type->cases[0], target);
      return SetDefaults(value.span, type->cases[0], target, 0);
    case TypeKind::kOptional:
      code_.Emit(value.span, {Op::kConstant, KindOf(type)}, target,
                 KindOf(type) == Kind::kDyn ? static_cast<int32_t>(Tag::kNull) : 0);
      return;
    case TypeKind::kClass:
    case TypeKind::kFunction:
    case FW_SIMPLE_KINDS: code_.Emit(value.span, {Op::kConstant, KindOf(type)}, target);
  }
}

void Generator::Generate(const typed::Clone& clone, int32_t target, const Function* passed_to) {
  code_.Emit(clone.span, Op::kClone, target, Operand(clone.operand))
      .set_wide(linker_.program_.arena.New<TypePair>(clone.type, clone.operand->type, passed_to));
}

// Stores `value` into zeroed memory.
void Generator::Initialize(int32_t base, int32_t offset, const Expr* value, bool is_inline) {
  const Temporaries temporaries(code_);
  if (is_inline) return InitializeContents(base, offset, value);
  if (!IsZero(value))
    Store({Place::Where::kAddress, value->span, value->type, base, offset}, OperandToStore(value));
}

void Generator::InitializeContents(int32_t base, int32_t offset, const Expr* value) {
  const Span span = value->span;
  const Type* type = value->type;
  if (const auto* record = value->As<typed::Record>()) {
    for (size_t i = 0; i < record->fields.size(); ++i) {
      const Field& field = *record->fields[i];
      Initialize(base, offset + static_cast<int32_t>(field.offset), record->values[i],
                 field.type->Is(TypeKind::kArray));
    }
  } else if (const auto* elements = value->As<typed::Elements>()) {
    for (const Expr* element : elements->values) {
      Initialize(base, offset, element, IsInlineElement(type->element));
      offset += static_cast<int32_t>(ElementSize(type->element));
    }
    PadWithDefaults(span, type, elements->values.size(), base, offset);
  } else if (const auto* fill = value->As<typed::Fill>()) {
    const Slot count = fill->count->As<typed::Constant>()->bits;
    PadWithDefaults(span, type, count, base,
                    offset + static_cast<int32_t>(count * ElementSize(type->element)));
    if (IsZero(fill->value) && !IsInlineElement(type->element)) return;
    const int32_t array = AddressIn(span, base, offset);
    Repeat(span, Operand(fill->count), [&](int32_t index) {
      Place place{Place::Where::kElement,
                  span,
                  type->element,
                  array,
                  index,
                  static_cast<int32_t>(type->length),
                  true};
      if (!IsInlineElement(type->element)) return Store(place, OperandToStore(fill->value));
      const int32_t element = code_.Take();
      Load(place, element);
      InitializeContents(element, 0, fill->value);
    });
  } else if (value->Is<typed::Default>()) {
    SetDefaults(span, type, base, offset);
  } else {
    const Expr* source = value->Is<typed::Clone>() ? value->As<typed::Clone>()->operand : value;
    const int32_t contents = Operand(source);
    code_.Emit(span, {Op::kOverwrite, Kind::kRef, true}, AddressIn(span, base, offset), contents)
        .set_wide(linker_.program_.arena.New<TypePair>(type, source->type));
  }
}

// Generates `body` once, to run with each int64 index below the one in `count`.
void Generator::Repeat(Span span, int32_t count, const std::function<void(int32_t)>& body) {
  const int32_t index = code_.Take();
  const int32_t last = code_.Take();
  Label end;
  code_.Emit(span, {Op::kConstant, Kind::kI64}, index);
  code_.Emit(span, {Op::kWrappingSubtract, Kind::kI64, true}, last, count).set_wide(Slot{1});
  code_.Jump(span, {Op::kJumpIfGreater, Kind::kI64}, end, index, last);
  EmitLoop(span, [&](Label& top) {
    body(index);
    code_.Jump(span, {Op::kStep, Kind::kI64}, top, index, last, 1);
  });
  code_.Bind(end);
}

void Generator::Generate(const typed::Elements& elements, int32_t target) {
  if (elements.type->Is(TypeKind::kArray)) {
    Allocate(elements.span, elements.type, target);
    return InitializeContents(target, 0, &elements);
  }
  NewList(elements.span, elements.type, static_cast<int32_t>(elements.values.size()), target);
  for (const Expr* value : elements.values) {
    const Temporaries temporaries(code_);
    code_.Emit(value->span, {Op::kPush, KindOf(value->type)}, OperandToStore(value), target, 1);
  }
}

void Generator::Generate(const typed::Fill& fill, int32_t target) {
  if (fill.type->Is(TypeKind::kArray)) {
    Allocate(fill.span, fill.type, target);
    return InitializeContents(target, 0, &fill);
  }
  const int32_t count = Operand(fill.count);
  const Kind kind = KindOf(fill.value->type);
  code_.Emit(fill.span, Op::kNewList, target, count).set_wide(fill.type);
  if (fill.value->Is<typed::Constant>() || fill.value->Is<typed::Text>()) {
    code_.Emit(fill.span, {Op::kFillList, kind}, Operand(fill.value), target, count);
    return;
  }
  Repeat(fill.span, count, [&](int32_t /*index*/) {
    code_.Emit(fill.span, {Op::kPush, kind}, OperandToStore(fill.value), target, 1);
  });
}

void Generator::Generate(const typed::Entries& entries, int32_t target) {
  code_.Emit(entries.span, Op::kNewMap, target).set_wide(entries.type);
  for (size_t i = 0; i < entries.keys_and_values.size(); i += 2) {
    const Temporaries temporaries(code_);
    const Expr* value = entries.keys_and_values[i + 1];
    const int32_t key = Operand(entries.keys_and_values[i], value->has_effects);
    Store(
        {Place::Where::kEntry, value->span, value->type, target, key, 0, HasTextKeys(entries.type)},
        OperandToStore(value));
  }
}

// Evaluates every field of a flat record, then stores them all at the address that `locate` gives.
void Generator::StoreFields(const typed::Record& record, const std::function<int32_t()>& locate) {
  std::vector<int32_t> slots;
  for (const Expr* value : record.values) {
    slots.push_back(Operand(value, record.has_effects));
    Share(value, slots.back());
  }
  const int32_t base = locate();
  for (size_t i = 0; i < slots.size(); ++i) {
    const Field& field = *record.fields[i];
    Store({Place::Where::kField, record.span, field.type, base, static_cast<int32_t>(field.offset),
           NameHash(field)},
          slots[i]);
  }
}

void Generator::Generate(const typed::Record& record, int32_t target) {
  const auto allocate = [&] {
    Allocate(record.span, record.type, target);
    return target;
  };
  IsFlat(record.type) ? StoreFields(record, allocate) : InitializeContents(allocate(), 0, &record);
}

}  // namespace fw::codegen
