// Function values: closures, methods that are bound to an instance, and the adapters between
// function types.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {

// One that leaves out a type is checked later, once it is known where it goes.
const Expr* Checker::Check(const syntax::ClosureLiteral& closure) {
  const syntax::Function& syntax = closure.function;
  const bool is_complete = std::ranges::all_of(syntax.parameters, &syntax::Parameter::type) &&
                           (!syntax.results.empty() || !syntax.returns_value);
  if (is_complete) return CheckClosure(closure, nullptr, /*infers_results=*/false);
  return arena_.New<PendingClosure>(
      *build_.Expr<typed::Literal>(closure.span, nullptr, typed::Literal::Shape::kClosure),
      &closure);
}

// What is not written comes from `context`, a function type or null, and is otherwise dyn.
const Type* Checker::ClosureType(const syntax::Function& syntax, const Type* context,
                                 bool infers_results) {
  const Type* written = ResolveSignature(syntax, syntax.returns_value, nullptr);
  if (context == nullptr || !context->Is(TypeKind::kFunction)) return written;
  Few<Parameter> parameters(written->parameters.begin(), written->parameters.end());
  for (size_t i = 0; i < std::min(parameters.size(), context->parameters.size()); ++i) {
    if (syntax.parameters[i].type == nullptr) parameters[i].type = context->parameters[i].type;
  }
  const bool takes_results = !infers_results && syntax.results.empty() && syntax.returns_value &&
                             (syntax.returns_only_calls || !context->results.empty());
  return types_.FunctionOf({parameters.data(), parameters.size()},
                           (takes_results ? context : written)->results);
}

// With `infers_results`, a `=>` has the types of its value, and `context` tells only how many.
const Expr* Checker::CheckClosure(const syntax::ClosureLiteral& closure, const Type* context,
                                  bool infers_results) {
  const syntax::Function& syntax = closure.function;
  if (syntax.as_keyword.end != 0) Error(syntax.as_keyword, kBadAs);
  for (const syntax::Parameter& parameter : syntax.parameters) {
    if (parameter.default_value != nullptr) Error(parameter.default_value->span, kDefaultInDecl);
  }
  const Type* type = ClosureType(syntax, context, infers_results);
  Body body{.function = NewFunction("<closure>", closure.span, type), .enclosing = at_.body};
  if (infers_results && syntax.value != nullptr && syntax.results.empty())
    body.inferred_results = context != nullptr && context->results.size() == 1 ? 1 : SIZE_MAX;
  sharing_.NoteCall(at_.body->function, body.function);
  const ScopedPosition inside(*this, {at_.unit, at_.scope, &body, at_.in_class, at_.self});
  CheckBody(syntax, body);
  return build_.Expr<typed::FunctionValue>(closure.span, body.function->type, body.function);
}

const Expr* Checker::Finish(const PendingClosure& closure, const Type* context,
                            bool infers_results) {
  if (closure.checked == nullptr)
    closure.checked = CheckClosure(*closure.syntax, context, infers_results);
  return closure.checked;
}

bool Checker::Fits(const PendingClosure& closure, const Type* type) {
  if (closure.checked != nullptr) return IsAssignable(closure.checked->type, type);
  return IsAssignable(ClosureType(closure.syntax->function, type, /*infers_results=*/false), type);
}

// The value after a `=>` is dropped if the function has no result.
const Stmt* Checker::ShortBody(const syntax::Function& syntax) {
  typed::Function& function = *at_.body->function;
  const std::optional<size_t> inferred = at_.body->inferred_results;
  const Span span = syntax.value->span;
  const auto set_results = [&](std::span<const Type* const> results) {
    function.type = types_.FunctionOf(function.type->parameters, results);
  };
  if (inferred && syntax.value->Is<syntax::Assignment>()) set_results({});
  Statements statements;
  AddProbe(span, statements);
  if (function.type->results.empty()) {
    Check(syntax::ExprStmt{{{}, span}, syntax.value}, statements);
    return build_.Block(span, statements);
  }
  if (!inferred) return CheckScoped(syntax.body);
  set_results({});
  const Expr* value = Untyped(syntax.value);
  if (value->type == &kNothingType) {
    statements.push_back(Discard(value, span));
    return build_.Block(span, statements);
  }
  Values values;
  *inferred == 1 ? values.push_back(value) : Spread(value, values, statements);
  Few<const Type*> results;
  for (const Expr*& each : values) results.push_back((each = Infer(each))->type);
  set_results({results.data(), results.size()});
  ReturnValues(values, span, statements);
  return build_.Block(span, statements);
}

