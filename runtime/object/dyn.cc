#include "runtime/object/dyn.h"

#include "runtime/object/closure.h"

namespace fw {

Dyn ToDyn(const Type* type, const void* value) {
  const Tag tag = TagOf(type);
  switch (KindOf(type)) {
    case Kind::kI8: return {tag, static_cast<uint64_t>(Read<int8_t>(value))};
    case Kind::kI32: return {tag, static_cast<uint64_t>(Read<int32_t>(value))};
    case Kind::kF32: return {tag, std::bit_cast<uint64_t>(double{Read<float>(value)})};
    case Kind::kRef: return Read<Slot>(value) == 0 ? Dyn::Null() : Dyn{tag, Read<Slot>(value)};
    case Kind::kDyn: return Read<Dyn>(value);
    default: return {tag, Read<Slot>(value)};
  }
}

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
  __builtin_unreachable();
}

}  // namespace fw
