#include "runtime/sema/unification.h"

#include <algorithm>

#include "runtime/sema/type_rules.h"

namespace fw::sema {

void Unification::Match(const Type* pattern, const Type* type, bool is_exact, int depth) {
  if (type == nullptr || type->Is(TypeKind::kNull) || type->Is(TypeKind::kNothing)) return;
  if (const auto found = std::ranges::find(placeholders_, pattern); found != placeholders_.end())
    return Bind(found - placeholders_.begin(), type, is_exact);
  if (pattern->Is(TypeKind::kOptional))
    return Match(pattern->element, WithoutOptional(type), is_exact, depth);
  MatchParts(pattern, WithoutOptional(type), depth);
}

void Unification::MatchParts(const Type* pattern, const Type* type, int depth) {
  constexpr int kMaxRecordDepth = 3;
  const auto match = [&](const Type* a, const Type* b) { Match(a, b, true, depth); };
  if (pattern->kind != type->kind) return;
  if (const Instantiation* open = declarations_.InstantiationOf(pattern)) {
    for (const Type* each = type; each != nullptr; each = each->parent) {
      const Instantiation* given = declarations_.InstantiationOf(each);
      if (given == nullptr || given->generic != open->generic) continue;
      for (size_t i = 0; i < open->arguments.size(); ++i)
        match(open->arguments[i], given->arguments[i]);
      return;
    }
    // A record is typed by its fields, which may be recursive.
    if (!type->Is(TypeKind::kRecord) || depth == kMaxRecordDepth) return;
    for (const Field& field : pattern->fields) {
      if (const Field* given = FindRecordField(type, field.name))
        Match(field.type, given->type, true, depth + 1);
    }
  }
  if (pattern->key != nullptr) match(pattern->key, type->key);
  if (pattern->element != nullptr) match(pattern->element, type->element);
  for (size_t i = 0; i < std::min(pattern->parameters.size(), type->parameters.size()); ++i)
    match(pattern->parameters[i].type, type->parameters[i].type);
  for (size_t i = 0; i < std::min(pattern->results.size(), type->results.size()); ++i)
    match(pattern->results[i], type->results[i]);
}

void Unification::Bind(size_t index, const Type* type, bool is_exact) {
  if (is_exact_[index] || IsOpen(type)) return;
  const bool replaces = is_exact || types_[index] == placeholders_[index];
  if (const Type* wider = replaces ? type : Wider(types_[index], type)) types_[index] = wider;
  is_exact_[index] = is_exact;
}

bool Unification::IsSettled(const Type* type) const {
  const auto found = std::ranges::find(placeholders_, type);
  return found != placeholders_.end() && is_exact_[found - placeholders_.begin()];
}

bool Unification::IsOpen(const Type* type) const {
  if (type == nullptr) return false;
  const auto is_open = [this](const Type* part) { return IsOpen(part); };
  if (const Instantiation* instantiation = declarations_.InstantiationOf(type))
    return std::ranges::any_of(instantiation->arguments, is_open);
  return std::ranges::count(placeholders_, type) > 0 || IsOpen(type->element) ||
         IsOpen(type->key) || std::ranges::any_of(type->parameters, is_open, &Parameter::type) ||
         std::ranges::any_of(type->results, is_open);
}

}  // namespace fw::sema
