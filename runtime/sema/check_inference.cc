// The type that a literal has when nothing is expected of it: an array or a record of just what is
// written, or after `:=` and `in`, a list, a map or a record with integers of at least `int`.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

using enum TypeKind;
using Shape = typed::Literal::Shape;

// The longest row at each depth of an array literal, and its leaves.
class Outline {
 public:
  // Brackets at depth `leaf_rank` are leaves: lists, in an array of them.
  Outline(const typed::Literal& literal, size_t leaf_rank) : leaf_rank_(leaf_rank) {
    Add(&literal, 0);
  }

  Few<uint32_t> lengths;
  Few<const Expr*> leaves;
  const Expr* unsized = nullptr;  // A literal that is empty, or whose count is not constant.
  bool is_ragged = false;

 private:
  void Add(const Expr* value, size_t depth) {
    const auto* literal = value->As<typed::Literal>();
    if (literal != nullptr && literal->shape <= Shape::kFill && depth != leaf_rank_) {
      if (literal->length.value_or(0) == 0) unsized = literal;
      Lengthen(depth, literal->length.value_or(0));
      for (const Expr* part : literal->parts.subspan(literal->shape == Shape::kFill ? 1 : 0)) {
        Add(part, depth + 1);
      }
      return;
    }
    for (const Type* type = value->type; type != nullptr && type->Is(kArray);
         type = type->element) {
      Lengthen(depth++, type->length);
    }
    is_ragged |= !leaves.empty() && depth != leaf_depth_;
    leaf_depth_ = depth;
    leaves.push_back(value);
  }

  void Lengthen(size_t depth, uint32_t length) {
    if (depth == lengths.size()) lengths.push_back(0);
    lengths[depth] = std::max(lengths[depth], length);
  }

  size_t leaf_rank_;
  size_t leaf_depth_ = 0;
};

bool IsLiteralNumber(const Expr* value) {
  if (const auto* choice = value->As<typed::Conditional>()) return IsLiteralNumber(choice->if_true);
  if (const auto* unary = value->As<typed::Unary>()) return IsLiteralNumber(unary->operand);
  return value->Is<typed::Constant>();
}

size_t RankOf(const Type* type) { return type->Is(kArray) ? 1 + RankOf(type->element) : 0; }

}  // namespace

const Expr* Checker::WithDefaultType(const Expr* value) {
  const auto* literal = value->As<typed::Literal>();
  if (literal == nullptr) return value;
  if (literal->shape == Shape::kChoice) {
    return Choose(value->span, literal->parts[0], WithDefaultType(literal->parts[1]),
                  WithDefaultType(literal->parts[2]));
  }
  if (literal->shape > Shape::kChoice) return Infer(value);
  const Type* type = NaturalType(value);
  return Fits(value, type, {}) ? Coerce(value, type, {})
                               : Error(value->span, kCannotInfer, "this literal");
}

const Expr* Checker::Infer(const Expr* value) {
  const Type* type = InferredType(value);
  if (type == nullptr || type->Is(kNull) || type->Is(kNothing) || !Fits(value, type, {})) {
    const Expr* error = Error(value->span, kCannotInfer, "this value");
    if (type == &kNothingType) Advise(value->span, AdviceOnMismatch(value, type));
    return error;
  }
  return Coerce(value, type, {});
}

std::string Checker::Describe(const Expr* value) {
  const auto* literal = value->As<typed::Literal>();
  if (literal != nullptr && literal->shape == Shape::kClosure) {
    const auto& closure = *static_cast<const PendingClosure*>(literal);
    const syntax::Function& syntax = closure.syntax->function;
    if (closure.checked == nullptr && syntax.value != nullptr)
      return "a function of " + Counted(syntax.parameters.size(), "parameter");
    return Spell(closure.checked != nullptr ? closure.checked->type
                                            : ClosureType(syntax, nullptr, false));
  }
  if (literal != nullptr && literal->shape == Shape::kCase && InferredType(value) == nullptr)
    return std::string(static_cast<const PendingCase*>(literal)->variant->name.text);
  return Spell(NaturalType(value));
}

