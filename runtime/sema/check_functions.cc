// Functions: their signatures and bodies.

#include "runtime/sema/checker.h"
#include "runtime/sema/linter.h"
#include "runtime/syntax/parser.h"

namespace fw::sema {

typed::Function* Checker::NewFunction(std::string_view name, Span span, const Type* type) {
  return arena_.New<typed::Function>(next_id_++, name, &at_.unit->source, span, type);
}

Callable* Checker::NewCallable(const syntax::FunDecl& declaration, Class* owner) {
  const auto [name, span] = declaration.name;
  const std::string qualified = owner != nullptr
                                    ? std::string(owner->type->name).append(".").append(name)
                                    : QualifiedName(name);
  auto* callable = arena_.New<Callable>(&declaration, at_.unit, at_.scope, owner,
                                        NewFunction(arena_.CopyText(qualified), span, nullptr));
  callable->function->linkage.is_slow = declaration.function.is_slow;
  if (const auto* module = at_.unit->module_heading;
      module != nullptr && !module->library.empty()) {
    callable->function->linkage = {module->library, module->package, declaration.function.is_slow};
  } else if (declaration.function.body == nullptr && at_.unit->source.is_standard()) {
    callable->function->native = at_.unit->natives.Find(owner != nullptr ? owner->type->name : "",
                                                        at_.unit->source.Text(declaration.span));
  }
  return callable;
}

Callable* Checker::DeclareCallable(const syntax::FunDecl& declaration, Class* owner) {
  Callable* callable = NewCallable(declaration, owner);
  hoisted_[&declaration] = callable;
  if (declaration.type_parameters.empty()) {
    ResolveSignature(*callable);
  } else {
    callable->generic =
        NewGeneric(declaration, declaration.name, declaration.type_parameters, owner);
  }
  return callable;
}

void Checker::DeclareFunctions(syntax::Stmts statements) {
  for (const syntax::Stmt* statement : statements) {
    const auto* declaration = statement->As<syntax::FunDecl>();
    if (declaration == nullptr) continue;
    if (declaration->name.text == "main") Error(declaration->name.span, kFunctionNamedMain);
    Callable* callable = DeclareCallable(*declaration, nullptr);
    const Symbol* earlier = at_.scope->FindHere(declaration->name.text);
    if (earlier == nullptr || !at_.unit->source.is_standard()) {
      Declare(declaration->name, callable);
      continue;
    }
    Callable* last = earlier->As<Callable>();
    while (last->next_overload != nullptr) last = last->next_overload;
    last->next_overload = callable;
  }
}

void Checker::ResolveSignature(Callable& callable) {
  const ScopedPosition inside(*this, {callable.unit, callable.scope, at_.body, callable.owner});
  const syntax::Function& syntax = callable.syntax->function;
  const Type* self = callable.owner != nullptr ? callable.owner->type : nullptr;
  const Type* type = callable.function->type = ResolveSignature(syntax, syntax.returns_value, self);
  if (syntax.body != nullptr && syntax.as_keyword.end != 0) Error(syntax.as_keyword, kBadAs);

  const auto written = type->parameters.last(syntax.parameters.size());
  callable.defaults = arena_.NewArray<const Expr*>(written.size());
  callable.default_functions = arena_.NewArray<typed::Function*>(written.size());
  for (size_t i = 0; i < written.size(); ++i) {
    const syntax::Parameter& parameter = syntax.parameters[i];
    if (index_ != nullptr && syntax.body == nullptr)
      NoteDeclaration(parameter.name.span, written[i].type);
    if (parameter.default_value == nullptr) {
      if (i == 0 || callable.defaults[i - 1] == nullptr) continue;
      callable.defaults[i] = Error(parameter.name.span, kMissingDefault, parameter.name.text);
    } else if (syntax.body == nullptr && callable.function->native == nullptr) {
      callable.defaults[i] = Error(parameter.default_value->span, kDefaultInDecl);
    } else {
      callable.defaults[i] =
          ResolveDefault(parameter, written[i].type, callable.default_functions[i]);
    }
  }
}

// Any default but a literal is a function of its own, whose body is checked with its owner's.
const Expr* Checker::ResolveDefault(const syntax::Parameter& parameter, const Type* type,
                                    typed::Function*& function) {
  const syntax::Expr* value = parameter.default_value;
  if (value->kind <= syntax::Expr::KindOf<syntax::NullLiteral>()) {
    const Expr* literal = Require(Untyped(value), type, kInitializerMismatch, {});
    if (literal->Is<typed::Constant>() || literal->Is<typed::Text>() || IsError(literal->type)) {
      return literal;
    }
  }
  function = NewFunction("<default argument>", value->span, types_.FunctionOf({}, {&type, 1}));
  return build_.DirectCall(value->span, function, {});
}

void Checker::CheckUnlessLazy(const syntax::Stmt& declaration) {
  if (checked_ == StandardCode::kUsed && at_.unit->source.is_standard()) return;
  if (at_.unit->skips_function && at_.unit->skips_function(declaration.span)) return;
  CheckBody(*std::get<Callable*>(hoisted_.at(&declaration)));
}

void Checker::NoteUse(Callable& callable, Span span) {
  const Native* native = callable.function->native;
  features_.can_be_interrupted |= native != nullptr && native->interrupts;
  features_.needs_workers |= native != nullptr && native->needs_workers;
  if (!callable.unit->source.is_standard())
    sharing_.NoteCall(at_.body->function, callable.function);
  if (callable.instantiation != nullptr) {
    NoteUse(*callable.instantiation, span);
    if (!callable.is_checked) backlog_.bodies.push_back(&callable);
  } else if (checked_ == StandardCode::kUsed && callable.unit->source.is_standard()) {
    used_.push_back(&callable);
  }
}

void Checker::CheckBody(Callable& callable) {
  if (callable.generic != nullptr || std::exchange(callable.is_checked, true)) return;
  const syntax::Function& syntax = callable.syntax->function;
  for (size_t i = 0; i < callable.defaults.size(); ++i) {
    if (callable.default_functions[i] == nullptr) continue;
    Body body{callable.default_functions[i]};
    const ScopedPosition inside(*this, {callable.unit, callable.scope, &body, callable.owner});
    const Expr* value = Require(Untyped(syntax.parameters[i].default_value),
                                callable.defaults[i]->type, kInitializerMismatch, {});
    body.function->body =
        build_.Stmt<typed::Return>(value->span, build_.List({build_.Unshared(value)}));
  }
  if (syntax.body == nullptr) return;
  Body body{.function = callable.function,
            .is_init = callable.owner != nullptr && callable.syntax->name.text == "init"};
  const ScopedPosition inside(*this, {callable.unit, callable.scope, &body, callable.owner});
  CheckBody(syntax, body);
}

void Checker::CheckBody(const syntax::Function& syntax, Body& body) {
  const NestedScope scope(*this);
  typed::Function& function = *body.function;
  Few<Variable*> parameters;
  if (function.type->parameters.size() > syntax.parameters.size()) {
    at_.self = parameters.emplace_back(NewVariable("self", at_.in_class->type));
    at_.scope->Add(arena_.New<Symbol>("self", at_.self, &at_.unit->source, function.span));
  }
  for (const syntax::Parameter& parameter : syntax.parameters) {
    Variable* variable =
        NewVariable(parameter.name.text, function.type->parameters[parameters.size()].type);
    variable->is_inout = parameter.is_inout;
    variable->is_const = parameter.is_const;
    variable->may_be_element = variable->type->Is(TypeKind::kRecord);
    Declare(parameter.name, parameters.emplace_back(variable));
  }
  function.parameters = arena_.Copy(parameters);
  if (std::ranges::any_of(function.parameters, &Variable::may_be_element))
    record_takers_.push_back(&function);
  const std::span<const Type* const> results = function.type->results;
  function.must_return = !results.empty() && (!syntax.results.empty() || results[0] != &kDynType);
  const syntax::Block* block =
      syntax.is_unread ? syntax::ParseBody(syntax, at_.unit->source, arena_, diagnostics())
                       : syntax.body;
  function.body = syntax.value != nullptr ? ShortBody(syntax) : CheckScoped(block);
  function.captures = arena_.Copy(body.captures);
  if (linter() != nullptr && syntax.value == nullptr) linter()->SeeFunction(function, *at_.scope);
}

}  // namespace fw::sema
