// The methods of lists and maps. A few are instructions. The rest are functions of the standard
// module `collections`, checked anew for each type that they are used with.

#include <algorithm>

#include "runtime/sema/checker.h"

namespace fw::sema {

using Operation = typed::Primitive::Operation;

// Null if the method is not an instruction.
const Expr* Checker::CallPrimitive(const Arguments& arguments) {
  const Type* type = arguments.receiver->type;
  const bool is_map = type->Is(TypeKind::kMap);
  const auto call = [&](Operation operation, std::initializer_list<Parameter> parameters,
                        const Type* result) -> const Expr* {
    if (!CheckAgainst(types_.FunctionOf(parameters, {}), nullptr, arguments))
      return build_.Error(arguments.span);
    Values operands = {arguments.receiver};
    for (const Expr* value : arguments.values) {
      const bool is_key = is_map && operands.size() == 1;
      const Fit fit{.is_completed = type->element->Is(TypeKind::kRecord)};
      // What is stored keeps null for the record fields that it leaves out, where it can.
      operands.push_back(
          is_key ? AsKey(value, type)
                 : build_.Unshared(
                       Coerce(value, type->element, Fits(value, type->element, {}) ? Fit() : fit)));
    }
    auto* primitive =
        build_.Expr<typed::Primitive>(arguments.span, result, operation, arena_.Copy(operands));
    primitive->has_effects |= operation == Operation::kPush || operation == Operation::kPop ||
                              operation == Operation::kRemove;
    return primitive;
  };
  const std::string_view name = arguments.name;
  if (name == "length") return call(Operation::kLength, {{type}}, &kIntType);
  if (!is_map && name == "push")
    return call(Operation::kPush, {{type}, {type->element}}, &kNothingType);
  if (!is_map && name == "pop") return call(Operation::kPop, {{type}}, type->element);
  if (is_map && name == "has") return call(Operation::kHas, {{type}, {type->key}}, &kBoolType);
  if (is_map && name == "remove")
    return call(Operation::kRemove, {{type}, {type->key}}, &kBoolType);
  if (is_map && name == "getOr")
    return call(Operation::kGetOr, {{type}, {type->key}, {type->element}}, type->element);
  return nullptr;
}

// The module's functions with T, K and U bound. `result` is U.
Scope& Checker::Instantiate(const Type* collection, const Type* result) {
  Unit& module = declarations_.importer.Collections();
  const auto [entry, is_new] = instantiations_.try_emplace({collection, result}, &module.scope);
  if (!is_new) return entry->second;
  const ScopedPosition inside(*this, {&module, &entry->second, at_.body});
  Declare({"T", {}}, collection->element);
  Declare({"K", {}}, collection->key != nullptr ? collection->key : &kIntType);
  Declare({"U", {}}, result);
  DeclareFunctions(module.tree.statements[0]->As<syntax::ModuleDecl>()->statements,
                   /*are_generic=*/true);
  return entry->second;
}

const Expr* Checker::CallCollectionMethod(const Arguments& arguments) {
  if (const Expr* primitive = CallPrimitive(arguments)) return primitive;
  const Type* type = arguments.receiver->type;
  const Type* changer =
      arguments.name == "map" && !arguments.values.empty() ? arguments.values[0]->type : nullptr;
  const Type* result =
      changer != nullptr && !changer->results.empty() ? changer->results[0] : type->element;
  if (IsError(result)) return build_.Error(arguments.span);
  const std::string name =
      std::string(type->Is(TypeKind::kMap) ? "map_" : "list_").append(arguments.name);
  const Symbol* symbol = Instantiate(type, result).FindHere(name);
  if (symbol == nullptr) {
    return Suggest(Error(arguments.span, kMethodNotFound, Spell(type), arguments.name),
                   {arguments.name, arguments.span}, type);
  }

  Callable& method = *symbol->As<Callable>();
  const Expr* call = CallFunction(method, arguments);
  method.has_error |= std::exchange(method.unit->diagnostics, {}).count() > 0;
  if (!method.has_error && (arguments.name != "sort" || IsPrimitiveOrDyn(type->element)))
    return call;
  // Within the module itself, this is one more error for the script's call to find.
  return Error(arguments.span, kMethodNotForElements, arguments.name, Spell(type));
}

}  // namespace fw::sema
