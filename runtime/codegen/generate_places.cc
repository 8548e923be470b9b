// Variables, fields and elements: where they are, and loading and storing them.

#include "runtime/codegen/generator.h"
#include "runtime/object/dyn.h"

namespace fw::codegen {
namespace {

bool SamePlace(const Expr* a, const Expr* b) {
  if (a == b) return true;
  if (a->kind != b->kind || a->has_effects) return false;
  if (const auto* name = a->As<typed::VariableRef>())
    return name->variable == b->As<typed::VariableRef>()->variable;
  const auto* field = a->As<typed::FieldRef>();
  return field != nullptr && field->field == b->As<typed::FieldRef>()->field &&
         SamePlace(field->object, b->As<typed::FieldRef>()->object);
}

// Whether generating `value` writes its target before it has read all that it needs.
bool WritesTargetEarly(const Expr* value) {
  if (const auto* conversion = value->As<typed::Convert>())
    return WritesTargetEarly(conversion->operand);
  if (const auto* choice = value->As<typed::Conditional>()) {
    return WritesTargetEarly(choice->if_true) || WritesTargetEarly(choice->if_false);
  }
  return value->Is<typed::New>() || value->Is<typed::Elements>() || value->Is<typed::Fill>() ||
         value->Is<typed::Entries>() || value->Is<typed::Record>() ||
         value->Is<typed::FunctionValue>() || value->Is<typed::Sequence>();
}

}  // namespace

// A captured variable that changes lives in a cell of its own. One that does not is copied.
bool Generator::IsBoxed(const Variable& variable) {
  return variable.is_used_elsewhere && variable.is_assigned && !variable.is_file_level &&
         !variable.is_inout;
}

// An inout array is passed as the address that any array is.
bool Generator::IsInSlot(const Variable& variable) {
  return linker_.GlobalOf(variable) == nullptr && !IsBoxed(variable) &&
         (!variable.is_inout || variable.type->Is(TypeKind::kArray));
}

// Makes the variable's slot point to a new cell that holds `value`.
void Generator::Box(const Variable& variable, int32_t value, Span span) {
  const Kind kind = KindOf(variable.type);
  const auto size = static_cast<int32_t>(sizeof(gc::Cell) + SlotCount(kind) * sizeof(Slot));
  code_.Emit(span, Op::kNew, SlotOf(variable), size, sizeof(gc::Cell)).set_wide(LayoutOf(kind));
  Store(Locate(variable, span), value);
}

Generator::Place Generator::Locate(const Variable& variable, Span span) {
  using enum Place::Where;
  if (Global* global = linker_.GlobalOf(variable))
    return {.where = kGlobal, .span = span, .type = variable.type, .global = global};
  return {IsInSlot(variable) ? kSlot : kAddress, span, variable.type, SlotOf(variable)};
}

Generator::Place Generator::Locate(const Expr* place, bool before_effects) {
  using enum Place::Where;
  if (const auto* name = place->As<typed::VariableRef>())
    return Locate(*name->variable, place->span);
  if (const auto* field = place->As<typed::FieldRef>()) {
    return {.where = kField,
            .span = place->span,
            .type = place->type,
            .base = Operand(field->object, before_effects),
            .index = static_cast<int32_t>(field->field->offset),
            .extra = NameHash(*field->field),
            .observers = field->observers};
  }
  const auto& element = *place->As<typed::ElementRef>();
  const Type* container = element.container->type;
  const int32_t base = Operand(element.container, before_effects || element.index->has_effects);
  const int32_t index = Operand(element.index, before_effects);
  if (container->Is(TypeKind::kMap)) {
    return {kEntry, place->span, place->type, base, index, 0, HasTextKeys(container)};
  }
  return {container->Is(TypeKind::kList) ? kItem : kElement,
          place->span,
          place->type,
          base,
          index,
          static_cast<int32_t>(container->length),
          element.index->type->Is(TypeKind::kInt64)};
}

void Generator::CallObserver(const typed::Function* observer, const Place& field,
                             std::optional<int32_t> value) {
  if (observer == nullptr) return;
  const Temporaries temporaries(code_);
  const int32_t object = code_.Take(kFrameHeader + 1) + kFrameHeader;
  code_.Emit(field.span, Op::kMove, object, field.base);
  code_.Emit(field.span, Op::kCheckNull, 0, object);
  if (value) Move(field.span, field.type, code_.Take(field.type), *value);
  code_.Emit(field.span, Op::kCall, object, object, 0).set_wide(linker_.Require(observer));
}

// An array in a field, or an array or a record in an array, is its address.
void Generator::Load(const Place& place, int32_t target) {
  using enum Place::Where;
  const auto& [where, span, type, base, index, extra, variant, global, observers] = place;
  const Kind kind = KindOf(type);
  CallObserver(observers.will_get, place, std::nullopt);
  if (where == kField && type->Is(TypeKind::kArray)) {
    code_.Emit(span, Op::kFieldAddress, target, base, index);
  } else if (where == kElement && IsInlineElement(type)) {
    code_.Emit(span, {Op::kElementAddress, kind, variant}, target, base, index, extra).e =
        static_cast<int32_t>(ElementSize(type));
  } else if (where == kSlot) {
    Move(span, type, target, base);
  } else if (where == kGlobal) {
    code_.Emit(span, {Op::kLoadGlobal, kind}, target).set_wide(global);
  } else {
    const Op op = where == kElement ? Op::kLoadElement
                  : where == kItem  ? Op::kLoadItem
                  : where == kEntry ? Op::kMapGet
                                    : Op::kLoad;
    code_.Emit(span, {op, kind, variant || where == kAddress}, target, base, index, extra);
  }
}

void Generator::Store(const Place& place, int32_t value) {
  using enum Place::Where;
  const auto& [where, span, type, base, index, extra, variant, global, observers] = place;
  const Kind kind = KindOf(type);
  CallObserver(observers.will_set, place, value);
  if (where == kSlot) {
    Move(span, type, base, value);
  } else if (where == kGlobal) {
    code_.Emit(span, {Op::kStoreGlobal, kind, variant}, value).set_wide(global);
  } else {
    const Op op = where == kElement ? Op::kStoreElement
                  : where == kItem  ? Op::kStoreItem
                  : where == kEntry ? Op::kMapSet
                                    : Op::kStore;
    code_.Emit(span, {op, kind, variant || where == kAddress}, value, base, index, extra);
  }
}

// A constant, or the one that a variable was given for good. Otherwise null.
const typed::Constant* Generator::KnownValue(const Expr* expr) {
  const auto* name = expr->As<typed::VariableRef>();
  return name != nullptr ? linker_.Of(name->variable->id).known_value : expr->As<typed::Constant>();
}

void Generator::Generate(const typed::VariableRef& name, int32_t target) {
  if (const typed::Constant* known = KnownValue(&name)) return Generate(*known, target);
  Load(Locate(&name, false), target);
}

void Generator::Generate(const typed::FieldRef& field, int32_t target) {
  Load(Locate(&field, false), target);
}

void Generator::Generate(const typed::ElementRef& element, int32_t target) {
  if (KindOf(element.container->type) == Kind::kRef) return Load(Locate(&element, false), target);
  const int32_t text = TextIn(element.container, element.index->has_effects);
  code_.Emit(element.span, {Op::kLoadByte, Kind::kStr, element.index->type->Is(TypeKind::kInt64)},
             target, text, Operand(element.index));
}

void Generator::Generate(const typed::AddressOf& address, int32_t target) {
  using enum Place::Where;
  const Place place = Locate(address.place, false);
  const auto& [where, span, type, base, index, extra, variant, global, observers] = place;
  if (where == kSlot) {
    code_.Emit(span, {Op::kSlotAddress, KindOf(type)}, target, base);
  } else if (where == kGlobal) {
    code_.Emit(span, Op::kGlobalAddress, target).set_wide(global);
  } else if (where == kElement) {
    code_.Emit(span, {Op::kElementAddress, Kind::kRef, variant}, target, base, index, extra).e =
        static_cast<int32_t>(ElementSize(type));
  } else {
    code_.Emit(span, where == kField ? Op::kFieldAddress : Op::kMove, target, base, index);
  }
}

void Generator::Generate(const typed::Declare& declaration) {
  GiveFirstValue(declaration);
  NoteLocal(*declaration.variable);
}

void Generator::GiveFirstValue(const typed::Declare& declaration) {
  const Variable& variable = *declaration.variable;
  const Expr* value = declaration.value;
  const auto* name = value->As<typed::VariableRef>();
  const bool is_fixed =
      IsInSlot(variable) && !variable.is_assigned && !variable.is_counter && !linker_.is_debugged();
  if (is_fixed) linker_.Of(variable.id).known_value = KnownValue(value);
  if (is_fixed && name != nullptr && IsInSlot(*name->variable) && !name->variable->is_assigned) {
    SlotOf(variable) = SlotOf(*name->variable);  // Neither changes, so one slot serves both.
    return;
  }
  if (IsInSlot(variable)) {
    SlotOf(variable) = code_.Take(variable.type);
    Into(value, SlotOf(variable));
    return Share(value, SlotOf(variable));
  }
  if (IsBoxed(variable)) SlotOf(variable) = code_.Take();
  const Temporaries temporaries(code_);
  if (IsBoxed(variable)) return Box(variable, OperandToStore(value), declaration.span);
  Place global = Locate(variable, declaration.span);
  global.variant = true;
  if (!value->Is<typed::Default>() || linker_.Of(variable.id).is_inherited)
    return Store(global, OperandToStore(value));
  const int32_t current = code_.Take(variable.type);  // It has had its default from the start.
  Load(global, current);
  Store(global, current);
}

void Generator::Generate(const typed::Unpack& unpack) {
  const int32_t first = code_.top();
  for (const Variable* variable : unpack.variables) SlotOf(*variable) = code_.Take(variable->type);
  Invoke(*unpack.call, first);
}

void Generator::Generate(const typed::Assign& assignment) {
  const Temporaries temporaries(code_);
  const Expr* value = assignment.value;
  const Place place = Locate(assignment.place, value->has_effects);
  const bool is_direct = place.where == Place::Where::kSlot && !WritesTargetEarly(value);
  const auto* concat = value->As<typed::Concat>();
  if (concat != nullptr && SamePlace(concat->parts[0], assignment.place)) {
    const int32_t target = is_direct ? place.base : code_.Take();
    Join(*concat, target, /*replaces_first=*/true);
    return Store(place, target);
  }
  if (!is_direct) return Store(place, OperandToStore(value));
  Into(value, place.base);
  Share(value, place.base);
}

void Generator::Generate(const typed::Overwrite& overwrite) {
  const Temporaries temporaries(code_);
  const int32_t target = Operand(overwrite.target, overwrite.value->has_effects);
  const auto* record = overwrite.value->As<typed::Record>();
  if (record != nullptr && IsFlat(record->type) &&
      record->fields.size() == record->type->fields.size()) {
    return StoreFields(*record, [&] { return target; });
  }
  const int32_t source = Operand(overwrite.value);
  code_
      .Emit(overwrite.span, {Op::kOverwrite, Kind::kRef, overwrite.padding == Padding::kDefault},
            target, source)
      .set_wide(
          linker_.program_.arena.New<TypePair>(overwrite.target->type, overwrite.value->type));
}

}  // namespace fw::codegen
