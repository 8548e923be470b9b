// Operands, conversions, arithmetic and strings.

#include <algorithm>

#include "runtime/codegen/generator.h"
#include "runtime/object/print.h"

namespace fw::codegen {
namespace {

using bytecode::After;

// In a slot, a bool or an int8 is an int.
Kind Promoted(Kind kind) { return kind == Kind::kI8 ? Kind::kI32 : kind; }

// Whether the bits of the operand are already those of the result.
bool IsFree(const typed::Convert& conversion) {
  const Type* from = conversion.operand->type;
  const Type* to = conversion.type;
  if (from == to) return true;
  if (to->Is(TypeKind::kChar)) return false;
  if (to->Is(TypeKind::kBool) || to->Is(TypeKind::kInt8))
    return to->Is(TypeKind::kInt8) && from->Is(TypeKind::kBool);
  return Promoted(KindOf(from)) == KindOf(to);
}

// Whether `expr` may give a string that a variable holds.
bool MayBeHeld(const Expr* expr) {
  if (const auto* conversion = expr->As<typed::Convert>()) {
    return KindOf(conversion->operand->type) >= Kind::kStr && MayBeHeld(conversion->operand);
  }
  if (const auto* primitive = expr->As<typed::Primitive>()) {
    return primitive->operation != typed::Primitive::Operation::kWithByte;
  }
  return !expr->Is<typed::Text>() && !expr->Is<typed::Concat>() && !expr->Is<typed::Call>() &&
         !expr->Is<typed::Default>() && !expr->Is<typed::Calculation>();
}

}  // namespace

void Generator::Into(const Expr* expr, int32_t target) {
  const Temporaries temporaries(code_);
  expr->Visit([&](const auto& kind) { this->Generate(kind, target); });
}

// A slot with the value, which may be a variable's own. With `before_effects`, it keeps the value
// whatever is evaluated next.
int32_t Generator::Operand(const Expr* expr, bool before_effects) {
  if (const auto* conversion = expr->As<typed::Convert>();
      conversion != nullptr && IsFree(*conversion)) {
    return Operand(conversion->operand, before_effects);
  }
  if (const auto* name = expr->As<typed::VariableRef>();
      name != nullptr && IsInSlot(*name->variable) &&
      !(before_effects && name->variable->is_volatile)) {
    return SlotOf(*name->variable);
  }
  const int32_t slot = code_.Take(expr->type);
  Into(expr, slot);
  if (before_effects) Share(expr, slot);
  return slot;
}

// An operand that is about to be stored.
int32_t Generator::OperandToStore(const Expr* expr) {
  const int32_t slot = Operand(expr);
  Share(expr, slot);
  return slot;
}

void Generator::Share(const Expr* expr, int32_t slot) {
  if (linker_.tracks_sharing_ && MayBeHeld(expr)) ShareSlot(expr->span, expr->type, slot);
}

void Generator::ShareSlot(Span span, const Type* type, int32_t slot) {
  if (linker_.tracks_sharing_ && KindOf(type) >= Kind::kStr)
    code_.Emit(span, {Op::kShare, KindOf(type)}, 0, slot);
}

void Generator::Move(Span span, const Type* type, int32_t target, int32_t source) {
  if (target != source) code_.Emit(span, {Op::kMove, KindOf(type)}, target, source);
}

void Generator::Generate(const typed::Constant& constant, int32_t target) {
  code_.Emit(constant.span, {Op::kConstant, KindOf(constant.type)}, target).set_wide(constant.bits);
}

void Generator::Generate(const typed::Text& text, int32_t target) {
  code_.Emit(text.span, {Op::kConstant, Kind::kStr}, target).set_wide(linker_.Constant(text.value));
}

void Generator::Generate(const typed::Convert& conversion, int32_t target) {
  const Span span = conversion.span;
  const Expr* operand = conversion.operand;
  const Kind from = KindOf(operand->type);
  const Kind to = KindOf(conversion.type);
  if (IsFree(conversion)) return Into(operand, target);
  if (conversion.type->Is(TypeKind::kBool) && from != Kind::kDyn)
    return Materialize(conversion, target);
  if (to == Kind::kDyn && (operand->Is<typed::Constant>() || operand->Is<typed::Text>())) {
    const auto* text = operand->As<typed::Text>();
    const Slot bits =
        text != nullptr ? linker_.Constant(text->value) : operand->As<typed::Constant>()->bits;
    const Dyn value = ToDyn(operand->type, &bits);
    return code_.Emit(span, {Op::kConstant, to}, target, static_cast<int32_t>(value.tag))
        .set_wide(value.bits);
  }
  const int32_t source = Operand(operand);
  const bool is_checked = from == Kind::kDyn && !conversion.is_cast;
  if (to == Kind::kDyn || (to == Kind::kStr && !is_checked)) {
    code_.Emit(span, {to == Kind::kDyn ? Op::kToDyn : Op::kToStr, from}, target, source)
        .set_wide(operand->type);
  } else if (from == Kind::kDyn) {
    code_.Emit(span, {Op::kFromDyn, to, !is_checked}, target, source).set_wide(conversion.type);
  } else if (from == Kind::kStr) {
    code_.Emit(span, {Op::kFromText, to}, target, source).set_wide(conversion.type);
  } else if (conversion.type->Is(TypeKind::kChar) && from == Kind::kI8) {
    code_.Emit(span, {Op::kAnd, Kind::kI32, true}, target, source)
        .set_wide(Slot{utf8::kCharOfSignedByte});
  } else if (conversion.type->Is(TypeKind::kChar)) {
    code_.Emit(span, {Op::kToChar, from}, target, source);
  } else {
    code_.Emit(span, {After(Op::kToInt8, to), Promoted(from)}, target, source);
  }
}

void Generator::Generate(const typed::Unary& unary, int32_t target) {
  using enum typed::Unary::Operation;
  const Kind kind = KindOf(unary.type);
  if (unary.operation == kNot) return Materialize(unary, target);
  if (unary.operation == kPlus && kind != Kind::kDyn) return Into(unary.operand, target);
  const Op op = unary.operation == kPlus     ? Op::kUnaryPlus
                : unary.operation == kNegate ? Op::kNegate
                                             : Op::kComplement;
  code_.Emit(unary.span, {op, op == Op::kNegate ? kind : Promoted(kind)}, target,
             Operand(unary.operand));
}

void Generator::Generate(const typed::Calculation& calculation, int32_t target) {
  const Arithmetic operation = calculation.operation;
  const Kind kind = KindOf(calculation.type);
  const Expr* left = calculation.left;
  const Expr* right = calculation.right;
  const bool commutes = operation == Arithmetic::kAdd || operation == Arithmetic::kMultiply;
  if (commutes && kind != Kind::kDyn && left->Is<typed::Constant>()) std::swap(left, right);
  const Op op = After(calculation.wraps ? Op::kWrappingAdd : Op::kAdd, operation);
  const int32_t first = Operand(left, right->has_effects);
  if (const std::optional<Slot> bits = Immediate(right)) {
    code_.Emit(calculation.span, {op, kind, true}, target, first).set_wide(*bits);
  } else {
    const int32_t second = Operand(right);
    code_.Emit(calculation.span, {op, kind}, target, first, second);
  }
}

void Generator::Generate(const typed::Conditional& choice, int32_t target) {
  Label otherwise;
  Label end;
  JumpIf(choice.condition, false, otherwise);
  Into(choice.if_true, target);
  code_.Jump(choice.span, Op::kJump, end);
  code_.Bind(otherwise);
  Into(choice.if_false, target);
  code_.Bind(end);
}

void Generator::Join(const typed::Concat& concat, int32_t target, bool replaces_first) {
  const typed::Exprs parts = concat.parts;
  const int32_t first = code_.top();
  for (size_t i = 0; i < parts.size(); ++i) {
    Into(parts[i], code_.Take());
    const auto* name = parts[i]->As<typed::VariableRef>();
    const bool is_steady =
        name != nullptr && IsInSlot(*name->variable) && !name->variable->is_volatile;
    if (!is_steady && std::ranges::any_of(parts.subspan(i + 1), &Expr::has_effects))
      Share(parts[i], code_.top() - 1);
  }
  code_.Emit(concat.span, {Op::kConcat, Kind::kStr, replaces_first}, target, first,
             static_cast<int32_t>(parts.size()));
}

// The string that a `str` or a `dyn` is indexed as.
int32_t Generator::TextIn(const Expr* container, bool before_effects) {
  const int32_t value = Operand(container, before_effects);
  if (container->type->Is(TypeKind::kStr)) return value;
  const int32_t text = code_.Take();
  code_.Emit(container->span, {Op::kStrInDyn, Kind::kStr}, text, value);
  return text;
}

void Generator::Generate(const typed::Primitive& primitive, int32_t target) {
  using enum typed::Primitive::Operation;
  const Span span = primitive.span;
  const typed::Exprs operands = primitive.operands;
  const Type* container = operands[0]->type;
  int32_t slots[3] = {};
  for (size_t i = 0; i < operands.size(); ++i) {
    const bool before_effects = std::ranges::any_of(operands.subspan(i + 1), &Expr::has_effects);
    slots[i] = i == 0 && primitive.operation == kWithByte ? TextIn(operands[0], before_effects)
                                                          : Operand(operands[i], before_effects);
  }
  const auto [self, second, third] = slots;
  const bool is_map = container->Is(TypeKind::kMap);
  const bool has_text_keys = is_map && HasTextKeys(container);
  const Kind kind = KindOf(primitive.type);
  switch (primitive.operation) {
    case kLength:
      if (container->Is(TypeKind::kArray))
        return code_.Emit(span, {Op::kConstant, kind}, target).set_wide(Slot{container->length});
      code_.Emit(span, {Op::kLength, Kind::kRef, is_map}, target, self);
      return;
    case kPush:
      Share(operands[1], second);
      code_.Emit(span, {Op::kPush, KindOf(container->element)}, second, self);
      return;
    case kPop: code_.Emit(span, {Op::kPop, kind}, target, self); return;
    case kHas:
      code_.Emit(span, {Op::kMapHas, Kind::kRef, has_text_keys}, target, self, second);
      return;
    case kRemove:
      code_.Emit(span, {Op::kMapRemove, Kind::kRef, has_text_keys}, target, self, second);
      return;
    case kGetOr:
      code_.Emit(span, {Op::kMapGetOr, kind, has_text_keys}, target, self, second, third);
      return;
    case kCaseOf: code_.Emit(span, Op::kCaseOf, target, self); return;
    case kEncodeKey: return code_.Emit(span, Op::kEncodeKey, target, self).set_wide(container);
    case kDecodeKey: return code_.Emit(span, Op::kDecodeKey, target, self).set_wide(primitive.type);
    case kInterpolate:
      return code_
          .Emit(span, {Op::kInterpolate, KindOf(container), MayShowInstance(container)}, target,
                self)
          .set_wide(container);
    case kWithByte: {
      const int32_t text = kind == Kind::kStr ? target : self;
      code_.Emit(span, {Op::kWithByte, Kind::kStr, operands[1]->type->Is(TypeKind::kInt64)}, text,
                 self, second, third);
      if (kind == Kind::kDyn)
        code_.Emit(span, {Op::kToDyn, Kind::kStr}, target, text).set_wide(&kStrType);
    }
  }
}

void Generator::Generate(const typed::TypeTest& test, int32_t target) {
  code_.Emit(test.span, {Op::kIs, Kind::kDyn, test.must_hold}, target, Operand(test.operand))
      .set_wide(test.tested);
}

void Generator::Generate(const typed::Print& print, int32_t /*target*/) {
  for (const Expr* value : print.values) {
    const Temporaries temporaries(code_);
    code_
        .Emit(print.span, {Op::kPrint, KindOf(value->type), MayShowInstance(value->type)}, 0,
              Operand(value))
        .set_wide(value->type);
  }
}

void Generator::Generate(const typed::Sequence& sequence, int32_t target) {
  for (const typed::Stmt* statement : sequence.statements) Generate(statement);
  Into(sequence.value, target);
}

}  // namespace fw::codegen
