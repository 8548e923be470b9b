// What `type` declares: records, variants and aliases, and the defaults of their fields.

#include <unordered_set>

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

using State = Definition::State;

// A record, or each case of a variant.
std::span<Type* const> ShapesOf(const Definition& definition) {
  if (definition.own == nullptr) return {};
  return definition.own->Is(TypeKind::kVariant) ? definition.own->cases
                                                : std::span(&definition.own, 1);
}

// Empty unless `value` is a constant.
std::optional<Initial> InitialOf(const Expr* value, Arena& arena) {
  const Type* type = value->type;
  if (const auto* conversion = value->As<typed::Convert>(); conversion && !type->IsPrimitive())
    return InitialOf(conversion->operand, arena);
  if (const auto* constant = value->As<typed::Constant>())
    return Initial{KindOf(type) == Kind::kRef && constant->bits == 0 ? &kNullType : type,
                   constant->bits};
  if (const auto* text = value->As<typed::Text>())
    return Initial{.type = type, .text = text->value};
  const auto* map = value->As<typed::Entries>();
  if (value->Is<typed::Default>() || (map != nullptr && map->keys_and_values.empty()))
    return Initial{.type = type, .is_default = true};
  const auto* record = value->As<typed::Record>();
  const auto* list = type->Is(TypeKind::kList) ? value->As<typed::Elements>() : nullptr;
  if (record == nullptr && list == nullptr) return std::nullopt;
  Few<Initial> parts;
  for (const Expr* each : record != nullptr ? record->values : list->values) {
    std::optional<Initial> part = InitialOf(each, arena);
    if (!part) return std::nullopt;
    if (record != nullptr) part->field = record->fields[parts.size()];
    parts.push_back(*part);
  }
  return Initial{.type = type, .parts = arena.Copy(parts)};
}

}  // namespace

// Declares them together, so that they may name one another in any order.
void Checker::DeclareTypes(syntax::Stmts statements) {
  WhileDeclaring([&] {
    DeclareTypeNames(statements);
    for (size_t i = 0; i < declaring_.classes.size(); ++i) ResolveParent(*declaring_.classes[i]);
  });
}

// Resolving a declaration may instantiate others. Nothing is laid out until all are resolved.
void Checker::WhileDeclaring(const std::function<void()>& declare) {
  ++declaring_.depth;
  declare();
  for (size_t i = 0; declaring_.depth == 1 && i < declaring_.definitions.size(); ++i)
    ResolveParts(*declaring_.definitions[i]);
  if (--declaring_.depth > 0) return;
  const Declaring declared = std::exchange(declaring_, {});
  for (Definition* definition : declared.definitions) LayOut(*definition, 0);
  for (const auto& check : declared.checks) check();
  for (const Definition* definition : declared.definitions) {
    for (const Type* shape : ShapesOf(*definition)) {
      for (const Field& field : shape->fields) DefaultOf(field);
    }
  }
  for (Class* type : declared.classes) {
    for (const Class* above = type->parent; above != nullptr; above = above->parent)
      type->type->is_result |= above->type->is_result;
  }
  for (Class* type : declared.classes) {
    if (!type->is_lazy) DeclareMethods(*type, 0);
  }
}

void Checker::DeclareTypeNames(syntax::Stmts statements) {
  const auto declare = [&](const auto& declaration, const auto& make) {
    const syntax::Identifier& name = declaration.name;
    if (declaration.type_parameters.empty()) return Declare(name, make(QualifiedName(name.text)));
    Declare(name, NewGeneric(declaration, name, declaration.type_parameters, nullptr));
  };
  for (const syntax::Stmt* statement : statements) {
    if (const auto* definition = statement->As<syntax::TypeDecl>()) {
      has_variants_ |= !definition->cases.empty();
      declare(*definition, [&](std::string_view name) { return NewDefinition(*definition, name); });
    } else if (const auto* type = statement->As<syntax::ClassDecl>()) {
      declare(*type, [&](std::string_view name) { return NewClass(*type, name); });
    }
  }
}

Definition* Checker::NewDefinition(const syntax::TypeDecl& declaration, std::string_view name) {
  auto* definition = arena_.New<Definition>(&declaration, at_.unit, at_.scope);
  if (declaration.target == nullptr) {
    definition->own =
        types_.Declare(declaration.cases.empty() ? TypeKind::kRecord : TypeKind::kVariant, name);
    declarations_.records[definition->own] = definition;
  }
  return declaring_.definitions.emplace_back(definition);
}

std::string Checker::QualifiedName(std::string_view name) const {
  const std::string_view module = at_.unit->module_name;
  return module.empty() ? std::string(name) : std::string(module).append("::").append(name);
}

const Type* Checker::TypeOf(Definition& definition) {
  if (definition.own != nullptr) return definition.own;
  if (definition.state == State::kDone) return definition.target;
  const ScopedPosition inside(*this, {definition.unit, definition.scope, at_.body});
  const syntax::Identifier& name = definition.syntax->name;
  if (definition.state == State::kInProgress || declaring_.depth > syntax::kMaxDepth)
    return Error(name.span, kCircularAlias, name.text)->type;
  definition.state = State::kInProgress;
  ++declaring_.depth;
  definition.target = Resolve(definition.syntax->target);
  --declaring_.depth;
  definition.state = State::kDone;
  return definition.target;
}

