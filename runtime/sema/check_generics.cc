// Generics. Each list of types that one is used with makes an Instantiation: its declaration is
// checked again, in a scope where the type parameters name those types.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

using Shape = typed::Literal::Shape;

// Past any of these, instantiation is taken to be endless.
constexpr int kMaxDepth = 100;
constexpr size_t kMaxNameBytes = 2000;
constexpr size_t kMaxInstantiations = 20'000;  // Of one generic.

// The methods of lists and maps are declared as functions with a prefix.
std::string_view ShownName(const Generic& generic) {
  const std::string_view name = generic.name.text;
  const bool is_builtin =
      generic.unit->source.is_standard() && generic.unit->module_name == kBuiltinModule;
  return is_builtin ? name.substr(name.find('_') + 1) : name;
}

std::string NameOf(const Generic& generic, const TypeList& types) {
  const std::string_view module = generic.unit->module_name;
  const bool is_bare = module.empty() || ShownName(generic) != generic.name.text;
  std::string name = generic.owner != nullptr ? fmt::format("{}.", generic.owner->type->name)
                     : is_bare                ? ""
                                              : fmt::format("{}::", module);
  name += ShownName(generic);
  for (size_t i = 0; i < types.size(); ++i)
    name.append(i == 0 ? "<" : ", ").append(Spell(types[i]));
  return name + ">";
}

}  // namespace

Generic* Checker::NewGeneric(const syntax::Stmt& declaration, const syntax::Identifier& name,
                             syntax::TypeParameters parameters, Class* owner) {
  Generic& generic =
      generics_.emplace_back(Generic{&declaration, name, parameters, at_.unit, at_.scope, owner});
  for (size_t i = 0; i < parameters.size(); ++i) {
    const auto is_same = [&](const auto& each) {
      return each.name.text == parameters[i].name.text;
    };
    if (std::ranges::any_of(parameters.first(i), is_same))
      Error(parameters[i].name.span, kTypeAlreadyDeclared, parameters[i].name.text);
  }
  const Instantiation* around = at_.scope->instantiation();
  if (!at_.unit->source.is_standard() && (around == nullptr || around->is_trial))
    backlog_.untried.push_back(&generic);
  return &generic;
}

void Checker::Bind(const Generic& generic, std::span<const Type* const> types, Scope& scope,
                   Arena& arena) {
  for (size_t i = 0; i < types.size(); ++i) {
    const auto [name, span] = generic.parameters[i].name;
    scope.AddOrReplace(arena.New<Symbol>(name, types[i], &generic.unit->source, span));
  }
}

// What `written` would be if the first parameters were `types`. It reports nothing.
const Type* Checker::ResolveWith(const Generic& generic, std::span<const Type* const> types,
                                 const syntax::TypeName* written) {
  // A check that waits for the declarations around this would outlast a scope on the stack.
  Instantiation& unused = instantiations_.emplace_back();
  Scope& scope = scopes_.emplace_front(generic.scope, &unused);
  Bind(generic, types, scope, arena_);
  const ScopedPosition inside(*this, {generic.unit, &scope, at_.body});
  Index* index = std::exchange(index_, nullptr);
  const Type* type = Resolve(written);
  index_ = index;
  return type;
}

// Fails unless each parameter after `types` has a default.
bool Checker::FillInDefaults(const Generic& generic, TypeList& types) {
  for (const syntax::TypeParameter& parameter : generic.parameters.subspan(types.size())) {
    if (parameter.default_type == nullptr) return false;
    Scope& scope = scopes_.emplace_front(generic.scope, at_.scope->instantiation());
    Bind(generic, types, scope, arena_);
    const ScopedPosition inside(*this, {generic.unit, &scope, at_.body});
    const bool is_circular = declaring_.depth > kMaxDepth;
    WhileDeclaring(
        [&] { types.push_back(is_circular ? nullptr : Resolve(parameter.default_type)); });
    if (is_circular) return false;
  }
  return true;
}

// Empty after an error.
std::optional<TypeList> Checker::WrittenTypes(const Generic& generic, syntax::TypeNames written,
                                              Span span) {
  TypeList types;
  for (const syntax::TypeName* name : written) types.push_back(Resolve(name));
  if (types.size() <= generic.parameters.size() && FillInDefaults(generic, types)) return types;
  Error(span, kTypeArgumentCount, ShownName(generic), Counted(generic.parameters.size(), "type"),
        written.size());
  return std::nullopt;
}

