#include "runtime/object/dyn.h"

#include "runtime/object/closure.h"

namespace fw {

Dyn ToDyn(const Type* type, const void* value) { return ToDyn(KindOf(type), TagOf(type), value); }

const Type* TypeOfDyn(Dyn value) {
  switch (value.tag) {
    case Tag::kInt: return &kIntType;
    case Tag::kInt8: return &kInt8Type;
    case Tag::kInt64: return &kInt64Type;
    case Tag::kBool: return &kBoolType;
    case Tag::kDeci: return &kDeciType;
    case Tag::kDeci32: return &kDeci32Type;
    case Tag::kChar: return &kCharType;
    case Tag::kNull: return &kNullType;
    case Tag::kStr: return &kStrType;
    case Tag::kObject: return TypeOfCell(value.cell());
    case Tag::kFunction: return reinterpret_cast<const ClosureShape*>(value.cell()->layout)->type;
  }
  return std::bit_cast<const Type*>(value.tag);
}

}  // namespace fw
