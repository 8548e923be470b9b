// The methods of lists and maps. A few are instructions. The rest are generic functions of the
// standard module `builtin`.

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

const Expr* Checker::CallCollectionMethod(const Arguments& arguments) {
  constexpr std::string_view kChanging[] = {"push",    "pushAll",  "pop",    "insert",
                                            "remove",  "removeAt", "clear",  "getOrPut",
                                            "reverse", "sort",     "sortBy", "sortByKey"};
  if (std::ranges::count(kChanging, arguments.name) > 0)
    NoteChanged(arguments.receiver, arguments.span);
  if (const Expr* primitive = CallPrimitive(arguments)) return primitive;
  const Type* type = arguments.receiver->type;
  if (type->Is(TypeKind::kMap) && arguments.name == "get" && arguments.values.size() == 2) {
    const Expr* error = Error(arguments.span, kArgumentCount, "get", "2 arguments", "a key");
    Advise(arguments.span, "write 'get(key) ?\? otherwise'");
    return error;
  }
  const std::string name =
      std::string(type->Is(TypeKind::kMap) ? "map_" : "list_").append(arguments.name);
  if (Callable* method = StandardFunction(kBuiltinModule, name))
    return CallFunction(*method, arguments);
  return Suggest(Error(arguments.span, kMethodNotFound, Spell(type), arguments.name),
                 {arguments.name, arguments.span}, type);
}

}  // namespace fw::sema
