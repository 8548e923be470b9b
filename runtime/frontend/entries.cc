#include "runtime/frontend/entries.h"

namespace fw::frontend {
namespace {

// A variable or a function that a name stands for, and that is kept in a variable when it runs.
struct Stored {
  typed::Id id;
  const Type* type;
  bool is_const = false;
  const typed::Function* function = nullptr;
};

std::optional<Stored> StorageOf(const sema::Symbol* symbol) {
  if (symbol == nullptr) return std::nullopt;
  if (const auto* variable = symbol->As<typed::Variable>())
    return Stored{variable->id, variable->type, variable->is_const};
  const auto* callable = symbol->As<sema::Callable>();
  if (callable == nullptr || callable->function->body == nullptr) return std::nullopt;
  return Stored{callable->function->id, callable->function->type, false, callable->function};
}

}  // namespace

// Makes each expression statement show its value, and gives the last of them.
const syntax::Expr* Entries::Echo(sema::Unit& entry) {
  const syntax::Expr* last = nullptr;
  for (const syntax::Stmt*& statement : entry.tree.statements) {
    const auto* plain = statement->As<syntax::ExprStmt>();
    if (plain == nullptr || plain->expr->Is<syntax::Assignment>()) continue;
    last = plain->expr;
    statement = analyzer_.arena().New<syntax::Show>(
        syntax::Stmt{{syntax::Stmt::KindOf<syntax::Show>()}, last->span}, last);
  }
  return last;
}

typed::Program Entries::Analyze(Source source, bool echoes, Diagnostics& diagnostics) {
  last_ = &analyzer_.Parse(std::move(source), &kept_);
  if (echoes) Echo(*last_);
  analyzer_.Check(*last_, diagnostics);
  if (diagnostics.count() > 0) return {};
  typed::Program program = analyzer_.Finish(*last_);
  for (const sema::Symbol* symbol : last_->scope.symbols()) {
    const std::optional<Stored> now = StorageOf(symbol);
    if (!now || symbol->source != &last_->source) continue;
    if (now->function != nullptr) program.replaceable.push_back(now->function);
    const std::optional<Stored> old = StorageOf(kept_.scope.FindHere(symbol->name));
    if (old && !old->is_const && (old->function == nullptr) == (now->function == nullptr) &&
        SameType(old->type, now->type)) {
      program.replacements.emplace_back(now->id, old->id);
    }
  }
  return program;
}

void Entries::Keep(const std::function<bool(typed::Id)>& has_run) {
  for (const sema::Symbol* symbol : last_->scope.symbols()) {
    const std::optional<Stored> stored = StorageOf(symbol);
    const bool is_fixed =
        !stored || (stored->function != nullptr && symbol->source != &last_->source);
    if (is_fixed || has_run(stored->id)) kept_.scope.AddOrReplace(symbol);
  }
  kept_.modules = std::move(last_->modules);
}

std::string Entries::TypeOf(Source source, Diagnostics& diagnostics) {
  sema::Unit& entry = analyzer_.Parse(std::move(source), &kept_);
  const syntax::Expr* last = Echo(entry);
  sema::Index index;
  analyzer_.Check(entry, diagnostics, &index);
  if (last == nullptr) return "";
  const typed::Expr* value = index.values.at(last);
  std::string types = Spell(value->type);
  const auto* call = value->As<typed::Call>();
  for (size_t i = 1; call != nullptr && i < sema::ResultCount(value); ++i)
    types += ", " + Spell(call->signature()->results[i]);
  return types;
}

}  // namespace fw::frontend
