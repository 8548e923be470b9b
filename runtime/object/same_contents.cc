#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <tuple>
#include <vector>

#include "runtime/object/aggregate.h"
#include "runtime/object/dyn_operators.h"
#include "runtime/object/list.h"
#include "runtime/object/map.h"

namespace fw {
namespace {

// A value in memory, or the contents of a record, array, list, map or variant.
struct Typed {
  const Type* type;
  const std::byte* address;
};

// Comparing such a value again costs less than remembering it.
bool IsSmallAndFlat(Typed value) {
  constexpr int64_t kShortList = 32;
  if (value.type->Is(TypeKind::kRecord) || value.type->Is(TypeKind::kVariant))
    return std::ranges::all_of(value.type->fields, &Type::IsPrimitive, &Field::type);
  return value.type->Is(TypeKind::kList) && value.type->element->IsPrimitive() &&
         reinterpret_cast<const AnyList*>(value.address)->length <= kShortList;
}

// Follows references with a work list. A pair met again is taken as equal, which ends cycles.
class ContentComparison {
 public:
  bool Run(Typed a, Typed b) {
    if (a.address == b.address || a.address == nullptr || b.address == nullptr) {
      return a.address == b.address;
    }
    bool same = Contents(a, b);
    while (same && !pending_.empty()) {
      const auto [left, right] = pending_.back();
      pending_.pop_back();
      same = Contents(left, right);
    }
    return same;
  }

 private:
  bool Contents(Typed a, Typed b) {
    if (a.type->kind != b.type->kind) return false;
    switch (a.type->kind) {
      case TypeKind::kRecord: return Records(a, b);
      case TypeKind::kArray: return Arrays(a, b);
      case TypeKind::kList: return Lists(a, b);
      case TypeKind::kMap: return Maps(a, b);
      case TypeKind::kVariant: return Variants(a, b);
      case TypeKind::kClass:
      case TypeKind::kOptional:
      case TypeKind::kFunction:
      case FW_SIMPLE_KINDS: return false;
    }
  }

  bool Records(Typed a, Typed b) {
    return std::ranges::equal(a.type->fields, b.type->fields, [&](const Field& x, const Field& y) {
      const Typed left{x.type, a.address + x.offset};
      const Typed right{y.type, b.address + y.offset};
      const bool is_inline = x.type->Is(TypeKind::kArray) || y.type->Is(TypeKind::kArray);
      return x.name == y.name && (is_inline ? Contents(left, right) : Values(left, right));
    });
  }

  bool Variants(Typed a, Typed b) {
    for (Typed* each : {&a, &b})
      each->type = TypeOfCell(reinterpret_cast<const gc::Cell*>(each->address));
    return a.type == b.type && Records(a, b);
  }

  bool Arrays(Typed a, Typed b) {
    if (a.type->length != b.type->length) return false;
    const bool is_inline = IsInlineElement(a.type->element) || IsInlineElement(b.type->element);
    for (size_t i = 0; i < a.type->length; ++i) {
      const Typed left{a.type->element, a.address + i * ElementSize(a.type->element)};
      const Typed right{b.type->element, b.address + i * ElementSize(b.type->element)};
      if (!(is_inline ? Contents(left, right) : Values(left, right))) return false;
    }
    return true;
  }

  bool Lists(Typed a, Typed b) {
    const auto* left = reinterpret_cast<const AnyList*>(a.address);
    const auto* right = reinterpret_cast<const AnyList*>(b.address);
    const auto element = [](const AnyList* list, int64_t index) {
      return Typed{list->element_type(), list->elements + index * SizeOf(list->element_kind())};
    };
    if (left->length != right->length) return false;
    // Integers and bools are equal when their bits are.
    if (left->element_type() == right->element_type() && left->element_kind() <= Kind::kI64 &&
        !left->element_type()->Is(TypeKind::kChar)) {
      const size_t bytes = left->length * SizeOf(left->element_kind());
      return std::equal(left->elements.get(), left->elements + bytes, right->elements.get());
    }
    for (int64_t i = 0; i < left->length; ++i) {
      if (!Values(element(left, i), element(right, i))) return false;
    }
    return true;
  }

  // The order of the entries does not count.
  bool Maps(Typed a, Typed b) {
    auto* left = std::bit_cast<AnyMap*>(a.address);
    auto* right = std::bit_cast<AnyMap*>(b.address);
    if (left->length != right->length || !SameType(a.type->key, b.type->key)) return false;
    AnyMap::Cursor cursor;
    while (AnyMap::Entry* entry = left->Next(cursor)) {
      const Slot* other = HasTextKeys(a.type) ? right->Find<Kind::kStr>(entry->key)
                                              : right->Find<Kind::kI64>(entry->key);
      if (other == nullptr ||
          !Values({a.type->element, reinterpret_cast<const std::byte*>(entry->value())},
                  {b.type->element, reinterpret_cast<const std::byte*>(other)})) {
        return false;
      }
    }
    return true;
  }

  bool Values(Typed a, Typed b) {
    const Dyn left = ToDyn(a.type, a.address);
    const Dyn right = ToDyn(b.type, b.address);
    const auto has_parts = [](Dyn value) { return value.tag == Tag::kObject || value.IsRecord(); };
    if (!has_parts(left) || !has_parts(right))
      return has_parts(left) == has_parts(right) && Equal(left, right);
    if (left.bits == right.bits && left.tag == right.tag) return true;
    a = {TypeOfDyn(left), std::bit_cast<const std::byte*>(left.bits)};
    b = {TypeOfDyn(right), std::bit_cast<const std::byte*>(right.bits)};
    if (a.type->Is(TypeKind::kClass)) return false;
    if (IsSmallAndFlat(a)) return Contents(a, b);
    if (met_.emplace(a.address, b.address, a.type).second) pending_.emplace_back(a, b);
    return true;
  }

  std::vector<std::pair<Typed, Typed>> pending_;
  boost::unordered_flat_set<std::tuple<const std::byte*, const std::byte*, const Type*>> met_;
};

}  // namespace

bool SameContents(const Type* a_type, const std::byte* a, const Type* b_type, const std::byte* b) {
  const auto is_integer = [](const Field& field) { return field.type->IsInteger(); };
  if (a_type == b_type && a_type->Is(TypeKind::kRecord) && a != nullptr && b != nullptr &&
      std::ranges::all_of(a_type->fields, is_integer)) {
    return std::ranges::all_of(a_type->fields, [&](const Field& field) {
      const Kind kind = KindOf(field.type);
      return ToDyn(kind, Tag::kInt, a + field.offset).bits ==
             ToDyn(kind, Tag::kInt, b + field.offset).bits;
    });
  }
  return ContentComparison().Run({WithoutOptional(a_type), a}, {WithoutOptional(b_type), b});
}

}  // namespace fw
