// Probes, which mark written statements for tools, and the code that a debugger runs at one.

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

// A frame has only some of the locals that its scopes hold, so those are left out.
void AddAllButLocals(const Scope* innermost, Scope& flat) {
  for (const Scope* scope = innermost; scope != nullptr; scope = scope->parent()) {
    for (const Symbol* symbol : scope->symbols()) {
      const auto* variable = symbol->As<Variable>();
      const bool is_local = variable != nullptr && !variable->is_file_level;
      if (!is_local && flat.FindHere(symbol->name) == nullptr) flat.Add(symbol);
    }
  }
}

}  // namespace

void Checker::AddProbe(Span span, Statements& out) {
  if (!places_probes_ || at_.unit->source.is_standard()) return;
  out.push_back(arena_.New<Probe>(*build_.Stmt<typed::Probe>(span), at_.unit, at_.scope,
                                  at_.in_class, at_.self));
}

// The unit's top level becomes a function, and its parameters stand for the frame's locals.
void Checker::CheckInsertion(Insertion& insertion, Statements& out) {
  const Probe& probe = *insertion.probe;
  Scope& visible = scopes_.emplace_front(nullptr);
  AddAllButLocals(probe.scope, visible);
  at_.unit->modules = probe.unit->modules;
  at_.scope = &visible;
  at_.in_class = probe.in_class;
  Few<Variable*> copies;
  Few<Parameter> parameters;
  for (const Variable* local : insertion.locals) {
    Variable* copy = copies.emplace_back(NewVariable(local->name, local->type));
    copy->is_const = local->is_const;
    parameters.push_back({local->type});
    visible.AddOrReplace(arena_.New<Symbol>(local->name, copy, &at_.unit->source));
    if (local == probe.self) at_.self = copy;
  }

  const NestedScope scope(*this);
  Values results = CheckInserted(at_.unit->tree.statements, insertion.is_condition, out);
  for (size_t i = 0; i < copies.size(); ++i) {
    if (!copies[i]->is_assigned) continue;
    insertion.assigned.push_back(i);
    results.push_back(build_.Ref({}, copies[i]));
  }
  Few<const Type*> types;
  for (const Expr* result : results) types.push_back(result->type);
  out.push_back(build_.Stmt<typed::Return>({}, arena_.Copy(results)));
  typed::Function& function = *at_.body->function;
  function.parameters = arena_.Copy(copies);
  function.type =
      types_.FunctionOf({parameters.data(), parameters.size()}, {types.data(), types.size()});
}

// Gives the values of the last statement, if that is an expression.
Values Checker::CheckInserted(syntax::Stmts statements, bool is_condition, Statements& out) {
  const auto* last = statements.empty() ? nullptr : statements.back()->As<syntax::ExprStmt>();
  const bool has_value = last != nullptr && !last->expr->Is<syntax::Assignment>();
  for (const syntax::Stmt* statement : statements.first(statements.size() - (has_value ? 1 : 0)))
    Check(statement, out);
  if (!has_value) return {};
  const Expr* value = is_condition ? Condition(last->expr) : Untyped(last->expr);
  if (value->Is<typed::Literal>()) value = Infer(value);
  Values results;
  if (value->type->Is(TypeKind::kNothing)) {
    out.push_back(Discard(value, last->span));
  } else {
    Spread(value, results, out);
  }
  return results;
}

}  // namespace fw::sema
