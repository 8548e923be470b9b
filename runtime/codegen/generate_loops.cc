// Loops. Each tests once before it starts and then at the end of each iteration, so that an
// iteration takes one jump, and its instructions are one range that is entered only at the top.

#include "runtime/codegen/generator.h"
#include "runtime/object/map.h"

namespace fw::codegen {

// `iteration` ends with the jump back to its label.
void Generator::EmitLoop(Span span, const std::function<void(Label& top)>& iteration) {
  const Temporaries temporaries(code_);
  Label top;
  code_.Bind(top);
  HotSpot* spot = MarkHot(span);
  iteration(top);
  if (spot != nullptr) spot->end = code_.here();
}

void Generator::Body(const typed::Stmt* body, Label& end) {
  Label next;
  const Exits outer = std::exchange(exits_, {&end, &next, code_.deferred()});
  ProbeIteration([&] {
    Generate(body);
    code_.Bind(next);
  });
  exits_ = outer;
}

void Generator::Generate(const typed::Loop& loop) {
  Label end;
  JumpIf(loop.condition, false, end);
  EmitLoop(loop.span, [&](Label& top) {
    Body(loop.body, end);
    if (loop.renewed != nullptr && IsBoxed(*loop.renewed)) {
      const int32_t value = code_.Take(loop.renewed->type);
      Load(Locate(*loop.renewed, loop.span), value);
      Box(*loop.renewed, value, loop.span);
    }
    if (loop.step != nullptr) {
      const Exits outer = std::exchange(exits_, {&end, nullptr, code_.deferred()});
      Generate(loop.step);
      exits_ = outer;
    }
    JumpIf(loop.condition, true, top);
  });
  code_.Bind(end);
}

// Whether `expr`, which has no effects, is the same at every iteration of a loop around here.
bool Generator::IsInvariant(const Expr* expr) {
  if (const auto* name = expr->As<typed::VariableRef>())
    return IsInSlot(*name->variable) && !name->variable->is_assigned;
  if (const auto* conversion = expr->As<typed::Convert>()) return IsInvariant(conversion->operand);
  if (const auto* sum = expr->As<typed::Calculation>())
    return IsInvariant(sum->left) && IsInvariant(sum->right);
  if (const auto* call = expr->As<typed::Call>()) return IsInvariant(call->arguments[0]);
  return expr->Is<typed::Constant>();
}

void Generator::Generate(const typed::Count& loop) {
  const Temporaries temporaries(code_);
  const Span span = loop.span;
  const Variable& variable = *loop.variable;
  const Kind kind = KindOf(variable.type);
  const Place place = Locate(variable, span);
  const int32_t counter = IsInSlot(variable) ? SlotOf(variable) : code_.Take();
  Load(place, counter);
  const int32_t bound = Operand(loop.bound);
  Label end;
  code_.Jump(span, {loop.step > 0 ? Op::kJumpIfGreater : Op::kJumpIfLess, kind}, end, counter,
             bound);
  EmitLoop(span, [&](Label& top) {
    loop.is_renewed&& IsBoxed(variable) ? Box(variable, counter, span) : Store(place, counter);
    Body(loop.body, end);
    Load(place, counter);
    if (!IsInvariant(loop.bound)) Into(loop.bound, bound);
    code_.Jump(span, {Op::kStep, kind}, top, counter, bound, loop.step);
  });
  if (!loop.is_renewed) Store(place, counter);
  code_.Bind(end);
}

void Generator::Generate(const typed::Walk& loop) {
  const Temporaries temporaries(code_);
  const int32_t source = code_.Take();
  Into(loop.source, source);
  Share(loop.source, source);
  SlotOf(*loop.key) = code_.Take(loop.key->type);
  SlotOf(*loop.value) = code_.Take(loop.value->type);
  Label end;
  loop.source->type->Is(TypeKind::kMap) ? WalkEntries(loop, source, end)
                                        : WalkIndices(loop, source, end);
  code_.Bind(end);
}

// The length of a list is read at every iteration, so the body may change it.
void Generator::WalkIndices(const typed::Walk& loop, int32_t source, Label& end) {
  const Span span = loop.span;
  const Type* type = loop.source->type;
  const bool is_text = type->Is(TypeKind::kStr);
  const int32_t index = is_text ? code_.Take() : SlotOf(*loop.key);
  const int32_t length = code_.Take();
  code_.Emit(span, {Op::kConstant, Kind::kI32}, index);
  if (type->Is(TypeKind::kArray)) {
    code_.Emit(span, {Op::kConstant, Kind::kI32}, length).set_wide(Slot{type->length});
  } else {
    code_.Emit(span, {Op::kLength, KindOf(type)}, length, source);
  }
  code_.Jump(span, {Op::kJumpIfGreaterEqual, Kind::kI32}, end, index, length);
  EmitLoop(span, [&](Label& top) {
    if (is_text) {
      Move(span, &kIntType, SlotOf(*loop.key), index);
      code_.Emit(span, {Op::kNextChar, Kind::kStr}, SlotOf(*loop.value), source, index);
    } else {
      const auto where = type->Is(TypeKind::kList) ? Place::Where::kItem : Place::Where::kElement;
      Load({where, span, type->element, source, index, static_cast<int32_t>(type->length)},
           SlotOf(*loop.value));
      ShareSlot(span, type->element, SlotOf(*loop.value));
    }
    Body(loop.body, end);
    if (!is_text)
      code_.Emit(span, {Op::kWrappingAdd, Kind::kI32, true}, index, index).set_wide(Slot{1});
    if (type->Is(TypeKind::kList)) code_.Emit(span, Op::kLength, length, source);
    code_.Jump(span, {Op::kJumpIfLess, Kind::kI32}, top, index, length);
  });
}

void Generator::WalkEntries(const typed::Walk& loop, int32_t source, Label& end) {
  const Span span = loop.span;
  const int32_t cursor = code_.Take(2);
  const int32_t entry = code_.Take();
  code_.Emit(span, {Op::kConstant, Kind::kDyn}, cursor);
  EmitLoop(span, [&](Label& top) {
    code_.Emit(span, Op::kMapNext, entry, source, cursor);
    code_.Jump(span, {Op::kJumpIfEqual, Kind::kRef, true}, end, entry);
    Load({Place::Where::kAddress, span, loop.key->type, entry}, SlotOf(*loop.key));
    Load({Place::Where::kAddress, span, loop.value->type, entry, sizeof(AnyMap::Entry)},
         SlotOf(*loop.value));
    ShareSlot(span, loop.value->type, SlotOf(*loop.value));
    Body(loop.body, end);
    code_.Jump(span, Op::kJump, top);
  });
}

}  // namespace fw::codegen
