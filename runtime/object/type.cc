#include "runtime/object/type.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

namespace fw {
namespace {

// Compares with a work list, as records may be cyclic and chains of them long.
class TypeComparison {
 public:
  bool Same(const Type* a, const Type* b) {
    if (!SameShape(a, b)) return false;
    while (!records_.empty()) {
      const auto [left, right] = records_.back();
      records_.pop_back();
      const auto same_field = [&](const Field& x, const Field& y) {
        return x.name == y.name && SameShape(x.type, y.type);
      };
      if (!std::ranges::equal(left->fields, right->fields, same_field)) return false;
    }
    return true;
  }

 private:
  bool SameShape(const Type* a, const Type* b) {
    if (a == b) return true;
    if (a->kind != b->kind) return false;
    switch (a->kind) {
      case TypeKind::kArray: return a->length == b->length && SameShape(a->element, b->element);
      case TypeKind::kOptional:
      case TypeKind::kList: return SameShape(a->element, b->element);
      case TypeKind::kMap: return SameShape(a->key, b->key) && SameShape(a->element, b->element);
      case TypeKind::kFunction: return SameSignature(a, b);
      case TypeKind::kRecord:
        if (assumed_.emplace(a, b).second) records_.emplace_back(a, b);
        return true;
      case TypeKind::kClass:
      case TypeKind::kVariant:
      case FW_SIMPLE_KINDS: return false;
    }
  }

  bool SameSignature(const Type* a, const Type* b) {
    const auto same_parameter = [&](const Parameter& x, const Parameter& y) {
      return x.is_inout == y.is_inout && SameShape(x.type, y.type);
    };
    const auto same_result = [&](const Type* x, const Type* y) { return SameShape(x, y); };
    return std::ranges::equal(a->parameters, b->parameters, same_parameter) &&
           std::ranges::equal(a->results, b->results, same_result);
  }

  std::set<std::pair<const Type*, const Type*>> assumed_;
  std::vector<std::pair<const Type*, const Type*>> records_;
};

template <class Items, class F>
std::string Join(const Items& items, F spell) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + spell(item);
  return text;
}

std::string SpellFunction(const Type* type) {
  const std::string parameters = Join(type->parameters, [](const Parameter& parameter) {
    return (parameter.is_inout ? "inout " : "") + Spell(parameter.type);
  });
  return "[(" + parameters + ") -> " +
         (type->results.empty() ? "nthg" : Join(type->results, Spell)) + "]";
}

}  // namespace

bool SameType(const Type* a, const Type* b) {
  return a == b || (a->kind == b->kind && TypeComparison().Same(a, b));
}

bool IsSubclass(const Type* type, const Type* ancestor) {
  while (type != nullptr && type != ancestor) type = type->parent;
  return type != nullptr;
}

const Field* FindRecordField(const Type* record, std::string_view name) {
  const auto found = std::ranges::lower_bound(record->fields, name, {}, &Field::name);
  return found != record->fields.end() && found->name == name ? &*found : nullptr;
}

const Type* InnermostElement(const Type* type) {
  while (type->Is(TypeKind::kArray)) type = type->element;
  return type;
}

size_t ElementSize(const Type* type) {
  return type->Is(TypeKind::kRecord) ? type->layout.element_size : FieldSize(type);
}

size_t FieldSize(const Type* type) {
  if (!type->Is(TypeKind::kArray)) return SizeOf(KindOf(type));
  constexpr size_t kCeiling = size_t{1} << 32;
  return std::min(kCeiling, type->length * std::min(kCeiling, ElementSize(type->element)));
}

bool FieldNeedsDefault(const Type* type) {
  const Type* element = InnermostElement(type);
  if (element->Is(TypeKind::kOptional)) return KindOf(element) == Kind::kDyn;
  if (element->Is(TypeKind::kRecord)) return element != type && element->needs_defaults;
  return element->IsCollection() || element->Is(TypeKind::kVariant);
}

bool AnyPart(const Type* type, bool (*holds)(const Type*)) {
  std::set<const Type*> seen;
  for (std::vector<const Type*> pending = {type}; !pending.empty();) {
    const Type* part = pending.back();
    pending.pop_back();
    if (part == nullptr || !seen.insert(part).second) continue;
    if (holds(part)) return true;
    if (part->Is(TypeKind::kClass)) continue;
    pending.insert(pending.end(), {part->element, part->key});
    pending.insert(pending.end(), part->cases.begin(), part->cases.end());
    for (const Field& field : part->fields) pending.push_back(field.type);
  }
  return false;
}

const gc::Layout* LayoutOfContents(const Type* type) {
  const Type* element = InnermostElement(type);
  return element->Is(TypeKind::kRecord) ? &element->layout : LayoutOf(KindOf(element));
}

std::string Spell(const Type* type) {
  switch (type->kind) {
    case TypeKind::kArray: {
      std::string dimensions;
      for (; type->Is(TypeKind::kArray); type = type->element) {
        dimensions += "[" + std::to_string(type->length) + "]";
      }
      return Spell(type) + dimensions;
    }
    case TypeKind::kList: return Spell(type->element) + "[]";
    case TypeKind::kMap: return "[" + Spell(type->key) + ": " + Spell(type->element) + "]";
    case TypeKind::kFunction: return SpellFunction(type);
    case TypeKind::kOptional: return Spell(type->element) + "?";
    case TypeKind::kVariant:
      return std::string((type->parent != nullptr ? type->parent : type)->name);
    case TypeKind::kClass:
    case FW_SIMPLE_KINDS: return std::string(type->name);
    case TypeKind::kRecord: {
      if (!type->name.empty()) return std::string(type->name);
      const auto spell = [](const Field& f) { return std::string(f.name) + ": " + Spell(f.type); };
      return "{" + Join(type->fields, spell) + "}";
    }
  }
}

std::string_view ConversionTo(const Type* type) {
  return std::ranges::find_if(kConversions, [&](const auto& each) { return each.second == type; })
      ->first;
}

}  // namespace fw
