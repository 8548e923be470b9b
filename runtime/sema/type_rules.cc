#include "runtime/sema/type_rules.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

namespace fw::sema {
namespace {

using enum TypeKind;

bool Widens(const Type* from, const Type* to) {
  if (from->Is(kChar)) return to->Is(kStr);
  return IsNarrower(from, to) && !(from->Is(kInt64) && to->Is(kDeci32));
}

// What an array's elements and a record's fields convert to when the whole is copied. That is less
// than what a value converts to by itself. Records are checked from a work list, and a pair met
// again is taken to fit.
class Assignability {
 public:
  bool Check(const Type* from, const Type* to) {
    if (!Fits(from, to)) return false;
    while (!records_.empty()) {
      const auto [source, target] = records_.back();
      records_.pop_back();
      for (const Field& field : source->fields) {
        const Field* match = FindRecordField(target, field.name);
        if (match == nullptr || !Fits(field.type, match->type)) return false;
      }
    }
    return true;
  }

 private:
  bool Fits(const Type* from, const Type* to) {
    if (IsError(from) || IsError(to)) return true;
    if (from->Is(kNothing)) return false;
    if (from == to) return true;
    if (to->Is(kDyn)) return FitsInDyn(from) && !from->Is(kRecord);
    if (from->Is(kDyn)) return FitsInDyn(to) && !to->Is(kRecord);
    if (from->Is(kNull)) return to->Has(kIsNullable);
    if (to->Is(kOptional)) {
      from = WithoutOptional(from);
      return KindOf(to) == Kind::kDyn
                 ? Fits(from, to->element)
                 : SameType(from, to->element) || IsSubclass(from, to->element);
    }
    if (from->kind != to->kind) return Widens(from, to);
    switch (from->kind) {
      case kClass: return IsSubclass(from, to);
      case kArray:
        return from->length <= to->length && from->element->Is(kArray) == to->element->Is(kArray) &&
               Fits(from->element, to->element);
      case kRecord:
        if (assumed_.emplace(from, to).second) records_.emplace_back(from, to);
        return true;
      case kList:
      case kMap:
      case kFunction:
      case kVariant:
      case kOptional:
      case FW_SIMPLE_KINDS: return SameType(from, to);
    }
  }

  std::set<std::pair<const Type*, const Type*>> assumed_;
  std::vector<std::pair<const Type*, const Type*>> records_;
};

// A function value is adapted where only `inout` differs.
bool SameButForInout(const Type* a, const Type* b) {
  return std::ranges::equal(a->parameters, b->parameters, SameType, &Parameter::type,
                            &Parameter::type) &&
         std::ranges::equal(a->results, b->results, SameType);
}

}  // namespace

bool IsAssignable(const Type* from, const Type* to) {
  if (from == to) return !from->Is(kNothing);
  if (from->Is(kDyn) || to->Is(kDyn)) return FitsInDyn(from) && FitsInDyn(to);
  if (!from->Is(kNull) && (from->Is(kOptional) || to->Is(kOptional)))
    return IsAssignable(WithoutOptional(from), WithoutOptional(to));
  if (from->Is(kFunction) && to->Is(kFunction)) return SameButForInout(from, to);
  return Assignability().Check(from, to);
}

bool IsNarrower(const Type* a, const Type* b) {
  constexpr TypeKind kByWidth[] = {kInt8, kInt, kInt64, kDeci32, kDeci};
  return b->IsNumber() &&
         std::ranges::find(kByWidth, a->kind) < std::ranges::find(kByWidth, b->kind);
}

const Type* Wider(const Type* a, const Type* b) {
  if (SameType(a, b)) return a;
  if (a->IsNumber() && b->IsNumber()) return Widens(a, b) ? b : Widens(b, a) ? a : &kDeciType;
  if (IsPrimitiveOrDyn(a) || IsPrimitiveOrDyn(b)) return nullptr;
  if (IsAssignable(a, b)) return b;
  if (IsAssignable(b, a)) return a;
  const Type* ancestor = a->parent;
  while (ancestor != nullptr && !IsSubclass(b, ancestor)) ancestor = ancestor->parent;
  return ancestor;
}

const Type* ArithmeticType(Arithmetic operation, const Type* left, const Type* right) {
  if (!left->IsNumber() || !right->IsNumber()) return nullptr;
  const auto either = [&](TypeKind kind) { return left->Is(kind) || right->Is(kind); };
  if (left->IsInteger() && right->IsInteger()) {
    if (operation == Arithmetic::kDivide) return &kDeciType;
    return either(kInt64) ? &kInt64Type : &kIntType;
  }
  if (operation > Arithmetic::kDivide) return nullptr;
  return either(kDeci) || either(kInt64) ? &kDeciType : &kDeci32Type;
}

const Type* ComparisonType(const Type* left, const Type* right) {
  if (!left->IsNumber() || !right->IsNumber()) return left == right ? left : nullptr;
  if (left->IsInteger() == right->IsInteger()) return Wider(left, right);
  // A deci holds every int, but only dyn compares an int64 with a decimal exactly.
  return left->Is(kInt64) || right->Is(kInt64) ? &kDynType : &kDeciType;
}

}  // namespace fw::sema
