// Classes: inheritance, methods, fields and `new`.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

using State = Class::State;

std::span<const Parameter> WrittenParameters(const Callable& method) {
  return method.function->type->parameters.subspan(1);
}

bool SameParameters(const Callable& a, const Callable& b) {
  return std::ranges::equal(WrittenParameters(a), WrittenParameters(b), SameType, &Parameter::type,
                            &Parameter::type);
}

// No call could tell them apart, since a dyn fits any primitive.
bool AreAmbiguous(const Callable& a, const Callable& b) {
  if (a.generic != nullptr || b.generic != nullptr) return false;
  const auto alike = [](const Type* x, const Type* y) {
    const bool has_dyn = x->Is(TypeKind::kDyn) || y->Is(TypeKind::kDyn);
    return !IsError(x) &&
           (SameType(x, y) || (has_dyn && IsPrimitiveOrDyn(x) && IsPrimitiveOrDyn(y)));
  };
  return std::ranges::equal(WrittenParameters(a), WrittenParameters(b), alike, &Parameter::type,
                            &Parameter::type);
}

// Whether a caller of `inherited` can be given `method` as it is.
bool CanStandIn(const Type* method, const Type* inherited) {
  const auto fits = [](const Type* a, const Type* b) { return SameType(a, b) || IsSubclass(a, b); };
  return std::ranges::equal(method->results, inherited->results, fits) &&
         std::ranges::equal(method->parameters, inherited->parameters, {}, &Parameter::is_inout,
                            &Parameter::is_inout);
}

template <class Visit>
void ForEachFieldDeclaration(const Class& type, Visit visit) {
  for (const syntax::Stmt* member : type.syntax->members) {
    if (const auto* declaration = member->As<syntax::VarDecl>()) visit(*declaration);
  }
}

const ClassField* FindField(const Class* type, std::string_view name) {
  for (; type != nullptr; type = type->parent) {
    const Symbol* symbol = type->scope.FindHere(name);
    if (symbol != nullptr && symbol->As<ClassField>() != nullptr) return symbol->As<ClassField>();
  }
  return nullptr;
}

Place PlaceOf(const ClassField& member, std::string_view name) {
  return {&member.owner->unit->source, member.owner->scope.FindHere(name)->span};
}

Callable* HookOf(const Class& type, std::string_view hook, std::string_view field) {
  if (!type.unit->source.is_standard()) return nullptr;
  const auto found = type.own_methods.find(fmt::format("_{}_{}", hook, field));
  return found != type.own_methods.end() ? found->second : nullptr;
}

}  // namespace

Class* Checker::NewClass(const syntax::ClassDecl& declaration, std::string_view name) {
  Type* type = types_.Declare(TypeKind::kClass, name);
  Class& declared = classes_.emplace_back(Class{{type}, &declaration, Scope(at_.scope), at_.unit});
  declaring_.classes.push_back(declarations_.classes[type] = &declared);
  hoisted_[&declaration] = &declared;
  if (at_.unit->source.is_standard()) types_.Publish(type);
  type->native_state = at_.unit->natives.StateOf(type->name);
  type->is_result = at_.unit->source.is_standard() && type->name == "Err::Result";
  const ScopedPosition inside(*this, {at_.unit, &declared.scope, at_.body});
  DeclareTypeNames(declaration.members);
  return &declared;
}

// The class of `type`, or null, for code that needs its members.
Class* Checker::UseClass(const Type* type, Span span) {
  Class* used = ClassOf(type);
  for (Class* each = used; each != nullptr; each = each->parent) {
    if (!each->is_lazy) continue;
    NoteUse(*each->scope.instantiation(), span);
    if (std::exchange(each->is_used, true)) continue;
    DeclareMethods(*each, 0);
    backlog_.classes.push_back(each);
  }
  return used;
}

void Checker::ResolveParent(Class& type) {
  if (type.syntax->parent == nullptr || std::exchange(type.has_resolved_parent, true)) return;
  const ScopedPosition inside(*this, {type.unit, type.scope.parent(), at_.body});
  const syntax::Path& path = type.syntax->parent->path;
  const Symbol* symbol = Lookup(path);
  const Type* named = symbol != nullptr ? TypeNamed(*symbol, *type.syntax->parent) : nullptr;
  Class* parent = ClassOf(named);
  int depth = 0;
  for (const Class* above = parent; above != nullptr && depth < syntax::kMaxDepth;
       above = above->parent) {
    depth = above == &type ? syntax::kMaxDepth : depth + 1;
  }
  if (symbol == nullptr) {
    Unknown(path.name, kParentNotFound, path.name.text);
  } else if (parent == nullptr) {
    if (!IsError(named)) Error(path.name.span, kParentNotAClass, path.name.text);
  } else if (depth == syntax::kMaxDepth) {
    Error(path.name.span, kCircularInheritance, type.syntax->name.text);
  } else {
    type.base = type.parent = parent;
    type.type->parent = parent->type;
    return;
  }
  at_.unit->may_lack_names = true;
}

