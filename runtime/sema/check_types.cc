// Type names, and the declarations of records.

#include <algorithm>
#include <unordered_set>

#include "runtime/sema/checker.h"

namespace fw::sema {
namespace {

using syntax::TokenKind;

bool IsNothing(const syntax::TypeName* name) {
  const auto* primitive = name->As<syntax::PrimitiveType>();
  return primitive != nullptr && primitive->keyword == TokenKind::kNthg;
}

}  // namespace

// Declares records and classes together, so that they may name one another in any order.
void Checker::DeclareTypes(syntax::Stmts statements) {
  Few<Record*> records;
  Few<Class*> classes;
  DeclareTypeNames(statements, records, classes);
  for (Class* type : classes) ResolveParent(*type);
  for (Class* type : classes) {
    for (const Class* above = type->parent; above != nullptr; above = above->parent)
      type->type->is_result |= above->type->is_result;
  }
  defers_size_checks_ = true;
  for (Record* record : records) ResolveFields(*record);
  defers_size_checks_ = false;
  for (Record* record : records) LayOut(*record, 0);
  for (Class* type : classes) DeclareMethods(*type, 0);
}

void Checker::DeclareTypeNames(syntax::Stmts statements, Few<Record*>& records,
                               Few<Class*>& classes) {
  for (const syntax::Stmt* statement : statements) {
    if (const auto* declaration = statement->As<syntax::TypeDecl>()) {
      Type* type = types_.Declare(TypeKind::kRecord, QualifiedName(declaration->name.text));
      records.push_back(declarations_.records[type] =
                            arena_.New<Record>(declaration, at_.scope, type, &at_.unit->source));
      Declare(declaration->name, records.back());
    } else if (const auto* syntax = statement->As<syntax::ClassDecl>()) {
      Type* type = types_.Declare(TypeKind::kClass, QualifiedName(syntax->name.text));
      Class& declared = classes_.emplace_back(Class{{type}, syntax, Scope(at_.scope), at_.unit});
      classes.push_back(declarations_.classes[type] = &declared);
      at_.unit->classes.push_back(&declared);
      hoisted_[syntax] = &declared;
      if (at_.unit->source.is_standard()) types_.Publish(type);
      type->is_result = at_.unit->source.is_standard() && type->name == "Err::Result";
      Declare(syntax->name, &declared);
      const ScopedPosition inside(*this, {at_.unit, &declared.scope, at_.body});
      DeclareTypeNames(syntax->members, records, classes);
    }
  }
}

std::string Checker::QualifiedName(std::string_view name) const {
  const std::string_view module = at_.unit->module_name;
  return module.empty() ? std::string(name) : std::string(module).append("::").append(name);
}

void Checker::ResolveFields(Record& record) {
  const ScopedPosition inside(*this, {at_.unit, record.scope, at_.body});
  std::vector<Field> fields;
  std::unordered_set<std::string_view> names;
  for (const auto& [name, type] : record.syntax->fields) {
    if (names.insert(name.text).second) {
      fields.push_back({name.text, Resolve(type)});
    } else {
      Error(name.span, kDuplicateField, name.text);
    }
  }
  types_.SetFields(record.type, fields);
}

void Checker::LayOut(Record& record, int depth) {
  if (record.state != Record::State::kDeclared) return;
  record.state = Record::State::kLayingOut;
  const Span span = record.syntax->name.span;
  for (Field& field : record.type->fields) {
    const auto inner = declarations_.records.find(InnermostElement(field.type));
    if (!field.type->Is(TypeKind::kArray) || inner == declarations_.records.end()) continue;
    if (depth < syntax::kMaxDepth) LayOut(*inner->second, depth + 1);
    if (inner->second->state != Record::State::kLaidOut) {
      field.type = Error(span, kTypeContainsItself, Spell(inner->first))->type;
    }
  }
  types_.LayOut(record.type);
  record.state = Record::State::kLaidOut;
  if (ElementSize(record.type) > kMaxValueBytes) Error(span, kTypeTooLarge, Spell(record.type));
}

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
    if (const auto* record = symbol->As<Record>()) return record->type;
    if (const auto* type = symbol->As<Class>()) return type->type;
    if (const auto* type = symbol->As<const Type>()) return type;
    // A field or a variable may have the name of its own type.
    if (!module.text.empty() || scope->parent() == nullptr) break;
    symbol = scope->parent()->Find(member.text);
  }
  return Suggest(Unknown(member, kTypeNotFound, member.text), member, Home(name.path))->type;
}

const Type* Checker::Resolve(const syntax::ArrayType& name) {
  const Type* type = Resolve(name.element);
  for (auto size = name.sizes.rbegin(); size != name.sizes.rend() && !IsError(type); ++size) {
    const std::optional<int64_t> length = Evaluate(*size);
    if (!length || *length < 0) return Error((*size)->span, kBadArraySize)->type;
    type = types_.ArrayOf(type, std::min<int64_t>(*length, kMaxValueBytes + 1));
  }
  return defers_size_checks_ ? type : Sized(type, name.span);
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
  const Type* value = Resolve(name.value);
  if (IsError(key) || IsError(value)) return &kErrorType;
  if (!IsKeyType(key)) return Error(name.key->span, kBadKeyType, Spell(key))->type;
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
