// Finding what a call calls.

#include <algorithm>

#include "runtime/sema/checker.h"
#include "runtime/sema/linter.h"

namespace fw::sema {
namespace {

using enum TypeKind;
using Dispatch = typed::Call::Dispatch;

bool CanConvert(const Type* from, const Type* to) {
  if (IsError(from) || from->Is(kDyn) || (from->Is(kVariant) && to->Is(kStr))) return true;
  return from->IsPrimitive() && !(to->Is(kChar) && (from->IsDecimal() || from->Is(kBool)));
}

bool BuiltinFits(const Builtin& builtin, const Values& arguments) {
  return builtin.result->Is(kNothing) || (arguments.size() == 1 && arguments[0]->type != nullptr &&
                                          CanConvert(arguments[0]->type, builtin.result));
}

Few<Callable*> Overloads(Callable* first) {
  Few<Callable*> overloads;
  for (; first != nullptr; first = first->next_overload) overloads.push_back(first);
  return overloads;
}

}  // namespace

Checker::Arguments Checker::CheckArguments(const syntax::Identifier& callee,
                                           syntax::Exprs arguments,
                                           syntax::TypeNames type_arguments) {
  Arguments checked{callee.span, callee.text, nullptr, {}, type_arguments};
  for (const syntax::Expr* argument : arguments) checked.values.push_back(Untyped(argument));
  return checked;
}

bool Checker::ConvertsToInteger(const syntax::Path& path) {
  const Symbol* builtin = builtins_.FindHere(path.name.text);
  return builtin != nullptr && builtin->As<const Builtin>()->result->IsInteger() &&
         Lookup(path) == builtin;
}

const Expr* Checker::Check(const syntax::Call& call) {
  const syntax::Expr* callee = call.callee;
  if (const auto* member = callee->As<syntax::Member>()) return CallMember(*member, call.arguments);
  if (const auto* name = callee->As<syntax::Name>()) {
    if (call.arguments.size() != 1 || !ConvertsToInteger(name->path))
      return CallName(name->path,
                      CheckArguments(name->path.name, call.arguments, name->type_arguments));
    // It keeps only the low bits, so a constant may be of any size.
    const auto [text, span] = name->path.name;
    return CallName(name->path, {span, text, nullptr, {Subexpression(call.arguments[0])}});
  }
  if (callee->Is<syntax::Super>())
    return CallSuper(CheckArguments({"init", callee->span}, call.arguments), true);
  const Expr* function = Operand(callee);
  const Arguments arguments =
      CheckArguments({at_.unit->source.Text(callee->span), callee->span}, call.arguments);
  if (function->type->Is(kFunction) || IsError(function->type))
    return CallValue(function, arguments);
  return Error(callee->span, kNotCallable);
}

// In a method, a builtin or a function is called if it fits, and otherwise a method of that name.
const Expr* Checker::CallName(const syntax::Path& path, Arguments arguments) {
  const auto& [module, name] = path;
  if (LacksModule(path)) return Unknown(module, kModuleNotFound, module.text);
  const Symbol* symbol = Lookup(path);
  const bool is_bare = module.text.empty();
  if (is_bare && name.text == "init" && (symbol == nullptr || at_.self != nullptr)) {
    return Error(name.span, kInitCalledByName);
  }
  const bool has_method =
      is_bare && at_.self != nullptr && !MethodsOf(at_.in_class, name.text).empty();
  const Expr* value = nullptr;
  if (symbol != nullptr &&
      (symbol->As<Variable>() != nullptr || symbol->As<ClassField>() != nullptr)) {
    value = Unwrapped(UseName(*symbol, path, name.span));
    if (value->type->Is(kFunction) || IsError(value->type)) return CallValue(value, arguments);
    // A variable does not hide a function that it could not stand for.
    for (const Scope* scope = at_.scope; is_bare && scope != nullptr; scope = scope->parent()) {
      const Symbol* outer = scope->FindHere(name.text);
      if (outer != nullptr &&
          (outer->As<Callable>() != nullptr || outer->As<const Builtin>() != nullptr)) {
        symbol = outer;
        break;
      }
    }
  }
  if (const Builtin* builtin = symbol != nullptr ? symbol->As<const Builtin>() : nullptr) {
    if (!has_method || BuiltinFits(*builtin, arguments.values))
      return CallBuiltin(*builtin, arguments);
  } else if (Callable* function = symbol != nullptr ? symbol->As<Callable>() : nullptr) {
    if (!has_method || FirstAccepting(Overloads(function), arguments) != nullptr) {
      return CallFunction(*function, arguments);
    }
  }
  if (has_method) {
    arguments.receiver = Use(at_.self, name.span);
    return CallMethod(at_.in_class, arguments, /*dispatches=*/true);
  }
  if (symbol == nullptr)
    return Suggest(Unknown(name, kFunctionNotFound, name.text), name, Home(path));
  if (value == nullptr) return Error(name.span, kTypeCalled, name.text);
  return Error(name.span, kNotAFunction, name.text, Spell(value->type));
}

const Expr* Checker::CallMember(const syntax::Member& member, syntax::Exprs written) {
  if (const Expr* made = CaseNamed(member, &written)) return made;
  const bool is_super = member.object->Is<syntax::Super>();
  const Expr* object = is_super ? nullptr : Untyped(member.object);
  Arguments arguments = CheckArguments(member.name, written, member.type_arguments);
  if (arguments.name == "init") return Error(arguments.span, kInitCalledByName);
  if (is_super) return CallSuper(arguments, /*is_init=*/false);
  object = Unwrapped(object->Is<typed::Literal>() ? Infer(object) : object);
  const Type* type = object->type;
  if (IsError(type)) return object;
  NoteName(member.name.span, type);
  const Class* receiver = UseClass(type, member.name.span);
  if (MethodsOf(receiver, arguments.name).empty()) {
    const Expr* field = FieldOf(object, member.name);
    if (field != nullptr && (WithoutOptional(field->type)->Is(kFunction) || IsError(field->type)))
      return CallValue(Unwrapped(field), arguments);
  }
  arguments.receiver = object;
  if (receiver != nullptr) return CallMethod(receiver, arguments, /*dispatches=*/true);
  if (type->IsCollection() || (type->Is(kArray) && arguments.name == "length"))
    return CallCollectionMethod(arguments);
  if (type->Is(kChar)) arguments.receiver = build_.Convert(object, &kStrType);
  if (const Expr* call = arguments.receiver->type->Is(kStr) ? CallTextMethod(arguments) : nullptr)
    return call;
  return Suggest(Error(arguments.span, kNotAnObject, Spell(type), arguments.name), member.name,
                 type);
}

const Expr* Checker::CallSuper(const Arguments& arguments, bool is_init) {
  if (at_.self == nullptr || (is_init && !at_.body->is_init))
    return Error(arguments.span, kSuperOutsideInit);
  if (at_.in_class->parent == nullptr) return Unknown({"super", arguments.span}, kSuperOutsideInit);
  if (!is_init) NoteName(arguments.span, at_.in_class->parent->type);
  Arguments with_self = arguments;
  with_self.receiver = Use(at_.self, arguments.span);
  return CallMethod(at_.in_class->parent, with_self, /*dispatches=*/false);
}

const Expr* Checker::CallBuiltin(const Builtin& builtin, const Arguments& arguments) {
  const bool prints = builtin.result->Is(kNothing);
  if (!arguments.type_arguments.empty()) return Error(arguments.span, kNotGeneric, builtin.name);
  if (!prints && arguments.values.size() != 1) {
    return Error(arguments.span, kArgumentCount, builtin.name,
                 Counted(arguments.values.size(), "argument"), "one");
  }
  Values values;
  for (const Expr* argument : arguments.values) {
    const Expr* value = WithDefaultType(argument);
    const Type* type = values.emplace_back(prints ? value : Unwrapped(value))->type;
    if (prints ? type->Is(kNothing) : !CanConvert(type, builtin.result)) {
      const char* wanted = prints                ? "a value"
                           : type->IsPrimitive() ? "an integer or text"
                                                 : "a primitive";
      const Expr* error =
          Error(argument->span, kArgumentMismatch, builtin.name, Spell(type), wanted);
      if (!type->IsPrimitive())
        Advise(values.back()->span, AdviceOnMismatch(values.back(), builtin.result));
      return error;
    }
  }
  if (!prints && values[0]->type->Is(kVariant)) return build_.Interpolated(values[0]);
  if (!prints) return build_.Cast(arguments.span, values[0], builtin.result);
  if (linter() != nullptr)
    linter()->SeePrint({values.data(), values.size()}, at_.body->is_top_level);
  if (builtin.name == "println")
    values.push_back(build_.Expr<typed::Text>(arguments.span, &kStrType, "\n"));
  return build_.Effect<typed::Print>(arguments.span, &kNothingType, arena_.Copy(values));
}

const Expr* Checker::CallValue(const Expr* function, const Arguments& arguments) {
  if (!arguments.type_arguments.empty()) return Error(arguments.span, kNotGeneric, arguments.name);
  if (IsError(function->type) || !CheckAgainst(function->type, nullptr, arguments))
    return build_.Error(arguments.span);
  auto* call = build_.Effect<typed::Call>(arguments.span, FirstResult(function->type),
                                          Dispatch::kValue, nullptr, function);
  Pass(*call, nullptr, arguments);
  return call;
}

// It has no overloads, so what is wrong can be said exactly.
const Expr* Checker::CallOnly(Callable& callable, const Arguments& arguments) {
  Callable* chosen = Specialize(callable, arguments, /*reports=*/true);
  return chosen != nullptr && CheckAgainst(chosen->function->type, chosen, arguments)
             ? Invoke(*chosen, arguments)
             : build_.Error(arguments.span);
}

const Expr* Checker::CallFunction(Callable& first, const Arguments& arguments) {
  if (first.next_overload == nullptr) return CallOnly(first, arguments);
  if (HasError(arguments)) return build_.Error(arguments.span);
  // A dyn argument goes to a dyn parameter if it can, so that a decimal in it is not truncated.
  Few<Callable*> overloads = Overloads(&first);
  std::ranges::stable_partition(overloads, [&](const Callable* overload) {
    if (overload->generic != nullptr) return true;
    const std::span<const Parameter> parameters =
        overload->function->type->parameters.subspan(arguments.receiver != nullptr ? 1 : 0);
    for (size_t i = 0; i < std::min(parameters.size(), arguments.values.size()); ++i) {
      if (arguments.values[i]->type == &kDynType && parameters[i].type != &kDynType) return false;
    }
    return true;
  });
  if (Callable* chosen = FirstAccepting(overloads, arguments)) return Invoke(*chosen, arguments);
  return Error(arguments.span, kNoOverload, arguments.name, Describe(arguments),
               Describe(overloads));
}

const Expr* Checker::CallMethod(const Class* type, const Arguments& arguments, bool dispatches) {
  const syntax::Identifier name{arguments.name, arguments.span};
  const Few<Callable*> methods = MethodsOf(type, name.text);
  if (methods.empty()) {
    return Suggest(Unknown(name, kMethodNotFound, type->type->name, name.text), name, type->type);
  }
  NoteMeaning(name.span, &methods[0]->unit->source, methods[0]->syntax->name.span);
  if (methods.size() == 1 && methods[0]->generic != nullptr)
    return CallOnly(*methods[0], arguments);
  Callable* method = FirstAccepting(methods, arguments);
  if (method == nullptr && HasError(arguments)) return build_.Error(arguments.span);
  if (method == nullptr)
    return Unknown(name, kNoOverload, name.text, Describe(arguments), Describe(methods));
  typed::Call* call = Invoke(*method, arguments);
  if (!dispatches) call->dispatch = Dispatch::kDirect;
  return call;
}

}  // namespace fw::sema