void Checker::ResolveParts(Definition& definition) {
  const ScopedPosition inside(*this, {definition.unit, definition.scope, at_.body});
  if (definition.own == nullptr) {
    declaring_.checks.emplace_back([this, &definition, position = at_, type = TypeOf(definition)] {
      const ScopedPosition again(*this, position);
      definition.target = Sized(type, definition.syntax->target->span);
    });
    return;
  }
  if (definition.own->Is(TypeKind::kRecord))
    return ResolveFields(definition.own, definition.syntax->fields, definition);
  std::vector<Type*> cases;
  std::unordered_set<std::string_view> names;
  for (const auto& [name, fields] : definition.syntax->cases) {
    if (!names.insert(name.text).second) Error(name.span, kDuplicateCase, name.text);
    Type* added = cases.emplace_back(types_.Declare(TypeKind::kVariant, name.text));
    added->declared = arena_.New<Declared>(&at_.unit->source, name.span);
    NoteDeclaration(name.span, CasesOf{definition.own});
    ResolveFields(added, fields, definition);
  }
  types_.SetCases(definition.own, cases);
}

void Checker::ResolveFields(Type* type, std::span<const syntax::FieldDecl> written,
                            Definition& owner) {
  std::vector<Field> fields;
  std::unordered_set<std::string_view> names;
  for (const syntax::FieldDecl& field : written) {
    const auto [name, span] = field.name;
    if (!names.insert(name).second) {
      Error(span, kDuplicateField, name);
      continue;
    }
    NoteDeclaration(span, type);
    // The layout needs to know only that there is a default.
    const Initial* initial = field.default_value != nullptr ? arena_.New<Initial>() : nullptr;
    const auto* declared = arena_.New<DeclaredField>(
        Declared{&at_.unit->source, span, field.outer_name, initial}, &field, &owner);
    fields.push_back({.name = name, .type = Resolve(field.type), .declared = declared});
  }
  types_.SetFields(type, fields);
}

void Checker::LayOut(Definition& definition, int depth) {
  if (definition.state != State::kDeclared) return;
  definition.state = State::kInProgress;
  const ScopedPosition inside(*this, {definition.unit, definition.scope, at_.body});
  const Span span = definition.syntax->name.span;
  for (Type* shape : ShapesOf(definition)) {
    for (Field& field : shape->fields) {
      const auto inner = declarations_.records.find(InnermostElement(field.type));
      if (!field.type->Is(TypeKind::kArray) || inner == declarations_.records.end() ||
          !inner->first->Is(TypeKind::kRecord)) {
        continue;
      }
      if (depth < syntax::kMaxDepth) LayOut(*inner->second, depth + 1);
      if (inner->second->state != State::kDone)
        field.type = Error(span, kTypeContainsItself, Spell(inner->first))->type;
    }
    types_.LayOut(shape);
    if (shape->layout.element_size > kMaxValueBytes) Error(span, kTypeTooLarge, Spell(shape));
  }
  definition.state = State::kDone;
}

// Null if none is written. One default may need another, so each is checked on first use.
const Expr* Checker::DefaultOf(const Field& field) {
  if (field.initial() == nullptr) return nullptr;
  auto& declared = *const_cast<DeclaredField*>(static_cast<const DeclaredField*>(field.declared));
  if (declared.state == State::kDone) return declared.default_value;
  const syntax::Expr* written = declared.syntax->default_value;
  Body scratch{NewFunction("", {}, types_.FunctionOf({}, {}))};
  const ScopedPosition inside(*this, {declared.owner->unit, declared.owner->scope, &scratch});
  if (declared.state == State::kInProgress) return Error(written->span, kDefaultNotConstant);
  declared.state = State::kInProgress;
  declared.default_value = ConstantFor(written, field.type);
  if (const std::optional<Initial> initial = InitialOf(declared.default_value, arena_)) {
    declared.initial = arena_.New<Initial>(*initial);
  } else {
    declared.default_value = Error(written->span, kDefaultNotConstant);
  }
  declared.state = State::kDone;
  return declared.default_value;
}

// The file's constants have not been declared yet, so their own values stand for them.
const Expr* Checker::ConstantFor(const syntax::Expr* written, const Type* type) {
  const Span span = written->span;
  const auto* call = written->As<syntax::Call>();
  if (call != nullptr && call->callee->Is<syntax::Name>()) return Error(span, kDefaultNotConstant);
  const std::optional<int64_t> integer = Evaluate(written);
  if (const auto* name = written->As<syntax::Name>(); name && name->path.module.text.empty()) {
    const auto constant = at_.unit->constants.find(name->path.name.text);
    if (constant != at_.unit->constants.end()) written = constant->second;
  }
  const syntax::IntegerLiteral literal{{{}, span}, integer.value_or(0), false};
  return Require(integer ? Check(literal) : Untyped(written), type, kInitializerMismatch, {});
}

}  // namespace fw::sema
