// Programs that grow an entry at a time. Each entry is a file whose scope lies in the session's.
//
// Invariant: a sound file that an entry brings runs exactly once, with the next entry that does.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {

Unit& Checker::AddEntry(Source source) {
  // A file with errors is read again, since it may have been mended.
  std::erase_if(units_by_key_, [](const auto& known) {
    return known.second == nullptr || known.second->has_errors;
  });
  entry_ = &AddUnit(std::move(source));
  entry_->scope = Scope(&session_);
  entry_->modules = session_modules_;
  return *entry_;
}

// Takes the code of the unit that was checked last out of the program.
void Checker::Withdraw(const Unit& unit) {
  std::erase_if(program_.top_levels,
                [&](const typed::Function* code) { return code->source == &unit.source; });
  std::erase_if(program_.classes,
                [&](typed::Class* type) { return static_cast<Class*>(type)->unit == &unit; });
}

typed::Program Checker::AnalyzeEntry(Source source, bool echoes, Diagnostics& diagnostics) {
  diagnostics_ = &diagnostics;
  echoes_ = echoes;
  CheckUnit(AddEntry(std::move(source)));
  return entry_->has_errors ? typed::Program() : std::exchange(program_, {});
}

void Checker::KeepEntry(const std::function<bool(const Global&)>& has_run) {
  for (const Symbol* symbol : entry_->scope.symbols()) {
    const auto* function = symbol->As<Callable>();
    const Variable* storage = function != nullptr ? function->cell : symbol->As<Variable>();
    if (storage == nullptr || (storage->global != nullptr && has_run(*storage->global))) {
      session_.AddOrReplace(symbol);
    }
  }
  session_modules_ = std::move(entry_->modules);
}

std::string Checker::TypeOf(Source source, Diagnostics& diagnostics) {
  diagnostics_ = &diagnostics;
  echoes_ = true;
  echoed_type_.clear();
  CheckUnit(AddEntry(std::move(source)));
  Withdraw(*entry_);
  entry_->has_errors = true;  // So that nothing brings it.
  return echoed_type_;
}

std::optional<Insight> Checker::Inspect(Source source, uint32_t offset) {
  Diagnostics ignored;
  diagnostics_ = &ignored;
  echoes_ = false;
  probe_ = {&AddEntry(std::move(source)), offset};
  CheckUnit(*entry_);
  Withdraw(*entry_);
  entry_->has_errors = true;
  return std::exchange(probe_, std::nullopt)->insight;
}

// The function is called through a variable, which a later one of its name and type is stored in.
void Checker::MakeReplaceable(Callable& function, Statements& out) {
  if (function.unit != entry_ || function.syntax->function.body == nullptr) return;
  const auto [name, span] = function.syntax->name;
  const Type* type = function.function->type;
  const Symbol* earlier = session_.FindHere(name);
  const Callable* old = earlier != nullptr ? earlier->As<Callable>() : nullptr;
  function.cell = NewVariable(name, type);
  function.cell->is_file_level = true;
  if (old != nullptr && old->cell != nullptr && SameType(old->cell->type, type)) {
    function.cell->global = old->cell->global;
  }
  out.push_back(build_.Stmt<typed::Declare>(
      span, function.cell, build_.Expr<typed::FunctionValue>(span, type, function.function)));
}

// Whether `variable` is an earlier entry's, declared again.
bool Checker::InheritStorage(Variable& variable) {
  const bool is_in_entry = entry_ != nullptr && at_.scope == &entry_->scope;
  const Symbol* earlier = is_in_entry ? session_.FindHere(variable.name) : nullptr;
  const Variable* old = earlier != nullptr ? earlier->As<Variable>() : nullptr;
  if (old == nullptr || old->is_const || !SameType(old->type, variable.type)) return false;
  variable.global = old->global;
  return true;
}

// Text gets quotes, and an instance of a standard class, such as an Err::Result, says what it
// holds.
const Expr* Checker::Shown(const Expr* value, Statements& out) {
  if (value->type->kind <= TypeKind::kNull) return build_.Convert(value, &kDynType);
  const Class* type = ClassOf(value->type);
  if (type == nullptr || !type->unit->source.is_standard()) return value;
  value = Temporary(value, out);
  const Arguments arguments{value->span, "toString", value};
  Callable* describe = FirstAccepting(MethodsOf(type, arguments.name), arguments);
  if (describe == nullptr) return value;
  return build_.Expr<typed::Conditional>(
      value->span, &kStrType, build_.Truth(value), Invoke(*describe, arguments),
      build_.Expr<typed::Text>(value->span, &kStrType, "(null)"));
}

// Prints each result.
void Checker::Echo(const syntax::Expr* expr, Statements& out) {
  const Expr* value = Loose(expr);
  if (value->Is<typed::Literal>()) value = Infer(value);
  echoed_type_ = Spell(value->type);
  if (value->type->Is(TypeKind::kNothing)) {
    return out.push_back(build_.Stmt<typed::Evaluate>(expr->span, value));
  }
  Statements steps;
  Values results;
  Spread(value, results, steps);
  Values parts;
  for (const Expr* result : results) {
    const bool is_last = parts.size() / 2 + 1 == results.size();
    if (!parts.empty()) echoed_type_ += ", " + Spell(result->type);
    parts.push_back(Shown(result, steps));
    parts.push_back(build_.Expr<typed::Text>(expr->span, &kStrType, is_last ? "\n" : ", "));
  }
  steps.push_back(build_.Stmt<typed::Evaluate>(
      expr->span, build_.Effect<typed::Print>(expr->span, &kNothingType, arena_.Copy(parts))));
  out.push_back(build_.Block(expr->span, steps));
}

}  // namespace fw::sema