void Checker::DeclareMethods(Class& type, int depth) {
  if (type.state != State::kDeclared) return;
  type.state = State::kHasMethods;
  const ScopedPosition inside(*this, {type.unit, &type.scope, at_.body, &type});
  if (depth == syntax::kMaxDepth) {
    Error(type.syntax->name.span, kCircularInheritance, type.syntax->name.text);
    type.parent = nullptr;
  }
  if (type.parent != nullptr) {
    DeclareMethods(*type.parent, depth + 1);
    UseClass(type.parent->type, type.syntax->parent->span);
    type.methods = type.parent->methods;
    type.to_string = type.parent->to_string;
  }
  for (const syntax::Stmt* member : type.syntax->members) {
    if (const auto* method = member->As<syntax::FunDecl>()) DeclareMethod(type, *method);
  }
}

void Checker::DeclareMethod(Class& type, const syntax::FunDecl& declaration) {
  const auto [name, span] = declaration.name;
  Callable* method = DeclareCallable(declaration, &type);
  NoteDeclaration(span, type.type);
  if (type.is_lazy && method->generic == nullptr) {
    const Instantiation& whole = *type.scope.instantiation();
    method->instantiation =
        &instantiations_.emplace_back(Instantiation{.name = std::string(method->function->name),
                                                    .depth = whole.depth,
                                                    .is_trial = whole.is_trial,
                                                    .meaning = method});
    method->scope = &scopes_.emplace_front(&type.scope, method->instantiation);
    method->function->is_unused = true;
  }
  Callable** link = &type.own_methods[name];
  for (; *link != nullptr; link = &(*link)->next_overload) {
    if (AreAmbiguous(**link, *method)) {
      Error(span, kFunctionAlreadyDeclared, name);
      return;
    }
  }
  *link = method;
  if (name == "init") return;
  const Few<Callable*> inherited = MethodsOf(type.parent, name);
  if (!inherited.empty() && (method->generic != nullptr || inherited[0]->generic != nullptr)) {
    Error(span, kGenericOverride, name);
    return;
  }
  if (method->generic != nullptr) return;
  Override(type, *method);
  const Type* signature = method->function->type;
  if (name == "toString" && signature->parameters.size() == 1 && signature->results.size() == 1 &&
      signature->results[0] == &kStrType &&
      (declaration.function.body || method->function->native)) {
    type.to_string = method->function;
    NoteUse(*method, span);
  }
}

// Gives the method the number of the one that it overrides, or else a new one.
void Checker::Override(Class& type, Callable& method) {
  const auto [name, span] = method.syntax->name;
  typed::Function* function = method.function;
  for (Callable* inherited : MethodsOf(type.parent, name)) {
    if (inherited->generic != nullptr || !SameParameters(*inherited, method)) continue;
    const Type* signature = inherited->function->type;
    const int number = inherited->function->method_number;
    if (!std::ranges::equal(function->type->results, signature->results, IsAssignable)) {
      Error(span, kOverrideMismatch, name, inherited->function->name);
      break;
    }
    inherited->function->is_overridden = true;
    if (index_ != nullptr)
      NoteNamesakes({function->source, span},
                    {&inherited->unit->source, inherited->function->span});
    NoteUse(*inherited, span);
    NoteUse(method, span);
    if (CanStandIn(function->type, signature)) {
      function->method_number = number;
      type.methods[number] = function;
      return;
    }
    // Callers of the inherited one reach it through a forwarder that itself dispatches.
    function->method_number = static_cast<int>(type.methods.size());
    type.methods.push_back(function);
    type.methods[number] = NewForwarder(signature, function, nullptr, span);
    return;
  }
  function->method_number = static_cast<int>(type.methods.size());
  type.methods.push_back(function);
}

// The nearest class's come first.
Few<Callable*> Checker::MethodsOf(const Class* type, std::string_view name) const {
  Few<Callable*> methods;
  for (; type != nullptr; type = type->parent) {
    const auto found = type->own_methods.find(name);
    if (found == type->own_methods.end() || IsPrivate(name, type->unit)) continue;
    for (Callable* method = found->second; method != nullptr; method = method->next_overload) {
      methods.push_back(method);
    }
  }
  return methods;
}

