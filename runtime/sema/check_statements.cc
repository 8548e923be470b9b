// Blocks, branches and jumps.

#include <algorithm>

#include "runtime/sema/checker.h"
#include "runtime/sema/linter.h"

namespace fw::sema {
namespace {

bool DeclaresType(const syntax::Stmt* statement) {
  return statement->Is<syntax::TypeDecl>() || statement->Is<syntax::ClassDecl>();
}

bool NamesFields(const syntax::Expr* condition) {
  if (const auto* test = condition->As<syntax::TypeTest>()) return !test->names.empty();
  const auto* both = condition->As<syntax::Binary>();
  return both != nullptr && both->operation.kind == syntax::TokenKind::kAndAnd &&
         (NamesFields(both->right) || NamesFields(both->left));
}

bool MakesFailure(const Expr* value) {
  const auto* call = value->As<typed::Call>();
  return call != nullptr && call->function != nullptr && call->function->source->is_standard() &&
         call->function->name == "Err::error";
}

}  // namespace

void Checker::Check(const syntax::Stmt* statement, Statements& out) {
  if (places_probes_ && syntax::IsExecutable(*statement)) AddProbe(statement->span, out);
  statement->Visit([&](const auto& kind) { Check(kind, out); });
}

// The body of a branch or loop, which is a scope even without braces.
const Stmt* Checker::CheckScoped(const syntax::Stmt* statement) {
  Statements statements;
  const auto* block = statement->As<syntax::Block>();
  const syntax::Block alone{{{}, statement->span}, {&statement, 1}};
  Check(block != nullptr ? *block : alone, statements);
  return statements[0];
}

void Checker::Check(const syntax::Block& block, Statements& out) {
  const NestedScope scope(*this);
  Statements statements;
  for (auto next = block.statements.begin(), declared = next; next != block.statements.end();
       ++next) {
    if (next == declared) {
      // Types that stand together may name one another.
      declared = std::find_if_not(next, block.statements.end(), DeclaresType);
      has_local_types_ |= declared != next;
      declared == next ? static_cast<void>(++declared) : DeclareTypes({next, declared});
    }
    Check(*next, statements);
  }
  if (linter() != nullptr)
    linter()->SeeBlock(block.statements, {statements.data(), statements.size()}, *at_.scope);
  out.push_back(build_.Block(block.span, statements));
}

void Checker::Check(const syntax::FunDecl& declaration, Statements& /*out*/) {
  CheckUnlessLazy(declaration);
}

void Checker::Check(const syntax::ClassDecl& declaration, Statements& /*out*/) {
  if (declaration.type_parameters.empty()) CheckClass(*std::get<Class*>(hoisted_.at(&declaration)));
}

void Checker::Check(const syntax::ExprStmt& statement, Statements& out) {
  const auto* assignment = statement.expr->As<syntax::Assignment>();
  if (assignment == nullptr) return out.push_back(Discard(Value(statement.expr), statement.span));
  Statements steps;
  Assign(*assignment, /*is_expression=*/false, steps);
  out.push_back(steps.size() == 1 ? steps[0] : build_.Block(statement.span, steps));
}

void Checker::Check(const syntax::Show& statement, Statements& out) {
  const Span span = statement.span;
  const Expr* value = Untyped(statement.expr);
  if (value->Is<typed::Literal>()) value = Infer(value);
  if (index_ != nullptr) index_->values[statement.expr] = value;
  if (value->type->Is(TypeKind::kNothing)) return out.push_back(Discard(value, span));
  Statements steps;
  Values results;
  Spread(value, results, steps);
  Values parts;
  for (const Expr*& result : results) {
    // A dyn puts quotes around text.
    const bool is_simple = IsDynOperand(WithoutOptional(result->type));
    parts.push_back(is_simple ? build_.Convert(result, &kDynType) : result);
    parts.push_back(
        build_.Expr<typed::Text>(span, &kStrType, &result == &results.back() ? "\n" : ", "));
  }
  steps.push_back(
      Discard(build_.Effect<typed::Print>(span, &kNothingType, arena_.Copy(parts)), span));
  out.push_back(build_.Block(span, steps));
}

const Expr* Checker::Condition(const syntax::Expr* expr) {
  const Expr* value = Value(expr);
  return value->type->Is(TypeKind::kNothing) ? Error(expr->span, kNothingAsCondition)
                                             : Truth(value);
}

// What `is Case(name)` names can be used after it in a chain of `&&`, and in the branch.
const Expr* Checker::BindingCondition(const syntax::Expr* expr, Statements& declarations) {
  if (!NamesFields(expr)) return Condition(expr);
  if (const auto* test = expr->As<syntax::TypeTest>()) return Check(*test, &declarations);
  const auto& both = *expr->As<syntax::Binary>();
  const Expr* left = BindingCondition(both.left, declarations);
  return Operate(both.operation, left, BindingCondition(both.right, declarations));
}

void Checker::Check(const syntax::If& statement, Statements& out) {
  Statements statements;
  Few<typed::Branch> branches;
  for (const auto& [condition, body] : statement.branches) {
    Statements probe;
    if (condition != nullptr && !branches.empty()) AddProbe(condition->span, probe);
    const NestedScope scope(*this);
    const Expr* test = condition != nullptr ? BindingCondition(condition, statements) : nullptr;
    if (!probe.empty()) test = build_.After(probe, test, condition->span);
    branches.push_back({test, CheckScoped(body)});
  }
  statements.push_back(build_.Stmt<typed::If>(statement.span, arena_.Copy(branches)));
  out.push_back(statements.size() == 1 ? statements[0] : build_.Block(statement.span, statements));
}

void Checker::Check(const syntax::Switch& statement, Statements& out) {
  Statements statements;
  if (linter() != nullptr && at_.body->loops > 0) linter()->SeeSwitchInLoop(statement);
  const Expr* subject = Temporary(Value(statement.subject), statements);
  if (WithoutOptional(subject->type)->Is(TypeKind::kVariant)) {
    SwitchOnVariant(statement, subject, statements);
    return out.push_back(build_.Block(statement.span, statements));
  }
  // The names in its cases may be those of a variant.
  if (IsError(subject->type)) return;
  Few<typed::Case> cases;
  const Stmt* otherwise = nullptr;
  ++at_.body->switches;
  for (const syntax::Case& each : statement.cases) {
    Values tests;
    for (const syntax::Expr* written : each.values) {
      const Expr* value = Require(Untyped(written), subject->type, kCaseMismatch, {});
      tests.push_back(
          build_.Truth(Operate({written->span, syntax::TokenKind::kEqual}, subject, value)));
    }
    const Stmt* body = CheckScoped(each.body);
    if (!tests.empty()) {
      cases.push_back({arena_.Copy(tests), body});
    } else if (std::exchange(otherwise, body) != nullptr) {
      Error(each.keyword, kSecondDefault);
    }
  }
  --at_.body->switches;
  statements.push_back(build_.Stmt<typed::Switch>(statement.span, arena_.Copy(cases), otherwise,
                                                  at_.body->loops == 0));
  out.push_back(build_.Block(statement.span, statements));
}

void Checker::Check(const syntax::Break& statement, Statements& out) {
  if (at_.body->loops + at_.body->switches == 0)
    Error(statement.span, at_.body->is_deferred ? kLeavesDeferred : kBreakOutsideLoop);
  out.push_back(build_.Stmt<typed::Break>(statement.span));
}

void Checker::Check(const syntax::Continue& statement, Statements& out) {
  if (at_.body->loops == 0)
    Error(statement.span, at_.body->is_deferred ? kLeavesDeferred : kContinueOutsideLoop);
  out.push_back(build_.Stmt<typed::Continue>(statement.span));
}

void Checker::Check(const syntax::Return& statement, Statements& out) {
  const Span span = statement.span;
  Values values;
  for (const syntax::Expr* value : statement.values) values.push_back(Untyped(value));
  const std::span<const Type* const> results = at_.body->function->type->results;
  if (at_.body->is_top_level || at_.body->is_deferred) {
    Error(span, at_.body->is_deferred ? kLeavesDeferred : kReturnOutsideFunction);
    return;
  }
  const Expr* only = values.size() == 1 ? values[0] : nullptr;
  Statements steps;
  if (only != nullptr && (IsError(only->type) || NeverReturns(only))) {
    return out.push_back(Discard(only, span));
  }
  if (only != nullptr && only->type == &kNothingType && results.empty()) {
    steps.push_back(Discard(only, span));
    values.clear();
  } else if (only != nullptr && results.size() > 1) {
    values.clear();
    Spread(only, values, steps);
  }
  AddImpliedResults(values, span);
  ReturnValues(values, span, steps);
  out.push_back(steps.size() == 1 ? steps[0] : build_.Block(span, steps));
}

// A function that can fail may return a new failure alone, or its other results alone.
void Checker::AddImpliedResults(Values& values, Span span) {
  const std::span<const Type* const> results = at_.body->function->type->results;
  if (results.size() < 2 || !results.back()->is_result || results.back()->parent != nullptr) return;
  if (values.size() == 1 && MakesFailure(values[0])) {
    for (size_t i = results.size() - 1; i-- > 0;)
      values.insert(values.begin(), build_.Default(span, results[i]));
  } else if (values.size() + 1 == results.size() &&
             (values.back()->type == nullptr || !values.back()->type->is_result)) {
    values.push_back(CallFunction(*StandardFunction("Err", "ok"), {.span = span}));
  }
}

void Checker::ReturnValues(Values values, Span span, Statements& out) {
  const Type* signature = at_.body->function->type;
  const std::span<const Type* const> results = signature->results;
  if (values.size() == results.size()) {
    at_.body->function->may_return_shared |= !values.empty() && !IsOpenedHere(values[0]);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = build_.Unshared(Require(values[i], results[i], kReturnMismatch, {}));
    }
    out.push_back(build_.Stmt<typed::Return>(span, arena_.Copy(values)));
  } else if (values.size() + results.size() == 1) {
    const std::string given = values.empty() ? "nothing" : Describe(values[0]);
    if (!IsError(FirstResult(signature)) && given != kErrorType.name) {
      Error(span, kReturnMismatch, given, Spell(FirstResult(signature)));
    }
  } else {
    Error(span, kReturnCount, Counted(values.size(), "value"), Counted(results.size(), "result"));
    if (values.size() == 1 && values[0]->type != nullptr && values[0]->type->is_result)
      Advise(span, "to return it if it is a failure, write 'or return' after it");
  }
}

