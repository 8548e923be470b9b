// A failure that nothing looks at is a run-time error. Wherever a call's Err::Result would be
// dropped, it is given to `Err::_check`, which raises it. `or` is one way to look at it.

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

bool EndsInResult(const Type* signature) {
  return signature->results.size() > 1 && signature->results.back()->is_result;
}

// The bool tells whether the call failed, so reading it counts as looking.
bool GivesBoolAndResult(const Type* signature) {
  return signature->results.size() == 2 && signature->results[0]->Is(TypeKind::kBool);
}

// Whether `value` is an Err::Result that nothing else holds.
bool IsFreshResult(const Expr* value) {
  if (value->type == nullptr || !value->type->is_result) return false;
  if (const auto* choice = value->As<typed::Conditional>())
    return IsFreshResult(choice->if_true) || IsFreshResult(choice->if_false);
  if (const auto* upcast = value->As<typed::Convert>()) return IsFreshResult(upcast->operand);
  return value->Is<typed::Call>();
}

}  // namespace

bool HasTrailingResult(const Expr* value) {
  const auto* call = value->As<typed::Call>();
  return call != nullptr && EndsInResult(call->signature());
}

bool NeverReturns(const Expr* value) {
  const auto* call = value->As<typed::Call>();
  return call != nullptr && call->function != nullptr && call->function->native != nullptr &&
         call->function->native->never_returns;
}

typed::Function* Checker::ResultChecker(const Type* result) {
  const Class* base = ClassOf(result);
  while (base->parent != nullptr) base = base->parent;
  Callable& check = *base->scope.Find("_check")->As<Callable>();
  NoteUse(check, {});
  return check.function;
}

// For a call that stands for its first result. Null if its last needs no check.
typed::Function* Checker::CheckerOfLastResult(const Type* signature) {
  if (!EndsInResult(signature) || GivesBoolAndResult(signature)) return nullptr;
  return ResultChecker(signature->results.back());
}

const Stmt* Checker::RaiseIfFailed(const Expr* result) {
  return build_.Stmt<typed::Evaluate>(
      result->span,
      build_.DirectCall(result->span, ResultChecker(result->type), build_.List({result})));
}

// Evaluates `value` for its effects alone.
const Stmt* Checker::Discard(const Expr* value, Span span) {
  if (!HasTrailingResult(value))
    return IsFreshResult(value) ? RaiseIfFailed(value) : build_.Stmt<typed::Evaluate>(span, value);
  Statements steps;
  Values results;
  Spread(value, results, steps);
  steps.push_back(RaiseIfFailed(results.back()));
  return build_.Block(span, steps);
}

// Adds the results of `value` to `values`, for `room` targets. If there is none for a trailing
// Err::Result, it is checked here. Otherwise it is to be checked once its target is known.
Checker::Received Checker::Receive(const Expr* value, size_t room, Values& values,
                                   Statements& out) {
  if (!HasTrailingResult(value)) {
    const bool is_result = ResultCount(value) == 1 && IsFreshResult(value);
    Spread(is_result ? Temporary(value, out) : value, values, out);
    return is_result ? Received{values.back(), values.size() - 1} : Received();
  }
  const Type* signature = value->As<typed::Call>()->signature();
  Spread(value, values, out);
  const bool has_target = room >= signature->results.size();
  const Received received{values.back(), values.size() - 1, has_target,
                          GivesBoolAndResult(signature)};
  if (!has_target) values.pop_back();
  return received;
}

// `targets` are the variables that the values went to. A null is any other place, or `_`.
void Checker::RaiseIfUnread(const Received& received, const Few<Variable*>& targets,
                            Statements& out) {
  if (received.result == nullptr) return;
  Few<Variable*> readers;
  const size_t end = std::min(received.position + (received.has_target ? 1 : 0), targets.size());
  for (size_t i = received.position - (received.follows_bool ? 1 : 0); i < end; ++i) {
    if (targets[i] == nullptr || targets[i]->name == "_" || targets[i]->is_inout) return;
    readers.push_back(targets[i]);
  }
  out.push_back(build_.Stmt<typed::UnlessRead>(received.result->span, arena_.Copy(readers),
                                               RaiseIfFailed(received.result)));
}

// A result is never false, so testing one would hide its failure.
const Expr* Checker::Truth(const Expr* value) {
  return value->type->is_result ? Error(value->span, kResultAsCondition) : build_.Truth(value);
}

const Expr* Checker::Check(const syntax::Fallback& fallback) {
  const Span span = fallback.span;
  const Expr* attempt = Value(fallback.attempt);
  const Expr* otherwise = fallback.otherwise != nullptr ? Untyped(fallback.otherwise) : nullptr;
  if (IsError(attempt->type)) return attempt;
  Statements steps;
  Values values;
  Spread(ResultCount(attempt) == 1 ? Temporary(attempt, steps) : attempt, values, steps);
  const Expr* result = values.back();
  values.pop_back();
  if (!result->type->is_result) return Error(fallback.keyword, kCannotFail, Spell(attempt->type));
  const Expr* has_failed =
      build_.Expr<typed::Logical>(span, &kBoolType, /*is_and=*/true, build_.Truth(result),
                                  build_.Truth(FieldOf(result, {"code", fallback.keyword})));
  if (otherwise != nullptr && values.size() > 1)
    return Error(fallback.keyword, kFallbackCount, values.size());
  if (otherwise != nullptr && values.size() == 1)
    return build_.After(steps, Otherwise(span, has_failed, otherwise, values[0]), span);
  steps.push_back(build_.If(has_failed, otherwise != nullptr
                                            ? Discard(WithDefaultType(otherwise), span)
                                            : ReturnFailure(result, fallback.keyword)));
  if (values.empty()) values.push_back(build_.Default(span, &kNothingType));
  return build_.Effect<typed::Sequence>(span, values[0]->type, arena_.Copy(steps), values[0],
                                        arena_.Copy(values).subspan(1));
}

// Returns `result`, after defaults for the function's other results.
const Stmt* Checker::ReturnFailure(const Expr* result, Span span) {
  const std::span<const Type* const> results = at_.body->function->type->results;
  if (results.empty() || !IsSubclass(result->type, results.back()))
    return Discard(Error(span, at_.body->is_deferred ? kLeavesDeferred : kNoFailureToReturn), span);
  Values values;
  for (const Type* type : results) values.push_back(build_.Default(span, type));
  values.back() = Coerce(result, results.back(), {});
  return build_.Stmt<typed::Return>(span, arena_.Copy(values));
}

}  // namespace fw::sema
