#include "runtime/foreign/c_type.h"

#include <algorithm>
#include <cstring>

#include "runtime/object/aggregate.h"
#include "runtime/object/traced.h"

namespace fw::foreign {
namespace {

// A struct that is passed by value is copied to the task's stack.
constexpr size_t kMaxStructBytes = size_t{16} << 10;

ffi_type* ScalarType(const Type* type) {
  switch (KindOf(type)) {
    case Kind::kI8: return &ffi_type_sint8;
    case Kind::kI32: return &ffi_type_sint32;
    case Kind::kI64: return &ffi_type_sint64;
    case Kind::kF32: return &ffi_type_float;
    case Kind::kF64: return &ffi_type_double;
    default: return &ffi_type_pointer;
  }
}

FaultPtr NoCType(const Type* type) { return Fail("C has no type like {}", Spell(type)); }

FaultPtr TooLarge(const Type* type) {
  return Fail("{} takes more than {} bytes", Spell(type), kMaxStructBytes);
}

}  // namespace

Result<std::unique_ptr<CType>> CType::Of(const Type* type) {
  if (type->Is(TypeKind::kArray)) return NoCType(type);
  std::unique_ptr<CType> made(new CType(type));
  std::vector<const Type*> enclosing;
  if (Result<> described = made->Describe(enclosing); !described.ok()) return described.TakeFault();
  return made;
}

Result<> CType::Describe(std::vector<const Type*>& enclosing) {
  if (type_->Is(TypeKind::kRecord)) return DescribeRecord(enclosing);
  if (type_->Is(TypeKind::kArray)) return DescribeArray();
  if (!type_->IsPrimitive()) return NoCType(type_);
  ffi_ = *ScalarType(type_);
  return {};
}

// libffi knows an array only as a struct of its elements.
Result<> CType::DescribeArray() {
  const Type* element = InnermostElement(type_);
  if (!element->IsScalar() || type_->length == 0) return NoCType(type_);
  if (FieldSize(type_) > kMaxStructBytes) return TooLarge(type_);
  elements_.assign(FieldSize(type_) / FieldSize(element), ScalarType(element));
  LayOutStruct();
  return {};
}

Result<> CType::DescribeRecord(std::vector<const Type*>& enclosing) {
  if (type_->fields.empty()) return Fail("{} has no fields", Spell(type_));
  if (std::ranges::count(enclosing, type_) > 0) return Fail("{} contains itself", Spell(type_));
  std::vector<Field> fields(type_->fields.begin(), type_->fields.end());
  std::ranges::sort(fields, {}, &Field::position);
  enclosing.push_back(type_);
  for (const Field& field : fields) {
    members_.push_back({std::unique_ptr<CType>(new CType(field.type)), field.offset});
    CType& member = *members_.back().type;
    if (Result<> described = member.Describe(enclosing); !described.ok()) return described;
    elements_.push_back(member.ffi());
  }
  enclosing.pop_back();
  LayOutStruct();
  if (size() > kMaxStructBytes) return TooLarge(type_);
  return {};
}

void CType::LayOutStruct() {
  std::vector<size_t> offsets(elements_.size());
  elements_.push_back(nullptr);
  ffi_ = {.type = FFI_TYPE_STRUCT, .elements = elements_.data()};
  ffi_get_struct_offsets(FFI_DEFAULT_ABI, &ffi_, offsets.data());
  for (size_t i = 0; i < members_.size(); ++i) members_[i].c_offset = offsets[i];
}

void CType::MarkIntegers(size_t offset, std::array<bool, 2>& holds_integer) const {
  for (const Member& member : members_)
    member.type->MarkIntegers(offset + member.c_offset, holds_integer);
  if (!members_.empty() || InnermostElement(type_)->IsDecimal()) return;
  holds_integer[offset / sizeof(Slot)] = holds_integer[(offset + size() - 1) / sizeof(Slot)] = true;
}

std::vector<ffi_type*> CType::Eightbytes() const {
  std::array<bool, 2> holds_integer{};
  if (size() > holds_integer.size() * sizeof(Slot)) return {};
  MarkIntegers(0, holds_integer);
  std::vector<ffi_type*> scalars;
  for (size_t i = 0; i * sizeof(Slot) < size(); ++i)
    scalars.push_back(holds_integer[i] ? &ffi_type_uint64 : &ffi_type_double);
  return scalars;
}

void CType::ToC(const std::byte* place, std::byte* c, Texts& texts) const {
  if (type_->Is(TypeKind::kStr)) {
    const char* text = texts.emplace_front(reinterpret_cast<const Str*>(place)->view()).c_str();
    std::memcpy(c, static_cast<const void*>(&text), sizeof text);
  } else if (!type_->Is(TypeKind::kRecord)) {
    std::memcpy(c, place, size());
  } else if (const auto* record = Read<const std::byte*>(place)) {
    for (const auto& [type, offset, c_offset] : members_)
      type->ToC(record + offset, c + c_offset, texts);
  }
}

void CType::FromC(const std::byte* c, std::byte* place) const {
  if (type_->Is(TypeKind::kStr)) {
    const char* text = Read<const char*>(c);
    StoreValue(reinterpret_cast<Str*>(place), text != nullptr ? Str::From(text) : Str());
  } else if (type_->Is(TypeKind::kBool)) {
    *place = std::byte{*c != std::byte{0}};
  } else if (!type_->Is(TypeKind::kRecord)) {
    std::memcpy(place, c, size());
  } else {
    auto* record = reinterpret_cast<std::byte**>(place);
    if (*record == nullptr) StoreValue(record, NewZeroed(type_));
    for (const auto& [type, offset, c_offset] : members_)
      type->FromC(c + c_offset, *record + offset);
  }
}

}  // namespace fw::foreign