// From `values`, which go where the types are `written`. Closures come last, as the other values
// give the types of their parameters. If it fails, `unknown` is a parameter that nothing tells.
std::optional<TypeList> Checker::InferTypes(Generic& generic,
                                            std::span<const syntax::TypeName* const> written,
                                            const Values& values, std::string_view* unknown) {
  if (std::ranges::any_of(values, IsError, &Expr::type))
    return TypeList(generic.parameters.size(), &kErrorType);
  // A variant with no cases can be part of any type, a map's key too.
  for (size_t i = generic.placeholders.size(); i < generic.parameters.size(); ++i)
    generic.placeholders.push_back(
        types_.Declare(TypeKind::kVariant, generic.parameters[i].name.text));
  Unification unification(generic.placeholders, declarations_);
  const auto pattern = [&](size_t index) {
    const auto [known, is_new] = generic.patterns.try_emplace(written[index]);
    if (is_new) known->second = ResolveWith(generic, generic.placeholders, written[index]);
    return known->second;
  };
  const size_t count = std::min(written.size(), values.size());
  for (size_t i = 0; i < count; ++i) Unify(unification, pattern(i), values[i]);
  for (size_t i = 0; i < count; ++i) {
    const auto* literal = values[i]->As<typed::Literal>();
    if (literal == nullptr || literal->shape != Shape::kClosure || !unification.IsOpen(pattern(i)))
      continue;
    const auto& closure = *static_cast<const PendingClosure*>(literal);
    const Type* context = WithoutOptional(ResolveWith(generic, unification.types(), written[i]));
    const auto is_open = [&](const Type* type) { return unification.IsOpen(type); };
    if (!is_open(context) || std::ranges::any_of(context->parameters, is_open, &Parameter::type))
      continue;
    const Type* made = Finish(closure, context, /*infers_results=*/true)->type;
    if (std::ranges::any_of(made->results, IsError))
      return TypeList(generic.parameters.size(), &kErrorType);
    unification.Match(pattern(i), made);
  }
  TypeList types;
  for (size_t i = 0; i < generic.parameters.size(); ++i) {
    const syntax::TypeParameter& parameter = generic.parameters[i];
    const bool is_known = unification.types()[i] != generic.placeholders[i];
    if (!is_known && parameter.default_type == nullptr) {
      if (unknown != nullptr) *unknown = parameter.name.text;
      return std::nullopt;
    }
    types.push_back(is_known ? unification.types()[i]
                             : ResolveWith(generic, types, parameter.default_type));
  }
  return types;
}

// The parts of a literal are matched one by one, so that they can be widened.
void Checker::Unify(Unification& unification, const Type* pattern, const Expr* value) {
  const auto* literal = value->As<typed::Literal>();
  if (!unification.IsOpen(pattern) || unification.IsSettled(pattern)) return;
  if (literal != nullptr && literal->shape == Shape::kClosure) {
    const syntax::Function& closure = static_cast<const PendingClosure*>(literal)->syntax->function;
    const std::span<const Parameter> wanted = WithoutOptional(pattern)->parameters;
    for (size_t i = 0; i < std::min(wanted.size(), closure.parameters.size()); ++i) {
      if (closure.parameters[i].type != nullptr)
        unification.Match(wanted[i].type, Resolve(closure.parameters[i].type));
    }
    return;
  }
  // Elements of several types make a list of dyn.
  const Type* element = pattern->Is(TypeKind::kList) ? pattern->element : nullptr;
  if (literal != nullptr && literal->shape == Shape::kBrackets && element != nullptr &&
      element->Is(TypeKind::kVariant) && element->cases.empty()) {
    const Type* list = InferredType(value);
    return unification.Match(element, list != nullptr ? list->element : nullptr);
  }
  bool has_matched = false;
  for (size_t i = 0; literal != nullptr && i < literal->parts.size(); ++i) {
    const Type* part = TypeOfPart(*literal, i, WithoutOptional(pattern));
    if (part != nullptr) Unify(unification, part, literal->parts[i]);
    has_matched |= part != nullptr;
  }
  if (!has_matched) unification.Match(pattern, InferredType(value));
}

// Null after an error. It does not count as a use.
Instantiation* Checker::Instantiate(Generic& generic, const TypeList& types, Span span) {
  if (std::ranges::any_of(types, IsError)) return nullptr;
  if (const auto known = generic.instantiations.find(types); known != generic.instantiations.end())
    return known->second;
  const Instantiation* user = at_.scope->instantiation();
  const int depth = user != nullptr ? user->depth + 1 : 0;
  std::string name = NameOf(generic, types);
  backlog_.is_endless |= depth > kMaxDepth || name.size() > kMaxNameBytes ||
                         generic.instantiations.size() >= kMaxInstantiations;
  if (backlog_.is_endless && (user != nullptr || name.size() > kMaxNameBytes)) {
    Error(span, kEndlessInstantiation, ShownName(generic));
    return nullptr;
  }
  Instantiation& made =
      instantiations_.emplace_back(Instantiation{std::move(name), &generic, types, depth});
  generic.instantiations[types] = &made;
  Define(made, generic);
  return &made;
}

