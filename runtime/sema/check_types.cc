// Types as they are written.

#include <algorithm>

#include "runtime/object/keys.h"
#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

using syntax::TokenKind;

bool IsNothing(const syntax::TypeName* name) {
  const auto* primitive = name->As<syntax::PrimitiveType>();
  return primitive != nullptr && primitive->keyword == TokenKind::kNthg;
}

}  // namespace

// Where no type is written, it is dyn.
const Type* Checker::Resolve(const syntax::TypeName* name) {
  if (name == nullptr) return &kDynType;
  return name->Visit([this](const auto& kind) { return Resolve(kind); });
}

const Type* Checker::Resolve(const syntax::PrimitiveType& name) {
  for (const Type* type : {&kIntType, &kStrType, &kDeciType, &kBoolType, &kInt64Type, &kCharType,
                           &kInt8Type, &kDeci32Type, &kDynType}) {
    if (type->name == syntax::Spell(name.keyword)) return type;
  }
  return Error(name.span, kNothingAsValueType)->type;
}

const Type* Checker::Resolve(const syntax::NamedType& name) {
  const auto& [module, member] = name.path;
  if (LacksModule(name.path)) return Unknown(module, kModuleNotFound, module.text)->type;
  const Symbol* symbol = Lookup(name.path);
  for (const Scope* scope = at_.scope; symbol != nullptr; scope = scope->parent()) {
    NoteMeaning(member.span, symbol->source, symbol->span);
    if (const Type* type = TypeNamed(*symbol, name)) return type;
    // A field or a variable may have the name of its own type.
    if (!module.text.empty() || scope->parent() == nullptr) break;
    symbol = scope->parent()->Find(member.text);
  }
  if (module.text.empty() && member.text == "Template") return types_.Template();
  return Suggest(Unknown(member, kTypeNotFound, member.text), member, Home(name.path))->type;
}

// Null if `symbol` is not a type.
const Type* Checker::TypeNamed(const Symbol& symbol, const syntax::NamedType& name) {
  if (auto* generic = symbol.As<Generic>())
    return InstantiateType(*generic, WrittenTypes(*generic, name.arguments, name.span), name.span);
  const Type* type = symbol.As<Definition>() != nullptr ? TypeOf(*symbol.As<Definition>())
                     : symbol.As<Class>() != nullptr    ? symbol.As<Class>()->type
                                                        : symbol.As<const Type>();
  if (type == nullptr || name.arguments.empty()) return type;
  return Error(name.span, kNotGeneric, symbol.name)->type;
}

const Type* Checker::Resolve(const syntax::OptionalType& name) {
  return OptionalOf(Resolve(name.element), name.span);
}

const Type* Checker::OptionalOf(const Type* element, Span span) {
  if (IsError(element)) return element;
  return FitsInDyn(element) ? types_.OptionalOf(element)
                            : Error(span, kBadOptional, Spell(element))->type;
}

const Type* Checker::Resolve(const syntax::ArrayType& name) {
  const Type* type = Resolve(name.element);
  for (auto size = name.sizes.rbegin(); size != name.sizes.rend() && !IsError(type); ++size) {
    const std::optional<int64_t> length = Evaluate(*size);
    if (!length || *length < 0) return Error((*size)->span, kBadArraySize)->type;
    type = types_.ArrayOf(type, std::min<int64_t>(*length, kMaxValueBytes + 1));
  }
  return declaring_.depth > 0 ? type : Sized(type, name.span);
}

const Type* Checker::Sized(const Type* type, Span span) {
  return ElementSize(type) <= kMaxValueBytes ? type : Error(span, kTypeTooLarge, Spell(type))->type;
}

const Type* Checker::Resolve(const syntax::ListType& name) {
  const Type* element = Resolve(name.element);
  return IsError(element) ? element : types_.ListOf(element);
}

const Type* Checker::Resolve(const syntax::MapType& name) {
  const Type* key = Resolve(name.key);
  return MapOf(key, Resolve(name.value), name.key->span);
}

const Type* Checker::MapOf(const Type* key, const Type* value, Span span) {
  if (IsError(key) || IsError(value)) return &kErrorType;
  const bool has_fields = key->Is(TypeKind::kRecord) || key->Is(TypeKind::kVariant);
  const auto is_sound = [=, this] {
    const auto is_refused = [](const Type* part) { return !CanBeInKey(part); };
    if (IsDiscrete(key) || (has_fields && !AnyPart(key, is_refused))) return true;
    Error(span, kBadKeyType, Spell(key));
    return false;
  };
  if (has_fields && declaring_.depth > 0) {
    declaring_.checks.emplace_back([=, this, position = at_] {
      const ScopedPosition inside(*this, position);
      is_sound();
    });
  } else if (!is_sound()) {
    return &kErrorType;
  }
  return types_.MapOf(key, value);
}

const Type* Checker::Resolve(const syntax::FunctionType& name) {
  const Type* type = ResolveSignature(name.signature, /*returns_value=*/true, nullptr);
  const bool has_error = std::ranges::any_of(type->parameters, IsError, &Parameter::type) ||
                         std::ranges::any_of(type->results, IsError);
  return has_error ? &kErrorType : type;
}

// Without an arrow, the result is dyn if it `returns_value`. `self` is null but for a method.
const Type* Checker::ResolveSignature(const syntax::Signature& signature, bool returns_value,
                                      const Type* self) {
  Few<Parameter> parameters;
  if (self != nullptr) parameters.push_back({self});
  for (const syntax::Parameter& parameter : signature.parameters) {
    parameters.push_back({Resolve(parameter.type), parameter.is_inout});
  }
  Few<const Type*> results;
  if (signature.results.empty() && returns_value) results.push_back(&kDynType);
  if (signature.results.size() != 1 || !IsNothing(signature.results[0])) {
    for (const syntax::TypeName* result : signature.results) results.push_back(Resolve(result));
  }
  return types_.FunctionOf({parameters.data(), parameters.size()},
                           {results.data(), results.size()});
}

}  // namespace fw::sema
