#include "runtime/sema/candidates.h"

#include <algorithm>

namespace fw::sema {
namespace {

using Kind = Candidate::Kind;

// The methods that are instructions, and so are declared nowhere.
constexpr std::pair<std::string_view, std::string_view> kListInstructions[] = {
    {"length", "() -> int"}, {"push", "(value: T) -> nthg"}, {"pop", "() -> T"}};
constexpr std::pair<std::string_view, std::string_view> kMapInstructions[] = {
    {"length", "() -> int"},
    {"has", "(key: K) -> bool"},
    {"getOr", "(key: K, otherwise: T) -> T"},
    {"remove", "(key: K) -> bool"}};

void AddOverloads(Kind kind, const Callable* first, std::vector<Candidate>& out) {
  for (; first != nullptr; first = first->next_overload) {
    out.push_back(FromSyntax(kind, *first->syntax, first->unit->source));
  }
}

void Add(const Symbol& symbol, std::vector<Candidate>& out) {
  const auto add = [&](Kind kind, const Type* type, std::string_view heading = {}) {
    out.push_back({kind, symbol.name, symbol.source, symbol.span, type, heading});
  };
  if (const auto* variable = symbol.As<typed::Variable>()) {
    add(variable->is_const ? Kind::kConstant : Kind::kVariable, variable->type);
  } else if (const auto* field = symbol.As<ClassField>()) {
    add(Kind::kField, field->field->type);
    out.back().owner = field->owner->syntax->name.text;
  } else if (const auto* builtin = symbol.As<const Builtin>()) {
    add(Kind::kFunction, builtin->result,
        builtin->result->Is(TypeKind::kNothing) ? "(values...)" : "(value)");
  } else if (const auto* definition = symbol.As<Definition>()) {
    add(Kind::kType, nullptr, HeadingOf(*definition->syntax, *symbol.source));
  } else if (const auto* type = symbol.As<Class>()) {
    add(Kind::kType, nullptr, HeadingOf(*type->syntax, *symbol.source));
  } else if (const auto* generic = symbol.As<Generic>()) {
    add(Kind::kType, nullptr, HeadingOf(*generic->syntax, *symbol.source));
  } else if (symbol.As<const Type>() != nullptr) {
    add(Kind::kType, nullptr, symbol.name);
  } else {
    AddOverloads(Kind::kFunction, symbol.As<Callable>(), out);
  }
}

std::vector<Candidate> MethodsOfCollection(const Type* type, Importer& importer) {
  std::vector<Candidate> found;
  const bool is_map = type->Is(TypeKind::kMap);
  const std::string_view owner = is_map ? kMapOwner : kListOwner;
  using Table = std::span<const std::pair<std::string_view, std::string_view>>;
  for (const auto& [name, heading] : is_map ? Table(kMapInstructions) : Table(kListInstructions)) {
    found.push_back({.kind = Kind::kMethod, .name = name, .heading = heading, .owner = owner});
    if (type->Is(TypeKind::kArray)) return found;
  }
  const Unit& unit = importer.Standard(kBuiltinModule);
  const std::string_view prefix = is_map ? "map_" : "list_";
  for (const syntax::Stmt* statement :
       unit.tree.statements[0]->As<syntax::ModuleDecl>()->statements) {
    const auto* method = statement->As<syntax::FunDecl>();
    if (method == nullptr || !method->name.text.starts_with(prefix)) continue;
    found.emplace_back(FromSyntax(Kind::kMethod, *method, unit.source))
        .name.remove_prefix(prefix.size());
    found.back().owner = owner;
  }
  return found;
}

std::vector<Candidate> MembersOf(const Type* type, const Declarations& declarations) {
  if (type->IsCollection() || type->Is(TypeKind::kArray))
    return MethodsOfCollection(type, declarations.importer);
  std::vector<Candidate> found;
  if (type->Is(TypeKind::kStr) || type->Is(TypeKind::kChar)) {
    for (const Symbol* symbol :
         declarations.importer.Standard(kTextModule).module_scope->symbols()) {
      const auto* function = symbol->As<Callable>();
      if (function != nullptr && IsTextMethod(*function))
        AddOverloads(Kind::kMethod, function, found);
    }
    for (Candidate& method : found) method.owner = kTextOwner;
  }
  if (type->Is(TypeKind::kRecord)) {
    found.resize(type->fields.size());
    for (const auto& [name, field_type, offset, position, declared] : type->fields) {
      found[position] = {Kind::kField, name, declared != nullptr ? declared->source : nullptr,
                         declared != nullptr ? declared->name : Span(), field_type};
      found[position].owner = type->name;
    }
  }
  for (const Class* each = declarations.ClassOf(type); each != nullptr; each = each->parent) {
    for (const Symbol* symbol : each->scope.symbols()) {
      if (symbol->As<ClassField>() != nullptr) Add(*symbol, found);
    }
    for (const syntax::Stmt* member : each->syntax->members) {
      const auto* method = member->As<syntax::FunDecl>();
      if (method == nullptr || method->name.text == "init") continue;
      found.push_back(FromSyntax(Kind::kMethod, *method, each->unit->source));
      found.back().owner = each->syntax->name.text;
    }
  }
  return found;
}

std::vector<Candidate> Cases(const CasesOf& home) {
  std::vector<Candidate> found;
  if (const Generic* generic = home.generic) {
    for (const syntax::CaseDecl& each : generic->syntax->As<syntax::TypeDecl>()->cases)
      found.push_back(FromSyntax(each, generic->name.text, generic->unit->source));
    return found;
  }
  for (const Type* each : home.variant->cases)
    found.push_back({Kind::kCase, each->name, each->declared->source, each->declared->name, each});
  return found;
}

std::vector<Candidate> NamesInScope(const InScope& place, const Declarations& declarations) {
  std::vector<Candidate> found;
  for (const Scope* scope = place.scope; scope != nullptr; scope = scope->parent()) {
    for (const Symbol* symbol : scope->symbols()) {
      const bool comes_later = symbol->As<typed::Variable>() != nullptr &&
                               symbol->source == &place.unit->source &&
                               symbol->span.begin > place.offset;
      if (!comes_later) Add(*symbol, found);
    }
  }
  if (place.self != nullptr)
    std::ranges::copy(MembersOf(place.self, declarations), std::back_inserter(found));
  for (const auto& [name, module] : place.unit->modules)
    found.push_back({Kind::kModule, name, &module.unit->source});
  return found;
}

}  // namespace

Candidate FromSyntax(Kind kind, const syntax::FunDecl& declaration, const Source& source) {
  const syntax::Block* body = declaration.function.body;
  const Span name = declaration.name.span;
  const uint32_t end = body != nullptr
                           ? body->span.begin
                           : declaration.span.end - Spell(syntax::TokenKind::kDecl).size();
  const std::string_view heading = source.Text({name.end, end});
  const size_t first = heading.find_first_of("<(");
  const size_t last =
      heading.find_last_not_of(declaration.function.value != nullptr ? " \t\r\n=>" : " \t\r\n");
  return {
      kind, declaration.name.text, &source, name, nullptr, heading.substr(first, last + 1 - first)};
}

std::string_view HeadingOf(const syntax::Stmt& declaration, const Source& source) {
  std::string_view text = source.Text(declaration.span);
  if (declaration.Is<syntax::ClassDecl>()) text = text.substr(0, text.find('{'));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

Candidate FromSyntax(const syntax::CaseDecl& declaration, std::string_view variant,
                     const Source& source) {
  const auto [name, span] = declaration.name;
  Span fields{span.end, span.end};
  if (!declaration.fields.empty()) {
    const syntax::FieldDecl& last = declaration.fields.back();
    const uint32_t end = last.default_value ? last.default_value->span.end : last.type->span.end;
    fields.end = source.text().find(')', end) + 1;
  }
  return {Kind::kCase, name, &source, span, nullptr, source.Text(fields), variant};
}

std::vector<Candidate> Candidates(const Among& among, const Declarations& declarations) {
  std::vector<Candidate> found;
  if (const auto* type = std::get_if<const Type*>(&among)) found = MembersOf(*type, declarations);
  if (const auto* cases = std::get_if<CasesOf>(&among)) found = Cases(*cases);
  if (const auto* place = std::get_if<InScope>(&among)) found = NamesInScope(*place, declarations);
  if (const auto* module = std::get_if<const ModuleScope*>(&among); module && *module != nullptr) {
    for (const Symbol* symbol : (*module)->scope->symbols()) {
      if (symbol->source == &(*module)->unit->source) Add(*symbol, found);
    }
  }
  std::erase_if(found, [](const Candidate& each) {
    return each.name.starts_with('_') && each.source != nullptr && each.source->is_standard();
  });
  return found;
}

}  // namespace fw::sema
