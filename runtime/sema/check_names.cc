// Declaring names, and finding what they stand for.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {

void Checker::Declare(const syntax::Identifier& name, Symbol::Meaning meaning) {
  AddToScope(arena_.New<Symbol>(name.text, meaning, &at_.unit->source, name.span), name.span);
  if (index_ != nullptr) NoteDeclaration(name.span, Home({{}, name}));
}

// Puts a symbol, declared or brought at `span`, into the current scope.
void Checker::AddToScope(const Symbol* symbol, Span span) {
  const bool hides_builtin =
      at_.scope == &at_.unit->scope && builtins_.FindHere(symbol->name) != nullptr;
  if (!hides_builtin && at_.scope->FindHere(symbol->name) == nullptr) return at_.scope->Add(symbol);
  // So that any number of unwanted results can be given that name.
  if (symbol->name == "_" && symbol->As<Variable>() != nullptr)
    return at_.scope->AddOrReplace(symbol);
  Error(span,
        symbol->As<Callable>() != nullptr ? kFunctionAlreadyDeclared
        : symbol->As<Definition>() != nullptr || symbol->As<Generic>() != nullptr
            ? kTypeAlreadyDeclared
        : symbol->As<Class>() != nullptr ? kClassAlreadyDeclared
                                         : kVariableAlreadyDeclared,
        symbol->name);
}

bool Checker::AtFileLevel() const {
  return at_.scope == &at_.unit->scope || at_.scope == at_.unit->module_scope.get();
}

Variable* Checker::NewVariable(std::string_view name, const Type* type) {
  return arena_.New<Variable>(next_id_++, name, type, at_.body->function);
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
  const Symbol* symbol = nullptr;
  if (path.module.text.empty()) {
    symbol = Lookup(path.name.text);
  } else if (!LacksModule(path)) {
    const auto [scope, unit] = at_.unit->modules.at(path.module.text);
    if (index_ != nullptr) NoteModule(path.module.span, unit);
    const Symbol* found = scope->FindHere(path.name.text);
    if (found != nullptr && found->source == &unit->source && !IsPrivate(found->name, unit))
      symbol = found;
  }
  if (index_ != nullptr) NoteName(path.name.span, Home(path));
  if (symbol != nullptr) NoteMeaning(path.name.span, symbol->source, symbol->span);
  return symbol;
}

// Where the name at the end of `path` is looked for.
Among Checker::Home(const syntax::Path& path) const {
  if (!path.module.text.empty())
    return LacksModule(path) ? nullptr : &at_.unit->modules.at(path.module.text);
  return InScope{at_.unit, at_.scope, at_.self != nullptr ? at_.self->type : nullptr,
                 path.name.span.begin};
}

// Improves the hint of `error`, which says that `name` is not `among` those names.
const Expr* Checker::Suggest(const Expr* error, const syntax::Identifier& name,
                             const Among& among) {
  if (diagnostics().count() > Diagnostics::kMaxShown || at_.unit->MayLack(name.text)) return error;
  const auto* owner = std::get_if<const Type*>(&among);
  if (Class* type = owner != nullptr ? UseClass(*owner, name.span) : nullptr) LayOut(*type);
  Advise(name.span, AdviceOnName(name, among, declarations_));
  return error;
}

bool Checker::LacksModule(const syntax::Path& path) const {
  return !path.module.text.empty() && !at_.unit->modules.contains(path.module.text);
}

bool Checker::IsPrivate(std::string_view name, const Unit* owner) const {
  const Unit* here = at_.unit->insertion != nullptr ? at_.unit->insertion->probe->unit : at_.unit;
  return IsPrivateName(name) && owner != here && !owner->module_name.empty() &&
         !(owner->source.is_standard() && at_.unit->source.is_standard());
}

const Expr* Checker::Check(const syntax::Name& name) {
  const auto& [module, member] = name.path;
  if (!name.type_arguments.empty()) return Error(name.span, kNotAValue, member.text);
  if (const Symbol* symbol = Lookup(name.path)) return UseName(*symbol, name.path, name.span);
  if (module.text.empty() && at_.self != nullptr && !MethodsOf(at_.in_class, member.text).empty())
    return BindMethod(Use(at_.self, name.span), member);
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
  if (callable->generic != nullptr) return Error(span, kNotOneFunction, symbol.name);
  NoteUse(*callable, span);
  return build_.Expr<typed::FunctionValue>(span, callable->function->type, callable->function);
}

void Checker::NoteShared(const Variable* variable, Span span, Sharing::Access access) {
  if (variable != nullptr && variable->owner != at_.body->function &&
      !at_.unit->source.is_standard())
    sharing_.NoteAccess({at_.body->function, variable, span, access});
}

// For a write to a field or an element of `holder`.
void Checker::NoteChanged(const Expr* holder, Span span) {
  while (holder->Is<typed::FieldRef>() || holder->Is<typed::ElementRef>()) {
    holder = holder->Is<typed::FieldRef>() ? holder->As<typed::FieldRef>()->object
                                           : holder->As<typed::ElementRef>()->container;
  }
  NoteShared(VariableOf(holder), span, Sharing::Access::kChange);
}

// A local of an enclosing function is captured by every closure between there and here.
const Expr* Checker::Use(Variable* variable, Span span) {
  variable->is_read = true;
  variable->is_used_elsewhere |= variable->owner != at_.body->function;
  if (variable->type->Is(TypeKind::kClass)) NoteShared(variable, span, Sharing::Access::kUse);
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