// Put off until a field is needed, since an inferred one may depend on the globals above the class.
// Fails if the type of one of its own fields is asking.
bool Checker::LayOut(Class& type) {
  if (type.state >= State::kLayingOut) return type.state == State::kLaidOut;
  if (type.parent != nullptr && !LayOut(*type.parent)) return false;
  type.state = State::kLayingOut;
  // An inferred field's value is checked here only for its type, and sees the fields above it.
  Body scratch{NewFunction("", {}, types_.FunctionOf({}, {}))};
  Scope& with_self = scopes_.emplace_front(&type.scope);
  const ScopedPosition inside(*this, {type.unit, &type.scope, &scratch, &type});
  at_.self = NewVariable("self", type.type);
  with_self.Add(arena_.New<Symbol>("self", at_.self));
  std::vector<Field> fields;
  std::vector<ClassField*> members;
  ForEachFieldDeclaration(type, [&](const syntax::VarDecl& declaration) {
    for (size_t i = 0; i < declaration.bindings.size(); ++i) {
      const syntax::Identifier& name = declaration.bindings[i].name;
      at_.scope = &with_self;
      const Type* field_type = FieldType(declaration, i);
      at_.scope = &type.scope;
      auto* member = arena_.New<ClassField>(&type, arena_.New<Field>(name.text, field_type),
                                            declaration.is_const);
      member->will_get = HookOf(type, "willGet", name.text);
      member->will_set = HookOf(type, "willSet", name.text);
      Declare(name, member);
      const ClassField* inherited = FindField(type.parent, name.text);
      if (inherited != nullptr && SameType(inherited->field->type, field_type) &&
          !IsPrivate(name.text, inherited->owner->unit)) {
        if (index_ != nullptr)
          NoteNamesakes({&type.unit->source, name.span}, PlaceOf(*inherited, name.text));
        member->field = inherited->field;
        member->will_get = inherited->will_get;
        member->will_set = inherited->will_set;
      } else {
        fields.push_back({name.text, field_type});
        members.push_back(member);
      }
    }
  });
  types_.SetFields(type.type, fields);
  types_.LayOut(type.type);
  for (size_t i = 0; i < members.size(); ++i) members[i]->field = &type.type->fields[i];
  if (type.type->layout.element_size > kMaxValueBytes) {
    Error(type.syntax->name.span, kTypeTooLarge, type.type->name);
  }
  type.state = State::kLaidOut;
  return true;
}

typed::Observers Checker::ObserversOf(const ClassField& member, Span span) {
  const auto use = [&](Callable* observer) -> typed::Function* {
    if (observer == nullptr) return nullptr;
    NoteUse(*observer, span);
    return observer->function;
  };
  return {use(member.will_get), use(member.will_set)};
}

const Type* Checker::FieldType(const syntax::VarDecl& declaration, size_t index) {
  const auto& [name, type] = declaration.bindings[index];
  if (!declaration.is_inferred) return Resolve(type);
  if (index >= declaration.values.size())
    return Error(name.span, kCannotInfer, fmt::format("'{}'", name.text))->type;
  return Infer(Untyped(declaration.values[index]))->type;
}

const Expr* Checker::FieldOf(const Expr* object, const syntax::Identifier& name) {
  const Field* field = nullptr;
  bool is_const = false;
  typed::Observers observers;
  Place declaration;
  if (object->type->Is(TypeKind::kRecord)) {
    field = FindRecordField(object->type, name.text);
    if (field != nullptr && index_ != nullptr) declaration = DeclarationOf(*field);
  } else if (Class* type = UseClass(object->type, name.span)) {
    const bool is_complete = LayOut(*type);
    const ClassField* member = FindField(type, name.text);
    if (member == nullptr && !is_complete) {
      return Error(name.span, kCannotInfer, "a field that uses a later one");
    }
    if (member != nullptr && !IsPrivate(name.text, member->owner->unit)) {
      field = member->field;
      if (index_ != nullptr) declaration = PlaceOf(*member, name.text);
      observers = ObserversOf(*member, name.span);
      is_const = member->is_const && !(at_.body->is_init && at_.in_class == member->owner);
    }
  }
  if (field == nullptr) return nullptr;
  NoteMeaning(name.span, declaration.source, declaration.span);
  return build_.Expr<typed::FieldRef>(name.span, field->type, object, field, is_const, observers);
}

void Checker::CheckClass(Class& type) {
  const ScopedPosition inside(*this, {type.unit, &type.scope, at_.body, &type});
  LayOut(type);
  BuildInitializer(type);
  Instantiation* generic = type.scope.instantiation();
  (generic != nullptr ? generic->classes : type.unit->classes).push_back(&type);
  for (const syntax::Stmt* member : type.syntax->members) {
    if (member->Is<syntax::FunDecl>() && !type.is_lazy) CheckUnlessLazy(*member);
  }
}

