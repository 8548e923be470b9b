// All the names that could stand at a place. Completion, hover and "did you mean" choose from them.

#include <algorithm>

#include "runtime/sema/checker.h"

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

Candidate FromSyntax(Kind kind, const syntax::FunDecl& declaration, const Source& source) {
  const syntax::Block* body = declaration.function.body;
  const Span name = declaration.name.span;
  const uint32_t end = body != nullptr
                           ? body->span.begin
                           : declaration.span.end - Spell(syntax::TokenKind::kDecl).size();
  const std::string_view heading = source.Text({name.end, end});
  const size_t first = heading.find('(');
  return {kind,    declaration.name.text,
          &source, name,
          nullptr, heading.substr(first, heading.find_last_not_of(" \t\r\n") + 1 - first)};
}

void AddOverloads(Kind kind, const Callable* first, std::vector<Candidate>& out) {
  for (; first != nullptr; first = first->next_overload) {
    out.push_back(FromSyntax(kind, *first->syntax, first->unit->source));
  }
}

void Add(const Symbol& symbol, std::vector<Candidate>& out) {
  const auto add = [&](Kind kind, const Type* type, std::string_view heading = {}) {
    out.push_back({kind, symbol.name, symbol.source, symbol.span, type, heading});
  };
  if (const auto* variable = symbol.As<Variable>()) {
    add(variable->is_const ? Kind::kConstant : Kind::kVariable, variable->type);
  } else if (const auto* field = symbol.As<ClassField>()) {
    add(Kind::kField, field->field->type);
  } else if (const auto* builtin = symbol.As<const Builtin>()) {
    add(Kind::kFunction, nullptr,
        builtin->result->Is(TypeKind::kNothing) ? "(values...)" : "(value)");
  } else if (const auto* record = symbol.As<Record>()) {
    add(Kind::kType, nullptr, symbol.source->Text(record->syntax->span));
  } else if (const auto* type = symbol.As<Class>()) {
    const syntax::ClassDecl& syntax = *type->syntax;
    const Span last = syntax.parent.name.text.empty() ? syntax.name.span : syntax.parent.name.span;
    add(Kind::kType, nullptr, symbol.source->Text(syntax.span.To(last)));
  } else {
    AddOverloads(Kind::kFunction, symbol.As<Callable>(), out);
  }
}

}  // namespace

std::vector<Candidate> Checker::Candidates(Among among) {
  std::vector<Candidate> found;
  if (const auto* type = std::get_if<const Type*>(&among)) {
    found = MembersOf(*type);
  } else if (const auto* name = std::get_if<std::string_view>(&among); name == nullptr) {
    found = NamesInScope();
  } else if (const auto module = at_.unit->modules.find(*name); module != at_.unit->modules.end()) {
    for (const Symbol* symbol : module->second.scope->symbols()) {
      if (symbol->source == &module->second.unit->source) Add(*symbol, found);
    }
  }
  std::erase_if(found, [](const Candidate& each) {
    return each.name.starts_with('_') && each.source != nullptr && each.source->is_standard();
  });
  return found;
}

std::vector<Candidate> Checker::NamesInScope() {
  std::vector<Candidate> found;
  for (const Scope* scope = at_.scope; scope != nullptr; scope = scope->parent()) {
    for (const Symbol* symbol : scope->symbols()) Add(*symbol, found);
  }
  if (at_.self != nullptr) std::ranges::copy(MembersOf(at_.self->type), std::back_inserter(found));
  for (const auto& [name, module] : at_.unit->modules) {
    found.push_back({Kind::kModule, name, &module.unit->source});
  }
  return found;
}

std::vector<Candidate> Checker::MembersOf(const Type* type) {
  if (type->IsCollection() || type->Is(TypeKind::kArray)) return MethodsOfCollection(type);
  std::vector<Candidate> found;
  if (const auto record = records_by_type_.find(type); record != records_by_type_.end()) {
    for (const auto& [name, written] : record->second->syntax->fields) {
      found.push_back({Kind::kField, name.text, record->second->source, name.span,
                       FindRecordField(type, name.text)->type});
    }
  } else if (type->Is(TypeKind::kRecord)) {
    for (const Field& field : type->fields)
      found.push_back({Kind::kField, field.name, nullptr, {}, field.type});
  }
  for (Class* each = ClassOf(type); each != nullptr; each = each->parent) {
    LayOut(*each);
    for (const Symbol* symbol : each->scope.symbols()) {
      if (symbol->As<ClassField>() != nullptr) Add(*symbol, found);
    }
    for (const syntax::Stmt* member : each->syntax->members) {
      const auto* method = member->As<syntax::FunDecl>();
      if (method == nullptr || method->name.text == "init") continue;
      found.push_back(FromSyntax(Kind::kMethod, *method, each->unit->source));
    }
  }
  return found;
}

std::vector<Candidate> Checker::MethodsOfCollection(const Type* type) {
  std::vector<Candidate> found;
  const bool is_map = type->Is(TypeKind::kMap);
  using Table = std::span<const std::pair<std::string_view, std::string_view>>;
  for (const auto& [name, heading] : is_map ? Table(kMapInstructions) : Table(kListInstructions)) {
    found.push_back({.kind = Kind::kMethod, .name = name, .heading = heading});
    if (type->Is(TypeKind::kArray)) return found;
  }
  const Unit& unit = Collections();
  const std::string_view prefix = is_map ? "map_" : "list_";
  for (const syntax::Stmt* statement :
       unit.tree.statements[0]->As<syntax::ModuleDecl>()->statements) {
    const auto* method = statement->As<syntax::FunDecl>();
    if (method == nullptr || !method->name.text.starts_with(prefix)) continue;
    found.emplace_back(FromSyntax(Kind::kMethod, *method, unit.source))
        .name.remove_prefix(prefix.size());
  }
  return found;
}

bool Checker::IsProbed(Span span) const {
  return probe_ && probe_->unit == at_.unit && span.begin <= probe_->offset &&
         probe_->offset <= span.end;
}

void Checker::Offer(const syntax::Identifier& name, Among among) {
  if (IsProbed(name.span) && !probe_->insight) probe_->insight = {name.span, Candidates(among)};
}

void Checker::Offer(const syntax::Bring& bring, const Unit* brought) {
  if (!IsProbed(bring.target.span)) return;
  std::vector<Candidate>& found = probe_->insight.emplace(Insight{bring.target.span}).candidates;
  if (brought != nullptr) {
    found.push_back({Kind::kModule, at_.unit->source.Text(bring.target.span), &brought->source});
  }
  for (const StandardModule& module : standard_modules_) {
    if (module.name != kCollectionsModule) found.push_back({Kind::kModule, module.name});
  }
}

}  // namespace fw::sema
