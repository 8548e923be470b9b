#include "runtime/sema/sharing.h"

#include <algorithm>
#include <unordered_set>

#include "runtime/sema/errors.h"

namespace fw::sema {
namespace {

// Whether it is a socket, a file, a database or the like, or shows nothing but such a thing.
bool IsResource(const Type* type) {
  const auto is_handle = [](const Type* each) {
    const NativeState* state = each->native_state;
    return state != nullptr && state->bytes > 0 && state->restore == nullptr;
  };
  const auto is_private = [](const Field& field) { return field.name.starts_with('_'); };
  return is_handle(type) || (std::ranges::all_of(type->fields, is_private) &&
                             std::ranges::any_of(type->fields, is_handle, &Field::type));
}

}  // namespace

void Sharing::Check(const typed::Call& call, Diagnostics& diagnostics) {
  const auto* work =
      call.arguments.empty() ? nullptr : call.arguments.back()->As<typed::FunctionValue>();
  if (work == nullptr) return;
  if (std::exchange(sorted_calls_, calls_.size()) != calls_.size()) std::ranges::sort(calls_);
  std::unordered_set<const typed::Function*> reached = {work->function};
  for (std::vector pending = {work->function}; !pending.empty();) {
    const auto calls = std::ranges::equal_range(calls_, pending.back(), {},
                                                [](const auto& each) { return each.first; });
    pending.pop_back();
    for (const auto& [caller, callee] : calls) {
      if (reached.insert(callee).second) pending.push_back(callee);
    }
  }
  // A function that runs once may change a copy, and then return it.
  const bool may_return_copy = work->type->parameters.empty() &&
                               !std::ranges::all_of(work->type->results, &Type::IsPrimitive);
  for (const auto& [function, variable, span, access] : accesses_) {
    if (!reached.contains(function) || reached.contains(variable->owner)) continue;
    if (access == Access::kUse && IsResource(variable->type)) {
      diagnostics.Report(*function->source, span, kUsesResource, variable->name,
                         Spell(variable->type));
    } else if (access == Access::kAssignment || (access == Access::kChange && !may_return_copy)) {
      diagnostics.Report(*function->source, span, kChangesCopy, variable->name);
    }
  }
}

}  // namespace fw::sema
