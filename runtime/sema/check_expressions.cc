// Literals, indexing, members and the ternary.

#include <unordered_set>
#include <utility>

#include "runtime/sema/checker.h"

namespace fw::sema {

using Shape = typed::Literal::Shape;

// A bracket or record literal comes back as a Literal, for Coerce, WithDefaultType or Infer to
// finish.
const Expr* Checker::Untyped(const syntax::Expr* expr) { return WithinInt64(Subexpression(expr)); }

// The same, but a constant may lie outside int64, for the operator or conversion around it to use.
const Expr* Checker::Subexpression(const syntax::Expr* expr) {
  return expr->Visit([this](const auto& kind) { return this->Check(kind); });
}

const Expr* Checker::Check(const syntax::IntegerLiteral& literal) {
  const Type* type = literal.is_long || !std::in_range<int32_t>(literal.value) ? &kInt64Type
                     : std::in_range<int8_t>(literal.value)                    ? &kInt8Type
                                                                               : &kIntType;
  return build_.Integer(literal.span, type, literal.value);
}

const Expr* Checker::Check(const syntax::DecimalLiteral& literal) {
  const Expr* value =
      build_.Expr<typed::Constant>(literal.span, &kDeciType, std::bit_cast<Slot>(literal.value));
  return literal.is_single ? build_.Convert(value, &kDeci32Type) : value;
}

const Expr* Checker::Check(const syntax::CharLiteral& literal) {
  return build_.Integer(literal.span, &kCharType, literal.value);
}

const Expr* Checker::Check(const syntax::StringLiteral& literal) {
  return build_.Expr<typed::Text>(literal.span, &kStrType, literal.value);
}

const Expr* Checker::Check(const syntax::BoolLiteral& literal) {
  return build_.Integer(literal.span, &kBoolType, literal.value ? 1 : 0);
}

const Expr* Checker::Check(const syntax::NullLiteral& literal) {
  return build_.Integer(literal.span, &kNullType, 0);
}

const Expr* Checker::Check(const syntax::Super& keyword) {
  return Error(keyword.span, kSuperOutsideInit);
}

const Expr* Checker::Check(const syntax::BracketLiteral& literal) {
  Values parts;
  for (const syntax::Expr* element : literal.elements) parts.push_back(Untyped(element));
  auto* untyped =
      build_.Expr<typed::Literal>(literal.span, nullptr, Shape::kBrackets, arena_.Copy(parts));
  untyped->length = parts.size();
  return untyped;
}

const Expr* Checker::Check(const syntax::Fill& literal) {
  const Expr* count = AsIndex(Value(literal.count));
  if (IsError(count->type)) return count;
  auto* untyped = build_.Expr<typed::Literal>(
      literal.span, nullptr, Shape::kFill,
      build_.List({build_.Convert(count, &kInt64Type), Untyped(literal.element)}));
  if (const int64_t length = Evaluate(literal.count).value_or(0); length > 0) {
    untyped->length = std::min<int64_t>(length, kMaxValueBytes + 1);
  }
  return untyped;
}

const Expr* Checker::Check(const syntax::MapLiteral& literal) {
  Values parts;
  for (const syntax::Expr* part : literal.keys_and_values) parts.push_back(Untyped(part));
  return build_.Expr<typed::Literal>(literal.span, nullptr, Shape::kMap, arena_.Copy(parts));
}

const Expr* Checker::Check(const syntax::RecordLiteral& literal) {
  constexpr size_t kFewFields = 16;
  Values parts;
  Few<std::string_view> names;
  std::unordered_set<std::string_view> many_names;
  for (const auto& [name, value] : literal.fields) {
    const bool is_repeated = literal.fields.size() <= kFewFields
                                 ? std::ranges::count(names, name.text) > 0
                                 : !many_names.insert(name.text).second;
    if (is_repeated) return Error(name.span, kDuplicateField, name.text);
    names.push_back(name.text);
    parts.push_back(Untyped(value));
  }
  return build_.Expr<typed::Literal>(literal.span, nullptr, Shape::kRecord, arena_.Copy(parts),
                                     arena_.Copy(names));
}

const Expr* Checker::Check(const syntax::Ternary& ternary) {
  const Expr* condition = Condition(ternary.condition);
  const Expr* if_true = Untyped(ternary.if_true);
  const Expr* if_false = Untyped(ternary.if_false);
  if (if_true->Is<typed::Literal>() || if_false->Is<typed::Literal>()) {
    return build_.Expr<typed::Literal>(ternary.span, nullptr, Shape::kChoice,
                                       build_.List({condition, if_true, if_false}));
  }
  return Choose(ternary.span, condition, if_true, if_false);
}

const Expr* Checker::Choose(Span span, const Expr* condition, const Expr* if_true,
                            const Expr* if_false) {
  if (IsError(if_true->type) || IsError(if_false->type)) return build_.Error(span);
  const auto mixes = [](const Expr* value) {
    return FitsInDyn(value->type) && !value->type->Is(TypeKind::kRecord);
  };
  const Type* type = NeverReturns(if_true)    ? if_false->type
                     : NeverReturns(if_false) ? if_true->type
                                              : WiderOptional(if_true->type, if_false->type);
  if (type == nullptr && mixes(if_true) && mixes(if_false)) type = &kDynType;
  if (type == nullptr)
    return Error(span, kIncompatibleTernary, Spell(if_true->type), Spell(if_false->type));
  return build_.Expr<typed::Conditional>(span, type, condition, Coerce(if_true, type, {}),
                                         Coerce(if_false, type, {}));
}

const Expr* Checker::AsIndex(const Expr* value) {
  value = Unwrapped(value);
  if (!IsIntegerOrDyn(value->type)) return Error(value->span, kBadIndex, Spell(value->type));
  return build_.Convert(value, FitsInInt(value->type) ? &kIntType : &kInt64Type);
}

const Expr* Checker::AsKey(const Expr* value, const Type* map) {
  const Expr* key = Require(value, map->key, kBadKey, {});
  if (IsEncodedKey(map->key))
    return build_.Primitive(typed::Primitive::Operation::kEncodeKey, key, &kStrType);
  if (key->type->Is(TypeKind::kChar)) key = build_.Reinterpret(key, &kIntType);
  return map->key->Is(TypeKind::kStr) ? key : build_.Convert(key, &kInt64Type);
}

const Expr* Checker::Check(const syntax::Index& index) {
  const Expr* container = Operand(index.container);
  const Expr* position = Untyped(index.index);
  const Type* type = container->type;
  if (IsError(type)) return container;
  const bool is_text = type->Is(TypeKind::kStr) || type->Is(TypeKind::kDyn);
  if (!is_text && !type->IsCollection() && !type->Is(TypeKind::kArray)) {
    const Span between{index.container->span.end, index.index->span.begin};
    if (at_.unit->source.Text(between).find('\n') != std::string_view::npos) {
      return Error(index.index->span, kIndexesLineBefore);
    }
    return index.container->Is<syntax::Index>()
               ? Error(index.index->span, kTooManyIndices, Spell(type))
               : Error(index.container->span, kNotIndexable, Spell(type));
  }
  position = type->Is(TypeKind::kMap) ? AsKey(position, type) : AsIndex(WithDefaultType(position));
  return build_.Expr<typed::ElementRef>(index.span, is_text ? &kCharType : type->element, container,
                                        position);
}

const Expr* Checker::Check(const syntax::Member& member) {
  if (const Expr* made = CaseNamed(member, nullptr)) return made;
  const Expr* object = Untyped(member.object);
  object = Unwrapped(member.object->Is<syntax::BracketLiteral>() ? Infer(object)
                                                                 : WithDefaultType(object));
  const Type* type = object->type;
  if (IsError(type)) return object;
  NoteName(member.name.span, type);
  if (const Expr* field = FieldOf(object, member.name)) return field;
  const syntax::Identifier& name = member.name;
  if (!MethodsOf(ClassOf(type), name.text).empty()) return BindMethod(object, name);
  const bool has_members =
      type->Is(TypeKind::kRecord) || type->Is(TypeKind::kClass) || type->IsCollection();
  return Suggest(has_members ? Unknown(name, kMemberNotFound, Spell(type), name.text)
                             : Error(name.span, kNotAnObject, Spell(type), name.text),
                 name, type);
}

}  // namespace fw::sema
