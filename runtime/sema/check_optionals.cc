// Values that may be null or of another type: `T?`, `??`, `is` and `as`.

#include "runtime/sema/checker.h"

namespace fw::sema {

using enum TypeKind;

// What an optional holds, which is a run-time error if it is null. Any other value stays as it is.
const Expr* Checker::Unwrapped(const Expr* value) {
  if (!value->type->Is(kOptional)) return value;
  Statements steps;
  const Expr* held = Temporary(value, steps);
  steps.push_back(build_.If(build_.IsNull(held), build_.Stmt<typed::FailAsNull>(value->span)));
  return build_.After(steps, build_.Reinterpret(held, value->type->element), value->span);
}

// To or from an optional.
const Expr* Checker::CoerceOptional(const Expr* value, const Type* type) {
  const Type* from = value->type;
  if (type->Is(kDyn) || from->Is(kNull) || SameType(from, type)) return build_.Convert(value, type);
  if (!type->Is(kOptional)) return Coerce(Unwrapped(value), type, {});
  const auto wrap = [&](const Expr* present) {
    return build_.Convert(Coerce(present, type->element, {}), type);
  };
  if (!from->Is(kOptional) && !from->Is(kDyn)) return wrap(value);
  Statements steps;
  const Span span = value->span;
  const Expr* held = Temporary(value, steps);
  const Expr* converted =
      build_.Expr<typed::Conditional>(span, type, build_.IsNull(held), build_.Default(span, type),
                                      wrap(build_.Reinterpret(held, WithoutOptional(from))));
  return build_.After(steps, converted, span);
}

// As Wider, but optional if either is.
const Type* Checker::WiderOptional(const Type* a, const Type* b) {
  if (!a->Is(kOptional) && !b->Is(kOptional)) return Wider(a, b);
  if (a->Is(kNull) || b->Is(kNull)) return a->Is(kNull) ? b : a;
  const Type* wider = Wider(WithoutOptional(a), WithoutOptional(b));
  return wider != nullptr ? types_.OptionalOf(wider) : nullptr;
}

// `==` or `!=`, where null equals only null. Null if what they hold cannot be compared.
const Expr* Checker::CompareOptional(Span span, Comparison comparison, const Expr* left,
                                     const Expr* right) {
  if (left->type->Is(kNull) || right->type->Is(kNull)) {
    const Expr* is_null = build_.IsNull(left->type->Is(kNull) ? right : left);
    return comparison == Comparison::kEqual ? is_null : build_.Not(is_null);
  }
  const auto held = [&](const Expr* value) {
    return value->type->Is(kOptional) ? build_.Reinterpret(value, value->type->element) : value;
  };
  const Expr* compared = Compare(span, comparison, held(left), held(right));
  if (compared == nullptr ||
      (KindOf(left->type) == Kind::kRef && KindOf(right->type) == Kind::kRef))
    return compared;
  return build_.Compare(span, comparison, build_.Convert(left, &kDynType),
                        build_.Convert(right, &kDynType));
}

const Expr* Checker::OrDefault(Span span, const Expr* value, const Expr* otherwise) {
  const Type* type = value->type;
  if (IsError(type) || IsError(otherwise->type)) return build_.Error(span);
  if (!type->Has(kIsNullable) && !type->Is(kDyn))
    return Error(value->span, kNeverNull, Spell(type));
  Statements steps;
  const Expr* held = Temporary(value, steps);
  const Expr* present = build_.Reinterpret(held, WithoutOptional(type));
  return build_.After(steps, Otherwise(span, build_.IsNull(held), otherwise, present), span);
}

// It has the type of `value` if `otherwise` is sure to fit that.
const Expr* Checker::Otherwise(Span span, const Expr* is_missing, const Expr* otherwise,
                               const Expr* value) {
  const Type* type = value->type;
  const Type* other = otherwise->type != nullptr ? otherwise->type : type;
  if (other->Is(kNull) && !type->Is(kDyn)) type = OptionalOf(type, span);
  if (!other->Is(kOptional) && !other->Is(kDyn) && Fits(otherwise, type, {})) {
    return build_.Expr<typed::Conditional>(span, type, is_missing, Coerce(otherwise, type, {}),
                                           Coerce(value, type, {}));
  }
  otherwise = otherwise->Is<typed::Literal>() ? Infer(otherwise) : otherwise;
  const bool is_dynamic = other->Is(kDyn) || type->Is(kDyn);
  if (!is_dynamic && !IsError(otherwise->type) && WiderOptional(otherwise->type, type) == nullptr)
    return Error(otherwise->span, kDefaultMismatch, Spell(otherwise->type), Spell(type));
  return Choose(span, is_missing, otherwise, value);
}

// It can name the fields of a case only if there is a place for their `declarations`.
const Expr* Checker::Check(const syntax::TypeTest& test, Statements* declarations) {
  const Span span = test.span;
  const Expr* value = Untyped(test.value);
  if (test.converts) return ConvertAs(span, value, Resolve(test.type));
  if (value->Is<typed::Literal>()) value = Infer(value);
  if (IsError(value->type)) return IsCase(test, value, value->type, declarations);
  const Type* variant = WithoutOptional(value->type);
  const auto* named = test.type->As<syntax::NamedType>();
  const bool names_case =
      variant->Is(kVariant) && named != nullptr &&
      (!test.case_name.text.empty() || CaseCalled(variant, named->path.name.text) != nullptr ||
       Lookup(named->path) == nullptr);
  if (index_ != nullptr && names_case && !test.case_name.text.empty()) Lookup(named->path);
  const Type* type = names_case ? variant : Resolve(test.type);
  if (!IsError(type) && (names_case || !test.case_name.text.empty()))
    type = FindCase(type, test.case_name.text.empty() ? named->path.name : test.case_name);
  if (names_case || IsError(type)) return IsCase(test, value, type, declarations);
  if (!test.names.empty()) return Error(span, kBindingOutsideIf);
  if (!FitsInDyn(value->type) || !FitsInDyn(type))
    return Error(span, kNotTestable, Spell(FitsInDyn(type) ? value->type : type));
  return build_.Expr<typed::TypeTest>(span, &kBoolType, build_.Convert(value, &kDynType), type,
                                      /*must_hold=*/false);
}

const Expr* Checker::ConvertAs(Span span, const Expr* value, const Type* type) {
  if (value->Is<typed::Literal>()) return Require(value, type, kInitializerMismatch, {});
  if (IsError(value->type) || IsError(type)) return build_.Error(span);
  if (!WithoutOptional(value->type)->Is(kDyn) && Fits(value, type, {}))
    return build_.After({}, Coerce(value, type, {}), span);
  if (!FitsInDyn(value->type) || !FitsInDyn(type))
    return Error(span, kNotTestable, Spell(FitsInDyn(type) ? value->type : type));
  const Type* from = WithoutOptional(value->type);
  const Type* to = WithoutOptional(type);
  if (!from->Is(kDyn) && !IsSubclass(to, from) && !(from->IsNumber() && to->IsNumber())) {
    const Expr* error = Error(span, kNeverConverts, Spell(value->type), Spell(type));
    Advise(span, AdviceOnMismatch(value, type));
    return error;
  }
  Statements steps;
  const Expr* held = Temporary(build_.Reinterpret(value, &kDynType), steps);
  steps.push_back(build_.Stmt<typed::Evaluate>(
      span, build_.Effect<typed::TypeTest>(span, &kBoolType, held, type, /*must_hold=*/true)));
  return build_.After(steps, Coerce(build_.Ref(span, VariableOf(held)), type, {}), span);
}

}  // namespace fw::sema