void Checker::BuildInitializer(Class& type) {
  const Span span = type.syntax->name.span;
  const Parameter self{type.type};
  Body body{.function = NewFunction(type.type->name, span, types_.FunctionOf({&self, 1}, {})),
            .is_init = true};
  const ScopedPosition inside(*this, {type.unit, &type.scope, &body, &type});
  const NestedScope scope(*this);
  at_.self = NewVariable("self", type.type);
  at_.scope->Add(arena_.New<Symbol>("self", at_.self, &at_.unit->source, span));
  Statements statements;
  ForEachFieldDeclaration(
      type, [&](const auto& declaration) { InitializeFields(declaration, statements); });
  type.initializer_reads_self = at_.self->uses > 0;
  if (statements.empty()) return;
  body.function->parameters = arena_.Copy(std::array{at_.self});
  body.function->body = build_.Block(span, statements);
  type.initializer = body.function;
}

void Checker::InitializeFields(const syntax::VarDecl& declaration, Statements& out) {
  Values values;
  for (const syntax::Expr* value : declaration.values) {
    declaration.bindings.size() > 1 ? Spread(Untyped(value), values, out)
                                    : values.push_back(Untyped(value));
  }
  if (values.size() > declaration.bindings.size()) {
    Error(declaration.span, kTooManyInitializers, values.size(),
          Counted(declaration.bindings.size(), "name"));
  }
  for (size_t i = 0; i < declaration.bindings.size(); ++i) {
    const syntax::Identifier& name = declaration.bindings[i].name;
    const Expr* place =
        FieldOf(build_.Expr<typed::VariableRef>(name.span, at_.self->type, at_.self), name);
    if (place == nullptr) continue;
    const Type* type = place->type;
    if (i < values.size()) {
      Store(place, Initializer(values[i], type), out);
    } else if (type->Is(TypeKind::kRecord) || FieldNeedsDefault(type)) {
      Store(place, build_.Expr<typed::Default>(name.span, type), out);
    }
  }
}

// Null if `symbol` is not a type. The arguments of its `init` may tell the types of a generic
// class.
const Type* Checker::CreatedType(const Symbol& symbol, const syntax::New& creation,
                                 const Values& values) {
  auto* generic = symbol.As<Generic>();
  const auto* declaration = generic != nullptr ? generic->syntax->As<syntax::ClassDecl>() : nullptr;
  if (declaration == nullptr || !creation.type->arguments.empty())
    return TypeNamed(symbol, *creation.type);
  Few<const syntax::TypeName*> written;
  for (const syntax::Stmt* member : declaration->members) {
    const auto* init = member->As<syntax::FunDecl>();
    if (init == nullptr || init->name.text != "init" || written.size() >= values.size()) continue;
    written.clear();
    for (const auto& parameter : init->function.parameters) written.push_back(parameter.type);
  }
  std::string_view unknown;
  const std::optional<TypeList> types =
      InferTypes(*generic, {written.data(), written.size()}, values, &unknown);
  if (!types) Error(creation.type->span, kTypeNotInferred, symbol.name, unknown);
  return InstantiateType(*generic, types, creation.type->span);
}

const Expr* Checker::Check(const syntax::New& creation) {
  const syntax::Path& path = creation.type->path;
  const auto& [module, name] = path;
  const Symbol* symbol = Lookup(path);
  Arguments arguments = CheckArguments(name, creation.arguments);
  if (LacksModule(path)) return Unknown(module, kModuleNotFound, module.text);
  const Type* named =
      symbol != nullptr ? CreatedType(*symbol, creation, arguments.values) : nullptr;
  if (IsError(named)) return build_.Error(name.span);
  const Class* type = UseClass(named, name.span);
  if (type == nullptr) return Suggest(Unknown(name, kClassNotFound, name.text), name, Home(path));

  const Few<Callable*> inits = MethodsOf(type, "init");
  const typed::Call* call = nullptr;
  if (Callable* init = FirstAccepting(inits, arguments)) {
    call = Invoke(*init, arguments);
  } else if (!arguments.values.empty() ||
             (creation.has_parentheses && type->own_methods.contains("init"))) {
    const bool count_fits = std::ranges::any_of(inits, [&](const Callable* candidate) {
      return candidate->owner == type && candidate->defaults.size() == arguments.values.size();
    });
    if (!at_.unit->MayLack("init")) {
      count_fits
          ? Error(name.span, kInitArgumentTypes, name.text, Describe(arguments), Describe(inits))
          : Error(name.span, kInitArgumentCount, name.text,
                  Counted(arguments.values.size(), "argument"), Describe(inits));
    }
  }
  return build_.Effect<typed::New>(name.span, type->type, type, call);
}

}  // namespace fw::sema
