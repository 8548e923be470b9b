// Blocks, branches and jumps.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

bool DeclaresType(const syntax::Stmt* statement) {
  return statement->Is<syntax::TypeDecl>() || statement->Is<syntax::ClassDecl>();
}

}  // namespace

void Checker::Check(const syntax::Stmt* statement, Statements& out) {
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
      declared == next ? static_cast<void>(++declared) : DeclareTypes({next, declared});
    }
    Check(*next, statements);
  }
  out.push_back(build_.Block(block.span, statements));
}

void Checker::Check(const syntax::FunDecl& declaration, Statements& /*out*/) {
  CheckUnlessLazy(declaration);
}

void Checker::Check(const syntax::ClassDecl& declaration, Statements& /*out*/) {
  CheckClass(*std::get<Class*>(hoisted_.at(&declaration)));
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
    parts.push_back(Shown(result, steps));
    parts.push_back(
        build_.Expr<typed::Text>(span, &kStrType, &result == &results.back() ? "\n" : ", "));
  }
  steps.push_back(
      Discard(build_.Effect<typed::Print>(span, &kNothingType, arena_.Copy(parts)), span));
  out.push_back(build_.Block(span, steps));
}

// Text gets quotes, and an instance of a standard class, such as an Err::Result, says what it
// holds.
const Expr* Checker::Shown(const Expr* value, Statements& out) {
  if (IsDynOperand(value->type)) return build_.Convert(value, &kDynType);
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

const Expr* Checker::Condition(const syntax::Expr* expr) {
  const Expr* value = Value(expr);
  return value->type->Is(TypeKind::kNothing) ? Error(expr->span, kNothingAsCondition)
                                             : Truth(value);
}

void Checker::Check(const syntax::If& statement, Statements& out) {
  Few<typed::Branch> branches;
  for (const auto& [condition, body] : statement.branches) {
    branches.push_back({condition != nullptr ? Condition(condition) : nullptr, CheckScoped(body)});
  }
  out.push_back(build_.Stmt<typed::If>(statement.span, arena_.Copy(branches)));
}

void Checker::Check(const syntax::Switch& statement, Statements& out) {
  Statements statements;
  const Expr* subject = Temporary(Value(statement.subject), statements);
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
  Values values;
  for (const syntax::Expr* value : statement.values) values.push_back(Untyped(value));
  const Type* signature = at_.body->function->type;
  const std::span<const Type* const> results = signature->results;
  if (at_.body->is_top_level || at_.body->is_deferred) {
    Error(statement.span, at_.body->is_deferred ? kLeavesDeferred : kReturnOutsideFunction);
  } else if (values.size() == results.size()) {
    at_.body->function->may_return_shared |= !values.empty() && !IsOpenedHere(values[0]);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = build_.Unshared(Require(values[i], results[i], kReturnMismatch, {}));
    }
    out.push_back(build_.Stmt<typed::Return>(statement.span, arena_.Copy(values)));
  } else if (values.size() + results.size() == 1) {
    const std::string given = values.empty() ? "nothing" : Describe(values[0]);
    if (!IsError(FirstResult(signature)) && given != kErrorType.name) {
      Error(statement.span, kReturnMismatch, given, Spell(FirstResult(signature)));
    }
  } else {
    Error(statement.span, kReturnCount, Counted(values.size(), "value"),
          Counted(results.size(), "result"));
  }
}

void Checker::Check(const syntax::Spawn& statement, Statements& out) {
  const size_t errors = at_.unit->diagnostics.count();
  const Expr* checked = Value(statement.call);
  if (at_.unit->diagnostics.count() > errors || IsError(checked->type)) return;
  const Span span = statement.call->span;
  const auto* written = statement.call->As<syntax::Call>();
  const auto* call = checked->As<typed::Call>();
  const auto* name = written != nullptr ? written->callee->As<syntax::Name>() : nullptr;
  const Symbol* symbol = name != nullptr ? Lookup(name->path) : nullptr;
  const bool is_value = call != nullptr && call->dispatch == typed::Call::Dispatch::kValue;
  if (written == nullptr) {
    Error(span, kSpawnNeedsCall);
  } else if (symbol != nullptr && symbol->As<const Builtin>() != nullptr) {
    Error(span, kSpawnOfBuiltin);
  } else if (call == nullptr ||
             (!is_value && (symbol == nullptr || call->function->method_number >= 0))) {
    Error(span, kSpawnOfMethod);
  } else if (!call->signature()->results.empty()) {
    Error(span, kSpawnWithResult);
  } else if (std::ranges::any_of(call->signature()->parameters, &Parameter::is_inout)) {
    Error(span, kSpawnByReference);
  } else {
    const Expr* function =
        is_value ? call->value
                 : build_.Expr<typed::FunctionValue>(call->span, call->signature(), call->function);
    out.push_back(build_.Stmt<typed::Spawn>(call->span, function, call->arguments));
  }
}

}  // namespace fw::sema