// A function of `type` that passes its arguments on, and converts the results. It calls the method
// `target`, on the captured `value` if there is one. With no `target`, it calls `value`.
typed::Function* Checker::NewForwarder(const Type* type, typed::Function* target, Variable* value,
                                       Span span) {
  Body body{.function = NewFunction("", span, type), .enclosing = at_.body};
  const ScopedPosition inside(*this, {at_.unit, at_.scope, &body});
  typed::Function& forwarder = *body.function;
  const Type* signature = target != nullptr ? target->type : value->type;
  Few<Variable*> parameters;
  Arguments arguments{.span = span};
  if (target != nullptr && value != nullptr) arguments.values.push_back(Use(value, span));
  for (const Parameter& parameter : type->parameters) {
    parameters.push_back(NewVariable("", signature->parameters[arguments.values.size()].type));
    parameters.back()->is_inout = parameter.is_inout;
    arguments.values.push_back(build_.Ref(span, parameters.back()));
  }
  forwarder.parameters = arena_.Copy(parameters);
  using enum typed::Call::Dispatch;
  const auto dispatch = target == nullptr ? kValue : target->method_number >= 0 ? kMethod : kDirect;
  auto* call = build_.Effect<typed::Call>(span, FirstResult(signature), dispatch, target,
                                          target != nullptr ? nullptr : Use(value, span));
  Pass(*call, nullptr, arguments);
  Statements statements;
  Values results;
  if (type->results.empty()) {
    statements.push_back(Discard(call, span));
  } else {
    Spread(call, results, statements);
    for (size_t i = 0; i < results.size(); ++i)
      results[i] = Coerce(results[i], type->results[i], {});
    statements.push_back(build_.Stmt<typed::Return>(span, arena_.Copy(results)));
  }
  forwarder.body = build_.Block(span, statements);
  forwarder.captures = arena_.Copy(body.captures);
  return &forwarder;
}

// A call follows the type that it is made through, so a function that differs in `inout` is
// wrapped.
const Expr* Checker::Adapt(const Expr* function, const Type* type) {
  const Span span = function->span;
  Statements statements;
  Variable* held = VariableOf(Temporary(function, statements));
  const Expr* adapter =
      build_.Expr<typed::FunctionValue>(span, type, NewForwarder(type, nullptr, held, span));
  const Expr* unless_unset = build_.Expr<typed::Conditional>(
      span, type, build_.Truth(build_.Ref(span, held)), adapter, build_.Default(span, type));
  return build_.After(statements, unless_unset, span);
}

// `object` is an instance that has such a method.
const Expr* Checker::BindMethod(const Expr* object, const syntax::Identifier& name) {
  const auto [text, span] = name;
  if (text == "init") return Error(span, kInitCalledByName);
  Callable& method = *MethodsOf(ClassOf(object->type), text)[0];
  if (method.generic != nullptr || method.next_overload != nullptr)
    return Error(span, kNotOneFunction, text);
  NoteUse(method, span);
  NoteMeaning(span, &method.unit->source, method.syntax->name.span);
  const Type* signature = method.function->type;
  const Type* type = types_.FunctionOf(signature->parameters.subspan(1), signature->results);
  Variable* receiver = NewVariable("", object->type);
  const Statements statements = {build_.Stmt<typed::Declare>(span, receiver, object)};
  const typed::Function* bound = NewForwarder(type, method.function, receiver, span);
  return build_.After(statements, build_.Expr<typed::FunctionValue>(span, type, bound), span);
}

}  // namespace fw::sema