const Type* Checker::NaturalType(const Expr* value) {
  const auto* literal = value->As<typed::Literal>();
  if (literal == nullptr) return value->type;
  if (literal->shape == Shape::kChoice) return WithDefaultType(value)->type;
  if (literal->shape == Shape::kMap || literal->shape > Shape::kChoice) return Infer(value)->type;
  if (literal->shape == Shape::kRecord) {
    return RecordType(*literal, [this](const Expr* part) { return NaturalType(part); });
  }
  const Outline outline(*literal, SIZE_MAX);
  if (const Expr* unsized = outline.unsized) {
    const bool is_fill = unsized->As<typed::Literal>()->shape == Shape::kFill;
    return Error(unsized->span, is_fill ? kBadArraySize : kEmptyContainer)->type;
  }
  if (outline.is_ragged) return Error(value->span, kRankMismatch)->type;
  const Type* element = nullptr;
  for (const Expr* leaf : outline.leaves) {
    const Type* type = InnermostElement(NaturalType(leaf));
    const bool are_mixed = element != nullptr && element != type && IsPrimitiveOrDyn(element) &&
                           IsPrimitiveOrDyn(type);
    element = are_mixed ? &kDynType : CommonType(element, type, leaf->span);
  }
  if (element->Is(kNothing)) return Error(value->span, kCannotInfer, "this literal")->type;
  for (size_t depth = outline.lengths.size(); depth-- > 0 && !IsError(element);) {
    element = Sized(types_.ArrayOf(element, outline.lengths[depth]), value->span);
  }
  return element;
}

// An array of the same rank and elements as `like`, but just large enough for `literal`.
const Type* Checker::ArrayType(const typed::Literal& literal, const Type* like) {
  const Outline outline(literal, RankOf(like));
  if (outline.lengths.size() != RankOf(like) || outline.unsized != nullptr) return like;
  const Type* type = InnermostElement(like);
  for (size_t depth = outline.lengths.size(); depth-- > 0;)
    type = types_.ArrayOf(type, outline.lengths[depth]);
  return type;
}

// Null where there is nothing to go by, as for `[]`.
const Type* Checker::InferredType(const Expr* value) {
  const auto* literal = value->As<typed::Literal>();
  if (literal == nullptr) {
    return value->type->Is(kInt8) && IsLiteralNumber(value) ? &kIntType : value->type;
  }
  const auto common = [&](size_t first, size_t stride) -> const Type* {
    const Type* type = nullptr;
    for (size_t i = first; i < literal->parts.size(); i += stride) {
      type = CommonType(type, InferredType(literal->parts[i]), literal->parts[i]->span);
    }
    if (type == nullptr || type->Is(kNull) || type->Is(kNothing)) return nullptr;
    return type->Is(kInt8) ? &kIntType : type;
  };
  switch (literal->shape) {
    case Shape::kChoice: return common(1, 1);
    case Shape::kText: return &kStrType;
    case Shape::kClosure:
      return Finish(*static_cast<const PendingClosure*>(literal), nullptr, true)->type;
    case Shape::kCase: return InferredType(*static_cast<const PendingCase*>(literal));
    case Shape::kRecord:
      return RecordType(*literal, [this](const Expr* part) { return InferredType(part); });
    case Shape::kMap: {
      const Type* key = common(0, 2);
      const Type* element = common(1, 2);
      if (key == nullptr || element == nullptr) return nullptr;
      return MapOf(key, element, value->span);
    }
    default: {
      const Type* element = common(literal->shape == Shape::kFill ? 1 : 0, 1);
      return element == nullptr || IsError(element) ? element : types_.ListOf(element);
    }
  }
}

// The type for two elements of one literal. Either may be null, for not known.
const Type* Checker::CommonType(const Type* a, const Type* b, Span span) {
  if (a == nullptr || b == nullptr) return a != nullptr ? a : b;
  if (IsError(a) || IsError(b)) return &kErrorType;
  if (const Type* wider = WiderOptional(a, b)) return wider;
  if (a->IsCollection() && a->kind == b->kind && a->key == b->key) {
    const Type* element = CommonType(a->element, b->element, span);
    return IsError(element) ? element
           : a->Is(kList)   ? types_.ListOf(element)
                            : types_.MapOf(a->key, element);
  }
  if (a->Is(kRecord) && b->Is(kRecord) && a->name.empty() &&
      std::ranges::equal(a->fields, b->fields, {}, &Field::name, &Field::name)) {
    std::vector<Field> fields(a->fields.begin(), a->fields.end());
    for (size_t i = 0; i < fields.size(); ++i)
      fields[i].type = CommonType(fields[i].type, b->fields[i].type, span);
    return RecordOf(fields, span);
  }
  if (FitsInDyn(a) && FitsInDyn(b) && !(a->Is(kRecord) && b->Is(kRecord))) return &kDynType;
  return Error(span, kNoCommonType, Spell(a), Spell(b))->type;
}

const Type* Checker::RecordType(const typed::Literal& literal,
                                const std::function<const Type*(const Expr*)>& type_of) {
  std::vector<Field> fields;
  for (size_t i = 0; i < literal.parts.size(); ++i) {
    fields.push_back({literal.names[i], type_of(literal.parts[i])});
    if (fields.back().type == nullptr) return nullptr;
  }
  return RecordOf(fields, literal.span);
}

const Type* Checker::RecordOf(std::span<Field> fields, Span span) {
  if (std::ranges::any_of(fields, IsError, &Field::type)) return &kErrorType;
  return Sized(types_.RecordOf(fields), span);
}

}  // namespace fw::sema
