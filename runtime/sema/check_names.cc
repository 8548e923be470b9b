// Declaring names, and finding what they stand for.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {

void Checker::Declare(const syntax::Identifier& name, Symbol::Meaning meaning) {
  Admit(arena_.New<Symbol>(name.text, meaning, &at_.unit->source, name.span), name.span);
  if (probe_) Offer(name, {});
}

// Puts a symbol, declared or brought at `span`, into the current scope.
void Checker::Admit(const Symbol* symbol, Span span) {
  const bool hides_builtin =
      at_.scope == &at_.unit->scope && builtins_.FindHere(symbol->name) != nullptr;
  if (!hides_builtin && at_.scope->FindHere(symbol->name) == nullptr) return at_.scope->Add(symbol);
  // So that any number of unwanted results can be given that name.
  if (symbol->name == "_" && symbol->As<Variable>() != nullptr)
    return at_.scope->AddOrReplace(symbol);
  Error(span,
        symbol->As<Callable>() != nullptr ? kFunctionAlreadyDeclared
        : symbol->As<Record>() != nullptr ? kTypeAlreadyDeclared
        : symbol->As<Class>() != nullptr  ? kClassAlreadyDeclared
                                          : kVariableAlreadyDeclared,
        symbol->name);
}

bool Checker::AtFileLevel() const {
  return at_.scope == &at_.unit->scope || at_.scope == at_.unit->module_scope.get();
}

Variable* Checker::NewVariable(std::string_view name, const Type* type) {
  return arena_.New<Variable>(name, type, at_.body->function);
}

// Evaluates `value` now, and gives an expression for the result.
const Expr* Checker::Temporary(const Expr* value, Statements& out) {
  if (value->Is<typed::Constant>() || value->Is<typed::Text>()) return value;
  Variable* variable = NewVariable("", value->type);
  out.push_back(build_.Stmt<typed::Declare>(value->span, variable, value));
  return build_.Ref(value->span, variable);
}

const Symbol* Checker::Lookup(std::string_view name) {
  const Symbol* symbol = at_.scope->Find(name);
  return symbol != nullptr ? symbol : FindInherited(name);
}

const Symbol* Checker::FindInherited(std::string_view name) const {
  for (const Class* type = at_.in_class; type != nullptr; type = type->parent) {
    const Symbol* symbol = type->scope.FindHere(name);
    if (symbol != nullptr && !IsPrivate(name, type->unit)) return symbol;
  }
  return nullptr;
}

const Symbol* Checker::Lookup(const syntax::Path& path) {
  if (probe_) Offer(path.name, Home(path));
  if (path.module.text.empty()) return Lookup(path.name.text);
  if (LacksModule(path)) return nullptr;
  const ModuleScope& module = at_.unit->modules.at(path.module.text);
  const Symbol* symbol = module.scope->FindHere(path.name.text);
  const bool is_member = symbol != nullptr && symbol->source == &module.unit->source;
  return is_member && !IsPrivate(path.name.text, module.unit) ? symbol : nullptr;
}

bool Checker::LacksModule(const syntax::Path& path) const {
  return !path.module.text.empty() && !at_.unit->modules.contains(path.module.text);
}

bool Checker::IsPrivate(std::string_view name, const Unit* owner) const {
  return name.starts_with('_') && !name.starts_with("__") && owner->source.is_standard() &&
         !at_.unit->source.is_standard();
}

const Expr* Checker::Check(const syntax::Name& name) {
  const auto& [module, member] = name.path;
  if (const Symbol* symbol = Lookup(name.path)) return UseName(*symbol, name.path, name.span);
  if (LacksModule(name.path)) return Unknown(module, kVariableModuleNotFound, module.text);
  return Suggest(module.text.empty()
                     ? Unknown(member, kVariableNotFound, member.text)
                     : Unknown(member, kModuleMemberNotFound, module.text, member.text),
                 member, Home(name.path));
}

// Neither a global nor an inherited field of the same name may hide the other.
const Expr* Checker::UseName(const Symbol& symbol, const syntax::Path& path, Span span) {
  const Variable* variable = symbol.As<Variable>();
  const bool is_global =
      variable != nullptr ? variable->is_file_level : symbol.As<Callable>() != nullptr;
  if (is_global && at_.self != nullptr && path.module.text.empty()) {
    const Symbol* inherited = FindInherited(symbol.name);
    if (inherited != nullptr && inherited->As<ClassField>() != nullptr)
      return Error(span, kFieldOrGlobal, symbol.name);
  }
  return Use(symbol, span);
}

const Expr* Checker::Use(const Symbol& symbol, Span span) {
  if (auto* variable = symbol.As<Variable>()) return Use(variable, span);
  if (const auto* field = symbol.As<ClassField>(); field != nullptr && at_.self != nullptr) {
    const Expr* place = FieldOf(Use(at_.self, span), {symbol.name, span});
    return place != nullptr ? place : Error(span, kOuterLocal, symbol.name);
  }
  auto* callable = symbol.As<Callable>();
  if (callable == nullptr ||
      (callable->syntax->function.body == nullptr && callable->function->native == nullptr)) {
    return Error(span, kNotAValue, symbol.name);
  }
  NoteUse(*callable);
  if (callable->cell != nullptr) return Use(callable->cell, span);
  return build_.Expr<typed::FunctionValue>(span, callable->function->type, callable->function);
}

// A local of an enclosing function is captured by every closure between there and here.
const Expr* Checker::Use(Variable* variable, Span span) {
  variable->is_read = true;
  variable->is_used_elsewhere |= variable->owner != at_.body->function;
  for (Body* body = at_.body; !variable->is_file_level && body->function != variable->owner;
       body = body->enclosing) {
    if (body->enclosing == nullptr) return Error(span, kOuterLocal, variable->name);
    if (variable->is_inout && !body->is_deferred)
      return Error(span, kCapturedInout, variable->name);
    if (std::ranges::count(body->captures, variable) == 0) body->captures.push_back(variable);
  }
  return build_.Ref(span, variable);
}

}  // namespace fw::sema
