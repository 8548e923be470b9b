#include "runtime/frontend/outline.h"

#include "runtime/syntax/parser.h"

namespace fw::frontend {
namespace {

using Kind = sema::Candidate::Kind;
using Items = std::vector<OutlineItem>;

// Its heading is its type and its value, as far as those are written and fit on a line.
OutlineItem Named(Kind kind, const syntax::Binding& binding, const syntax::Expr* value,
                  std::string_view owner, const Source& source) {
  const auto [name, span] = binding.name;
  Span rest{span.end, binding.type != nullptr ? binding.type->span.end : span.end};
  if (value != nullptr && source.Text(span.To(value->span)).find('\n') == std::string_view::npos)
    rest.end = value->span.end;
  return {{kind, name, &source, span, nullptr, source.Text(rest), owner}, span.To(rest)};
}

void AddVariables(const syntax::VarDecl& declaration, std::string_view owner, const Source& source,
                  Items& out) {
  const Kind kind = !owner.empty()         ? Kind::kField
                    : declaration.is_const ? Kind::kConstant
                                           : Kind::kVariable;
  const bool shows_value = declaration.bindings.size() == 1 && declaration.values.size() == 1 &&
                           (declaration.is_const || declaration.bindings[0].type == nullptr);
  for (const syntax::Binding& binding : declaration.bindings)
    out.push_back(
        Named(kind, binding, shows_value ? declaration.values[0] : nullptr, owner, source));
}

OutlineItem TypeNamed(const syntax::Identifier& name, const syntax::Stmt& declaration,
                      const Source& source) {
  return {
      {Kind::kType, name.text, &source, name.span, nullptr, sema::HeadingOf(declaration, source)},
      declaration.span};
}

OutlineItem Defined(const syntax::TypeDecl& declaration, const Source& source) {
  OutlineItem type = TypeNamed(declaration.name, declaration, source);
  for (const syntax::FieldDecl& field : declaration.fields)
    type.members.push_back(Named(Kind::kField, field, field.default_value, type.name, source));
  for (const syntax::CaseDecl& each : declaration.cases)
    type.members.push_back({sema::FromSyntax(each, type.name, source), each.name.span});
  return type;
}

void Add(syntax::Stmts statements, std::string_view owner, Outline& outline, Items& out) {
  const Source& source = outline.source;
  for (const syntax::Stmt* statement : statements) {
    if (const auto* variables = statement->As<syntax::VarDecl>()) {
      AddVariables(*variables, owner, source, out);
    } else if (const auto* function = statement->As<syntax::FunDecl>()) {
      const Kind kind = owner.empty() ? Kind::kFunction : Kind::kMethod;
      out.push_back({sema::FromSyntax(kind, *function, source), function->span});
      out.back().owner = owner;
    } else if (const auto* definition = statement->As<syntax::TypeDecl>()) {
      out.push_back(Defined(*definition, source));
    } else if (const auto* declaration = statement->As<syntax::ClassDecl>()) {
      OutlineItem& type = out.emplace_back(TypeNamed(declaration->name, *declaration, source));
      type.parent = declaration->parent;
      Add(declaration->members, type.name, outline, type.members);
    } else if (const auto* module = statement->As<syntax::ModuleDecl>()) {
      outline.module_name = module->name.text;
      Add(module->statements, owner, outline, out);
    }
  }
}

}  // namespace

Outline::Outline(Source text) : source(std::move(text)) {
  Add(syntax::Parse(source, arena, errors).statements, "", *this, items);
}

}  // namespace fw::frontend
