// Whether a value fits a type, and making it one of that type. A literal is built as the type that
// it goes to, so that nothing is converted when it runs.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

using enum TypeKind;
using Shape = typed::Literal::Shape;

bool IsBracketed(const typed::Literal* literal) {
  return literal != nullptr && literal->shape <= Shape::kFill;
}

typed::Exprs ElementsOf(const typed::Literal& literal) {
  return literal.shape == Shape::kFill ? literal.parts.last(1) : literal.parts;
}

// Whether the leaves of an array literal differ in type, which makes it an array of dyn.
bool HasMixedLeaves(const typed::Literal& literal, const Type*& first) {
  return std::ranges::any_of(ElementsOf(literal), [&](const Expr* element) {
    const auto* inner = element->As<typed::Literal>();
    if (inner != nullptr) return IsBracketed(inner) && HasMixedLeaves(*inner, first);
    const Type* leaf = InnermostElement(element->type);
    if (first == nullptr) first = leaf;
    return leaf != first;
  });
}

bool HasMixedLeaves(const typed::Literal& literal) {
  const Type* first = nullptr;
  return HasMixedLeaves(literal, first);
}

// In a fixed array, record literals must all name the same fields.
bool NameSameFields(const typed::Literal& literal, const typed::Literal*& first) {
  return std::ranges::all_of(ElementsOf(literal), [&](const Expr* element) {
    const auto* inner = element->As<typed::Literal>();
    if (IsBracketed(inner)) return NameSameFields(*inner, first);
    if (inner == nullptr || inner->shape != Shape::kRecord) return true;
    if (first == nullptr) first = inner;
    return std::ranges::is_permutation(first->names, inner->names);
  });
}

// Whether a value in a mixed array can be tried as a `to` when it runs.
bool ConvertsAsDyn(const Type* from, const Type* to) {
  for (; from->Is(kArray) && to->Is(kArray); from = from->element, to = to->element) {
    if (from->length > to->length) return false;
  }
  return IsDynOperand(from) && to->IsPrimitive();
}

}  // namespace

const Type* TypeOfPart(const typed::Literal& literal, size_t index, const Type* type) {
  if (IsBracketed(&literal) && type->Is(kList)) {
    return literal.shape == Shape::kFill && index == 0 ? nullptr : type->element;
  }
  if (literal.shape == Shape::kMap && type->Is(kMap))
    return index % 2 == 0 ? type->key : type->element;
  if (literal.shape != Shape::kRecord || !type->Is(kRecord)) return nullptr;
  const Field* field = FindRecordField(type, literal.names[index]);
  return field != nullptr ? field->type : nullptr;
}

const Expr* Checker::Require(const Expr* value, const Type* type,
                             const Diag<Words, Words>& mismatch, Fit fit) {
  if (Fits(value, type, fit)) return Coerce(value, type, fit);
  // In a literal for a list, map or record, the part that does not fit is the one to show.
  const auto* literal = value->As<typed::Literal>();
  for (size_t i = 0; literal != nullptr && i < literal->parts.size(); ++i) {
    const Type* wanted = TypeOfPart(*literal, i, WithoutOptional(type));
    const Fit inner{.is_completed = fit.is_completed && type->Is(kRecord),
                    .is_element = type->IsCollection()};
    if (wanted != nullptr && !Fits(literal->parts[i], wanted, inner)) {
      return Require(literal->parts[i], wanted, mismatch, inner);
    }
  }
  const typed::Literal* first_record = nullptr;
  if (IsBracketed(literal) && InnermostElement(type)->Is(kRecord) &&
      !NameSameFields(*literal, first_record)) {
    return Error(value->span, mismatch, "[records with different fields]", Spell(type));
  }
  const std::string found = Describe(value);
  if (found != kErrorType.name) {
    Error(value->span, mismatch, found, Spell(type));
    Advise(value->span, AdviceOnMismatch(value, type));
  }
  return build_.Error(value->span);
}

bool Checker::Fits(const Expr* value, const Type* type, Fit fit) {
  if (const auto* literal = value->As<typed::Literal>())
    return IsError(type) || Fits(*literal, type, fit);
  return IsAssignable(value->type, type) ||
         (WithoutOptional(type)->Is(kDeci32) && FitsDeci32(value)) ||
         (fit.is_mixed && ConvertsAsDyn(value->type, type)) || NeverReturns(value) ||
         (types_.IsTemplate(type) && value->Is<typed::Text>());
}

bool Checker::Fits(const typed::Literal& literal, const Type* type, Fit fit) {
  const typed::Exprs parts = literal.parts;
  if (literal.shape != Shape::kChoice) type = WithoutOptional(type);
  switch (literal.shape) {
    case Shape::kChoice: return Fits(parts[1], type, fit) && Fits(parts[2], type, fit);
    case Shape::kText: return types_.IsTemplate(type) || IsAssignable(&kStrType, type);
    case Shape::kClosure: return Fits(static_cast<const PendingClosure&>(literal), type);
    case Shape::kCase: return Fits(static_cast<const PendingCase&>(literal), type);
    case Shape::kMap:
      for (size_t i = 0; i < parts.size() && type->Is(kMap); ++i) {
        if (!Fits(parts[i], i % 2 == 0 ? type->key : type->element, {.is_element = true}))
          return false;
      }
      return type->Is(kMap) || type->Is(kDyn);
    case Shape::kRecord:
      for (size_t i = 0; i < parts.size() && type->Is(kRecord); ++i) {
        const Field* field = FindRecordField(type, literal.names[i]);
        if (field == nullptr || !Fits(parts[i], field->type, {fit.is_completed})) return false;
      }
      return type->Is(kRecord) || type->Is(kDyn);
    default:
      if (type->Is(kDyn)) return fit.is_element;
      if (!type->Is(kList)) return type->Is(kArray) && FitsArray(literal, type, fit);
      return std::ranges::all_of(ElementsOf(literal), [&](const Expr* e) {
        return Fits(e, type->element, {.is_element = true});
      });
  }
}