// The task looks at nothing, so a failure that the call returns is a run-time error.
void Checker::Check(const syntax::Spawn& statement, Statements& out) {
  const size_t errors = diagnostics().count();
  const Expr* checked = Value(statement.call);
  if (diagnostics().count() > errors || IsError(checked->type)) return;
  const Span span = statement.call->span;
  const auto* call = checked->As<typed::Call>();
  const Type* signature = call != nullptr ? call->signature() : nullptr;
  if (!statement.call->Is<syntax::Call>()) {
    Error(span, kSpawnNeedsCall);
  } else if (call == nullptr) {
    Error(span, kSpawnOfBuiltin);
  } else if (signature->results.size() > (call->type->is_result && call->function ? 1 : 0)) {
    Error(span, kSpawnWithResult);
  } else if (std::ranges::any_of(signature->parameters, &Parameter::is_inout)) {
    Error(span, kSpawnByReference);
  } else {
    const Type* type = types_.FunctionOf(signature->parameters, {});
    auto* target = const_cast<typed::Function*>(call->function);
    if (call->dispatch == typed::Call::Dispatch::kMethod || type != signature) {
      target = NewForwarder(type, target, nullptr, call->span);
      target->name = "<spawn>";
    }
    const Expr* function = target != nullptr
                               ? build_.Expr<typed::FunctionValue>(call->span, type, target)
                               : call->value;
    out.push_back(build_.Stmt<typed::Spawn>(call->span, function, call->arguments));
  }
}

}  // namespace fw::sema