// Declares it. Bodies, and the members of a class, wait until they are used.
void Checker::Define(Instantiation& instantiation, Generic& generic) {
  Scope& scope = scopes_.emplace_front(generic.scope, &instantiation);
  Bind(generic, instantiation.arguments, scope, arena_);
  const ScopedPosition inside(*this, {generic.unit, &scope, at_.body, generic.owner});
  for (size_t i = 0; index_ != nullptr && i < generic.parameters.size(); ++i) {
    const syntax::Identifier& name = generic.parameters[i].name;
    NoteDeclaration(name.span, Home({{}, name}));
  }
  if (const auto* declaration = generic.syntax->As<syntax::FunDecl>()) {
    Callable* callable = NewCallable(*declaration, generic.owner);
    callable->instantiation = &instantiation;
    instantiation.meaning = callable;
    ResolveSignature(*callable);
    const Native* native = callable->function->native;
    if (native == nullptr || native->objection == nullptr) return;
    if (const std::string why = native->objection(instantiation.arguments[0], ""); !why.empty())
      Error(generic.name.span, kObjection, why);
    return;
  }
  WhileDeclaring([&] {
    if (const auto* declaration = generic.syntax->As<syntax::TypeDecl>()) {
      Definition* definition = NewDefinition(*declaration, instantiation.name);
      instantiation.meaning = definition;
      if (definition->own != nullptr)
        declarations_.instantiations[definition->own] = &instantiation;
      return;
    }
    Class* type = NewClass(*generic.syntax->As<syntax::ClassDecl>(), instantiation.name);
    type->is_lazy = true;
    instantiation.meaning = type;
    declarations_.instantiations[type->type] = &instantiation;
    ResolveParent(*type);
  });
}

const Type* Checker::InstantiateType(Generic& generic, const std::optional<TypeList>& types,
                                     Span span) {
  Instantiation* made = types ? Instantiate(generic, *types, span) : nullptr;
  if (made == nullptr) return &kErrorType;
  NoteUse(*made, span);
  if (auto* const* type = std::get_if<Class*>(&made->meaning)) return (*type)->type;
  return TypeOf(*std::get<Definition*>(made->meaning));
}

// `callable` for these arguments. Null if they do not tell its types.
Callable* Checker::Specialize(Callable& callable, const Arguments& arguments, bool reports) {
  if (callable.generic == nullptr) {
    if (arguments.type_arguments.empty()) return &callable;
    if (reports) Error(arguments.span, kNotGeneric, arguments.name);
    return nullptr;
  }
  Generic& generic = *callable.generic;
  std::optional<TypeList> types;
  if (arguments.type_arguments.empty()) {
    Few<const syntax::TypeName*> written;
    for (const auto& parameter : callable.syntax->function.parameters)
      written.push_back(parameter.type);
    Values values = arguments.values;
    if (arguments.receiver != nullptr && callable.owner == nullptr)
      values.insert(values.begin(), arguments.receiver);
    std::string_view unknown;
    types = InferTypes(generic, {written.data(), written.size()}, values, &unknown);
    if (!types && reports) {
      Error(arguments.span, kTypeNotInferred, arguments.name, unknown);
      if (!values.empty() || !written.empty()) {
        Advise(arguments.span,
               fmt::format("it takes {}; give it that, or write the types out: {}<...>",
                           Describe(Few<Callable*>{&callable}), arguments.name));
      }
    }
  } else {
    types = WrittenTypes(generic, arguments.type_arguments, arguments.span);
  }
  Instantiation* made = types ? Instantiate(generic, *types, arguments.span) : nullptr;
  return made != nullptr ? std::get<Callable*>(made->meaning) : nullptr;
}

void Checker::NoteUse(Instantiation& instantiation, Span span) {
  Instantiation* user = at_.scope->instantiation();
  std::vector<Instantiation::Use>& uses = user != nullptr ? user->uses : backlog_.unit->uses;
  if (user != &instantiation && (uses.empty() || uses.back().used != &instantiation))
    uses.push_back({&instantiation, &at_.unit->source, span});
}

void Checker::Try(Generic& generic) {
  // What a class inherits would be unknown too.
  const auto* declaration = generic.syntax->As<syntax::ClassDecl>();
  if (declaration != nullptr && declaration->parent != nullptr &&
      !declaration->parent->arguments.empty()) {
    return;
  }
  Instantiation& trial = instantiations_.emplace_back(
      Instantiation{.name = std::string(generic.name.text),
                    .generic = &generic,
                    .arguments = TypeList(generic.parameters.size(), &kErrorType),
                    .is_trial = true});
  Define(trial, generic);
  if (auto* const* callable = std::get_if<Callable*>(&trial.meaning)) CheckBody(**callable);
  auto* const* type = std::get_if<Class*>(&trial.meaning);
  if (type == nullptr) return;
  const ScopedPosition inside(*this, {generic.unit, &(*type)->scope, at_.body});
  UseClass((*type)->type, generic.name.span);
  for (auto [name, method] : (*type)->own_methods) {
    for (; method != nullptr; method = method->next_overload) {
      if (method->generic == nullptr) NoteUse(*method, generic.name.span);
    }
  }
}

}  // namespace fw::sema