bool Checker::FitsArray(const typed::Literal& literal, const Type* type, Fit fit) {
  if (!literal.length || *literal.length > type->length) return false;
  if (*literal.length == 0) return fit.is_completed;
  const typed::Literal* first_record = nullptr;
  if (InnermostElement(type)->Is(kRecord) && !NameSameFields(literal, first_record)) return false;
  const Fit inner{.is_completed = fit.is_completed,
                  .is_mixed = fit.is_mixed || HasMixedLeaves(literal)};
  return std::ranges::all_of(ElementsOf(literal),
                             [&](const Expr* e) { return Fits(e, type->element, inner); });
}

// `value` is known to fit.
const Expr* Checker::Coerce(const Expr* value, const Type* type, Fit fit) {
  if (IsError(type)) return build_.Error(value->span);
  if (const auto* literal = value->As<typed::Literal>()) return Coerce(*literal, type, fit);
  const Type* from = value->type;
  if (from == type || IsError(from)) return value;
  if (index_ != nullptr && !from->IsPrimitive())
    NoteConversion(WithoutOptional(from), WithoutOptional(type));
  if (NeverReturns(value))
    return build_.After({Discard(value, value->span)}, build_.Default(value->span, type),
                        value->span);
  if (from->Is(kOptional) || type->Is(kOptional)) return CoerceOptional(value, type);
  if (from->Is(kStr) && types_.IsTemplate(type)) return AsTemplate(value);
  if (from->kind == type->kind && !from->Is(kClass) && !SameType(from, type)) {
    return from->Is(kFunction) ? Adapt(value, type)
                               : build_.Expr<typed::Clone>(value->span, type, value);
  }
  if (fit.is_mixed && !Fits(value, type, {})) value = build_.Convert(value, &kDynType);
  return build_.Convert(value, type);
}

const Expr* Checker::Coerce(const typed::Literal& literal, const Type* type, Fit fit) {
  const Span span = literal.span;
  const typed::Exprs parts = literal.parts;
  if (type->Is(kOptional) && literal.shape != Shape::kChoice)
    return Coerce(Coerce(literal, type->element, fit), type, {});
  if (type->Is(kDyn) && literal.shape != Shape::kChoice)
    return build_.Convert(Infer(&literal), type);
  switch (literal.shape) {
    case Shape::kText: return types_.IsTemplate(type) ? AsTemplate(&literal) : Joined(literal);
    case Shape::kClosure:
      return Coerce(Finish(static_cast<const PendingClosure&>(literal), type, false), type, {});
    case Shape::kCase: {
      const auto& pending = static_cast<const PendingCase&>(literal);
      return MakeCase(
          CaseFor(pending, type),
          {pending.name, pending.syntax->name.text, nullptr, {parts.begin(), parts.end()}});
    }
    case Shape::kChoice:
      return build_.Expr<typed::Conditional>(span, type, parts[0], Coerce(parts[1], type, fit),
                                             Coerce(parts[2], type, fit));
    case Shape::kMap: {
      Values entries;
      for (size_t i = 0; i < parts.size(); i += 2) {
        entries.push_back(AsKey(parts[i], type));
        entries.push_back(build_.Unshared(Coerce(parts[i + 1], type->element, {})));
      }
      return build_.Expr<typed::Entries>(span, type, arena_.Copy(entries));
    }
    case Shape::kRecord: return CoerceRecord(literal, type, fit);
    default: return CoerceElements(literal, type, fit);
  }
}

const Expr* Checker::CoerceElements(const typed::Literal& literal, const Type* type, Fit fit) {
  const bool is_list = type->Is(kList);
  const Fit inner = is_list ? Fit() : Fit{.is_completed = fit.is_completed, .is_mixed = true};
  Values values;
  for (const Expr* element : ElementsOf(literal)) {
    const Expr* value = Coerce(element, type->element, inner);
    values.push_back(is_list ? build_.Unshared(value) : value);
  }
  if (literal.shape == Shape::kBrackets)
    return build_.Expr<typed::Elements>(literal.span, type, arena_.Copy(values));
  const Expr* count = is_list
                          ? literal.parts[0]
                          : build_.Integer(literal.span, &kInt64Type, literal.length.value_or(0));
  return build_.Expr<typed::Fill>(literal.span, type, count, values[0]);
}

const Expr* Checker::CoerceRecord(const typed::Literal& literal, const Type* type, Fit fit) {
  if (index_ != nullptr) NoteFieldNames(literal, type);
  Few<const Field*> fields;
  Values values;
  for (size_t i = 0; i < literal.parts.size(); ++i) {
    fields.push_back(FindRecordField(type, literal.names[i]));
    values.push_back(Coerce(literal.parts[i], fields.back()->type, {fit.is_completed}));
  }
  for (const Field& field : type->fields) {
    const bool needs_value = FieldNeedsDefault(field.type) || field.initial() != nullptr ||
                             (fit.is_completed && field.type->Is(kRecord));
    if (needs_value && std::ranges::count(fields, &field) == 0) {
      const Expr* written = DefaultOf(field);
      fields.push_back(&field);
      values.push_back(written != nullptr ? written : build_.Default(literal.span, field.type));
    }
  }
  return build_.Expr<typed::Record>(literal.span, type, arena_.Copy(fields), arena_.Copy(values));
}

}  // namespace fw::sema
