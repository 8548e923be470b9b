// Files, and what they bring.

#include <algorithm>
#include <system_error>

#include "runtime/sema/checker.h"
#include "runtime/syntax/parser.h"

namespace fw::sema {
namespace {

constexpr int kMaxBringDepth = 500;

constexpr Builtin kBuiltins[] = {{"print", &kNothingType},    {"println", &kNothingType},
                                 {"String", &kStrType},       {"Bool", &kBoolType},
                                 {"Char", &kCharType},        {"Int8", &kInt8Type},
                                 {"Int32", &kIntType},        {"Int64", &kInt64Type},
                                 {"Decimal32", &kDeci32Type}, {"Decimal", &kDeciType}};

}  // namespace

Checker::Checker(TypeTable& types, std::span<const StandardModule> modules)
    : types_(types), standard_modules_(modules) {
  for (const Builtin& builtin : kBuiltins)
    builtins_.Add(arena_.New<Symbol>(builtin.name, &builtin));
}

typed::Program Checker::Analyze(Source source, Diagnostics& diagnostics, StandardCode checked) {
  diagnostics_ = &diagnostics;
  checked_ = checked;
  CheckUnit(AddUnit(std::move(source)));
  while (!used_.empty()) {
    Callable& callable = *used_.back();
    used_.pop_back();
    CheckBody(callable);
    diagnostics.Adopt(callable.unit->diagnostics);
  }
  return std::exchange(program_, {});
}

Unit& Checker::AddUnit(Source source, Module natives) {
  std::filesystem::path directory = std::filesystem::path(source.name()).parent_path();
  Unit& unit = units_.emplace_back(Unit{.source = std::move(source),
                                        .scope = Scope(&builtins_),
                                        .directory = std::move(directory),
                                        .natives = std::move(natives)});
  unit.tree = syntax::Parse(unit.source, arena_, unit.diagnostics);
  return unit;
}

// Its natives' declarations follow its source, so that they are checked like any other.
Unit& Checker::AddStandardUnit(const StandardModule& module) {
  Module natives;
  module.define(natives);
  std::string text(module.source());
  for (const Native& native : natives.natives()) text.append(native.declaration).append("\n");
  Unit& unit =
      AddUnit(Source(fmt::format("<{}>", module.name), std::move(text), true), std::move(natives));
  unit.scope.Add(arena_.New<Symbol>(kHandleType.name, &kHandleType));
  return unit;
}

void Checker::CheckUnit(Unit& unit) {
  Body body{.is_top_level = true};
  const Excursion excursion(*this, {.unit = &unit, .scope = &unit.scope, .body = &body});
  body.function = NewFunction("<top level>", {}, types_.FunctionOf({}, {}));
  Statements statements;
  CheckFileStatements(unit.tree.statements, statements);
  CheckHiddenCopies();
  body.function->body = build_.Block({}, statements);
  body.function->file_variables = arena_.Copy(body.file_variables);
  program_.top_levels.push_back(body.function);
  unit.is_loading = false;
  unit.has_errors = unit.diagnostics.count() > 0;
  if (unit.has_errors) Withdraw(unit);
  diagnostics_->Adopt(unit.diagnostics);
}

// Those of a file, or of the module in it.
void Checker::CheckFileStatements(syntax::Stmts statements, Statements& out) {
  for (const syntax::Stmt* statement : statements) {
    if (const auto* bring = statement->As<syntax::Bring>()) Import(*bring);
    const auto* constants = statement->As<syntax::VarDecl>();
    if (constants == nullptr || !constants->is_const) continue;
    for (size_t i = 0; i < std::min(constants->bindings.size(), constants->values.size()); ++i) {
      at_.unit->constants.emplace(constants->bindings[i].name.text, constants->values[i]);
    }
  }
  DeclareTypes(statements);
  DeclareFunctions(statements, /*are_generic=*/false);
  const bool is_entry = at_.unit == entry_ && at_.scope == &entry_->scope;
  for (size_t i = 0; is_entry && i < at_.scope->symbols().size(); ++i) {
    if (auto* function = at_.scope->symbols()[i]->As<Callable>()) MakeReplaceable(*function, out);
  }
  for (const syntax::Stmt* statement : statements) {
    const auto* shown = is_entry && echoes_ ? statement->As<syntax::ExprStmt>() : nullptr;
    shown != nullptr && !shown->expr->Is<syntax::Assignment>() ? Echo(shown->expr, out)
                                                               : Check(statement, out);
  }
}

void Checker::Check(const syntax::ModuleDecl& declaration, Statements& out) {
  Unit& unit = *at_.unit;
  unit.module_name = declaration.name.text;
  unit.module_scope = std::make_unique<Scope>(&unit.scope);
  unit.modules[unit.module_name] = {unit.module_scope.get(), &unit};
  at_.scope = unit.module_scope.get();
  CheckFileStatements(declaration.statements, out);
}

// Checks the file first if this is the first time that it is brought.
Unit* Checker::Load(const syntax::Bring& bring) {
  const auto [target, span] = bring.target;
  const Location location =
      at_.unit->source.is_standard()
          ? Location{.standard = FindStandardModule(target, standard_modules_)}
          : files_->Locate(target, bring.is_path, at_.unit->directory, standard_modules_);
  if (location.standard == nullptr && location.file.empty()) {
    Error(span, kFileNotFound, target);
    return nullptr;
  }
  if (location.standard == nullptr && bring_depth_ == 0) {
    units_by_key_["file " + files_->Identify(at_.unit->source.name())] = at_.unit;
  }
  Unit*& unit =
      units_by_key_[location.standard != nullptr ? std::string(location.standard->name)
                                                 : "file " + files_->Identify(location.file)];
  if (unit != nullptr) return unit;
  if (bring_depth_ == kMaxBringDepth) {
    Error(span, kBroughtTooDeeply, kMaxBringDepth);
    return nullptr;
  }
  try {
    unit = location.standard != nullptr ? &AddStandardUnit(*location.standard)
                                        : &AddUnit(files_->Read(location.file));
  } catch (const std::system_error& error) {
    Error(span, kFileUnreadable, error.what());
    return nullptr;
  }
  ++bring_depth_;
  CheckUnit(*unit);
  --bring_depth_;
  return unit;
}

void Checker::Import(const syntax::Bring& bring) {
  const auto [target, span] = bring.target;
  Unit& here = *at_.unit;
  const Unit* brought = Load(bring);
  Offer(bring, brought);
  here.may_lack_names |= brought == nullptr || brought->is_loading || brought->has_errors;
  if (brought == nullptr) return;
  if (brought->is_loading || brought->leads_to_cycle) {
    here.leads_to_cycle = true;
    Error(span, kCircularReference, target);
    return;
  }
  if (brought->has_errors) Error(span, kFileContainsErrors, target);

  const auto import = [&](std::string_view name, Span where) {
    const Symbol* symbol = brought->scope.FindHere(name);
    const bool is_own = symbol != nullptr && symbol->source == &brought->source;
    if (is_own) Admit(symbol, where);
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
    } else if (!import(name.text, name.span)) {
      Unknown(name, kNotInFile, target, name.text);
      here.may_lack_names = true;
    }
  }
  if (!bring.names.empty()) return;
  for (const Symbol* symbol : brought->scope.symbols()) import(symbol->name, span);
  if (brought->module_scope != nullptr) import_module(span);
}

bool Checker::SpansLines(Span span) const {
  return at_.unit->source.Text(span).find('\n') != std::string_view::npos;
}

bool Checker::WasSkipped(Span span) const {
  return std::ranges::any_of(at_.unit->tree.skipped, [&](Span skipped) {
    return span.begin >= skipped.begin && span.begin < skipped.end;
  });
}

bool Checker::MayBeLost(std::string_view name) const {
  return at_.unit->may_lack_names || std::ranges::binary_search(at_.unit->tree.skipped_names, name);
}

}  // namespace fw::sema
