// `$"..."`, and the methods of strings.

#include "runtime/sema/checker.h"

namespace fw::sema {

// It stays a Literal until it is known whether a str or a Template is wanted.
const Expr* Checker::Check(const syntax::Interpolation& text) {
  Values parts = {build_.Text(text.span, text.pieces[0])};
  for (size_t i = 0; i < text.holes.size(); ++i) {
    parts.push_back(Check(text.holes[i]));
    parts.push_back(build_.Text(text.span, text.pieces[i + 1]));
  }
  return build_.Expr<typed::Literal>(text.span, nullptr, typed::Literal::Shape::kText,
                                     arena_.Copy(parts));
}

// One with a specifier is a call of `text::format`.
const Expr* Checker::Check(const syntax::Hole& hole) {
  const Span span = hole.value->span;
  const Expr* value = Untyped(hole.value);
  if (value->Is<typed::Literal>()) value = Infer(value);
  if (value->type->Is(TypeKind::kNothing)) return Error(span, kNothingInHole);
  if (!FitsInDyn(value->type)) value = build_.Interpolated(value);
  if (hole.specifier.empty() || IsError(value->type)) return value;
  std::string specifier(hole.specifier[0]);
  Arguments arguments{.span = span, .name = "format", .values = {nullptr, value}};
  for (size_t i = 0; i < hole.sizes.size(); ++i) {
    specifier.append("{}").append(hole.specifier[i + 1]);
    arguments.values.push_back(AsIndex(Value(hole.sizes[i])));
  }
  Callable& format = *StandardFunction(kTextModule, arguments.name);
  if (const std::string why = format.function->native->objection(value->type, specifier);
      !why.empty())
    return Error(span, kBadSpecifier, specifier, Spell(value->type), why);
  arguments.values[0] = build_.Text(span, arena_.CopyText("{:" + specifier + "}"));
  // The hole does not name the function, even if it holds a variable called `format`.
  Index* index = std::exchange(index_, nullptr);
  const Expr* call = CallFunction(format, arguments);
  index_ = index;
  return call;
}

const Expr* Checker::Joined(const typed::Literal& text) {
  if (text.parts.size() == 1) return text.parts[0];
  Values parts;
  for (const Expr* part : text.parts) {
    const auto* piece = part->As<typed::Text>();
    if (piece == nullptr || !piece->value.empty()) parts.push_back(build_.Interpolated(part));
  }
  if (parts.size() == 1 && !IsPlace(parts[0])) return parts[0];
  return build_.Expr<typed::Concat>(text.span, &kStrType, arena_.Copy(parts));
}

// `text` is a `$"..."`, or a plain literal, which is one piece.
const Expr* Checker::AsTemplate(const Expr* text) {
  const Span span = text->span;
  const typed::Exprs parts =
      text->Is<typed::Literal>() ? text->As<typed::Literal>()->parts : typed::Exprs(&text, 1);
  Values pieces;
  Values values;
  for (size_t i = 0; i < parts.size(); ++i)
    i % 2 == 0 ? pieces.push_back(parts[i]) : values.push_back(build_.Convert(parts[i], &kDynType));
  const Type* type = types_.Template();
  const std::array<const Field*, 2> fields = {FindRecordField(type, "pieces"),
                                              FindRecordField(type, "values")};
  return build_.Expr<typed::Record>(
      span, type, arena_.Copy(fields),
      build_.List({build_.Expr<typed::Elements>(span, fields[0]->type, arena_.Copy(pieces)),
                   build_.Expr<typed::Elements>(span, fields[1]->type, arena_.Copy(values))}));
}

// Null unless `text` has such a function.
const Expr* Checker::CallTextMethod(const Arguments& arguments) {
  Callable* function = StandardFunction(kTextModule, arguments.name);
  return function != nullptr && IsTextMethod(*function) ? CallFunction(*function, arguments)
                                                        : nullptr;
}

}  // namespace fw::sema
