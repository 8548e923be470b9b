// The phases of checking a file, and what it brings.

#include "runtime/sema/checker.h"
#include "runtime/sema/instantiation_errors.h"
#include "runtime/sema/linter.h"

namespace fw::sema {

Checker::Checker(TypeTable& types, Arena& arena, Importer& importer, StandardCode checked)
    : types_(types), arena_(arena), declarations_{importer}, checked_(checked) {
  const auto add = [&](std::string_view name, const Type* result) {
    builtins_.Add(
        arena_.New<Symbol>(name, static_cast<const Builtin*>(arena_.New<Builtin>(name, result))));
  };
  for (const char* name : {"print", "println"}) add(name, &kNothingType);
  for (const auto& [name, type] : kConversions) add(name, type);
}

void Checker::Check(Unit& unit) {
  Backlog outer = std::exchange(backlog_, {&unit});
  Body body{.is_top_level = true};
  const ScopedPosition inside(*this, {.unit = &unit, .scope = &unit.scope, .body = &body});
  body.function = NewFunction("<top level>", {}, types_.FunctionOf({}, {}));
  Statements statements;
  unit.insertion != nullptr ? CheckInsertion(*unit.insertion, statements)
                            : CheckFileLevel(unit.tree.statements, statements);
  WorkOffBacklog();
  body.function->body = build_.Block({}, statements);
  body.function->file_variables = arena_.Copy(body.file_variables);
  unit.top_level = body.function;
  backlog_ = std::move(outer);
}

// The latest comes first, so that endless instantiation soon reaches its limit.
void Checker::WorkOffBacklog() {
  const auto take_last = [](auto& waiting) {
    auto* last = waiting.back();
    waiting.pop_back();
    return last;
  };
  const size_t first_instantiation = instantiations_.size();
  while (!backlog_.classes.empty() || !backlog_.bodies.empty() || !backlog_.untried.empty()) {
    if (!backlog_.classes.empty()) {
      CheckClass(*take_last(backlog_.classes));
    } else if (!backlog_.bodies.empty()) {
      CheckBody(*take_last(backlog_.bodies));
    } else {
      Try(*take_last(backlog_.untried));
    }
  }
  CheckHiddenCopies();
  for (const auto& [call, errors] : std::exchange(backlog_.parallel_calls, {}))
    sharing_.Check(*call, *errors);
  std::vector<const Instantiation*> trials;
  for (size_t i = first_instantiation; i < instantiations_.size(); ++i) {
    if (instantiations_[i].is_trial) trials.push_back(&instantiations_[i]);
  }
  ReportInstantiationErrors(*backlog_.unit, trials);
}

// The statements of a file, or of the module in it. All that the whole file can see is declared
// before any body is checked: what it brings, the constants that size arrays, types, then
// functions.
void Checker::CheckFileLevel(syntax::Stmts statements, Statements& out) {
  for (const syntax::Stmt* statement : statements) {
    if (const auto* bring = statement->As<syntax::Bring>()) Import(*bring);
    const auto* constants = statement->As<syntax::VarDecl>();
    if (constants == nullptr || !constants->is_const) continue;
    for (size_t i = 0; i < std::min(constants->bindings.size(), constants->values.size()); ++i) {
      at_.unit->constants.emplace(constants->bindings[i].name.text, constants->values[i]);
    }
  }
  DeclareTypes(statements);
  DeclareFunctions(statements);
  for (const syntax::Stmt* statement : statements) Check(statement, out);
  if (linter() != nullptr) linter()->SeeBlock(statements, {out.data(), out.size()}, *at_.scope);
}

void Checker::CheckUsedCode(Unit& last) {
  Body body{.is_top_level = true};
  const ScopedPosition inside(*this, {.unit = &last, .scope = &last.scope, .body = &body});
  backlog_ = {&last};
  while (!used_.empty() && last.diagnostics.count() == 0) {
    while (!used_.empty()) {
      Callable& callable = *used_.back();
      used_.pop_back();
      CheckBody(callable);
    }
    if (!backlog_.bodies.empty() || !backlog_.classes.empty()) WorkOffBacklog();
  }
}

// Instantiations that only a file with errors uses stay out of it.
typed::Program Checker::Join(std::span<Unit* const> units) {
  typed::Program program = features_;
  std::vector<Instantiation::Use> uses;
  for (const Unit* unit : units) {
    program.top_levels.push_back(unit->top_level);
    std::ranges::copy(unit->classes, std::back_inserter(program.classes));
    std::ranges::copy(unit->uses, std::back_inserter(uses));
  }
  for (const auto& [use, user] : Reach(uses)) {
    std::ranges::copy(std::exchange(use.used->classes, {}), std::back_inserter(program.classes));
    if (auto* const* callable = std::get_if<Callable*>(&use.used->meaning))
      (*callable)->function->is_unused = false;
  }
  return program;
}

// Null if the module has no such function.
Callable* Checker::StandardFunction(std::string_view module, std::string_view name) {
  const Symbol* symbol = declarations_.importer.Standard(module).module_scope->FindHere(name);
  return symbol != nullptr ? symbol->As<Callable>() : nullptr;
}

void Checker::Check(const syntax::ModuleDecl& declaration, Statements& out) {
  Unit& unit = *at_.unit;
  unit.module_name = declaration.name.text;
  unit.module_heading = &declaration;
  unit.module_scope = std::make_unique<Scope>(&unit.scope);
  unit.modules[unit.module_name] = {unit.module_scope.get(), &unit};
  at_.scope = unit.module_scope.get();
  NoteModule(declaration.name.span, &unit);
  CheckFileLevel(declaration.statements, out);
}

void Checker::Import(const syntax::Bring& bring) {
  const auto [target, span] = bring.target;
  Unit& here = *at_.unit;
  const Unit* brought = declarations_.importer.Import(bring, here);
  NoteModule(span, brought);
  if (brought == nullptr) return;
  if (index_ != nullptr) index_->bringers.emplace(&brought->source, &here.source);

  const auto import = [&](std::string_view name, Span where) {
    const Symbol* symbol = brought->scope.FindHere(name);
    const bool is_own = symbol != nullptr && symbol->source == &brought->source;
    if (is_own) AddToScope(symbol, where);
    return is_own;
  };
  const auto import_module = [&](Span where) {
    const ModuleScope module{brought->module_scope.get(), brought};
    const auto [known, is_new] = here.modules.emplace(brought->module_name, module);
    if (known->second.unit != brought) Error(where, kVariableAlreadyDeclared, brought->module_name);
  };
  for (const syntax::Identifier& name : bring.names) {
    if (name.text == brought->module_name) {
      import_module(name.span);
      NoteModule(name.span, brought);
    } else if (import(name.text, name.span)) {
      NoteName(name.span, Home({{}, name}));
      NoteMeaning(name.span, &brought->source, brought->scope.FindHere(name.text)->span);
    } else {
      Unknown(name, kNotInFile, target, name.text);
      here.may_lack_names = true;
    }
  }
  if (!bring.names.empty()) return;
  for (const Symbol* symbol : brought->scope.symbols()) import(symbol->name, span);
  if (brought->module_scope != nullptr) import_module(span);
}

}  // namespace fw::sema
