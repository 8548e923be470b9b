#include "runtime/object/aggregate.h"

#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "runtime/object/conversions.h"
#include "runtime/object/defaults.h"

namespace fw {
namespace {

bool HasReferences(const Type* type) { return !LayoutOfContents(type)->runs.empty(); }

// Copying bytes gives each string in them a second holder.
void ShareStrings(const std::byte* contents, const Type* type) {
  if (type->Is(TypeKind::kStr)) Read<Str>(contents).Share();
  if (type->Is(TypeKind::kDyn)) Read<Dyn>(contents).Share();
  if (!IsInlineElement(type) || !HasReferences(type)) return;
  for (const Field& field : type->fields) {
    if (!field.type->Is(TypeKind::kRecord)) ShareStrings(contents + field.offset, field.type);
  }
  const size_t stride = type->length > 0 ? ElementSize(type->element) : 0;
  for (size_t i = 0; i < type->length; ++i) ShareStrings(contents + i * stride, type->element);
}

void CopyBytes(std::byte* to, const std::byte* from, const Type* type) {
  const size_t size = ElementSize(type);
  if (HasReferences(type)) {
    gc::WillWrite(to, size);
    if (Str::any_was_written) ShareStrings(from, type);
  }
  std::memmove(to, from, size);
}

// `is_inline` tells a record in an array from a reference to one.
void Reset(std::byte* place, const Type* type, bool is_inline) {
  const size_t size = is_inline ? ElementSize(type) : FieldSize(type);
  if (is_inline ? HasReferences(type) : IsTraced(KindOf(type))) gc::WillWrite(place, size);
  std::memset(place, 0, size);
  is_inline ? SetDefaults(place, type) : SetDefault(place, type);
}

// Follows references between records with a work list, as they may be long chains or cycles. Each
// new record is linked to its holder before anything else is allocated, which keeps it alive.
class Conversion {
 public:
  explicit Conversion(Padding padding) : padding_(padding) {}

  Result<> Run(std::byte* to, const Type* to_type, const std::byte* from, const Type* from_type) {
    Result<> result = Contents({to, to_type, from, from_type});
    while (result.ok() && !pending_.empty()) {
      const Transfer next = pending_.back();
      pending_.pop_back();
      result = Contents(next);
    }
    asm volatile("" : : "r"(to), "r"(from));  // They are the only roots of what is pending.
    return result;
  }

 private:
  struct Transfer {
    std::byte* to;
    const Type* to_type;
    const std::byte* from;
    const Type* from_type;
  };

  Result<> Contents(const Transfer& transfer) {
    if (transfer.from == nullptr) {
      Reset(transfer.to, transfer.to_type, true);
    } else if (SameType(transfer.to_type, transfer.from_type)) {
      CopyBytes(transfer.to, transfer.from, transfer.to_type);
    } else {
      return transfer.to_type->Is(TypeKind::kArray) ? Elements(transfer) : Fields(transfer);
    }
    return {};
  }

  Result<> Elements(const Transfer& arrays) {
    const Type* to_type = arrays.to_type->element;
    const Type* from_type = arrays.from_type->element;
    const size_t to_size = ElementSize(to_type);
    const size_t from_size = ElementSize(from_type);
    for (size_t i = 0; i < arrays.from_type->length; ++i) {
      Transfer element{arrays.to + i * to_size, to_type, arrays.from + i * from_size, from_type};
      if (from_type->Is(TypeKind::kNull) && IsInlineElement(to_type)) element.from = nullptr;
      Result<> result = IsInlineElement(to_type) ? Contents(element) : Value(element);
      if (!result.ok()) return result;
    }
    if (padding_ == Padding::kKeep) return {};
    for (size_t i = arrays.from_type->length; i < arrays.to_type->length; ++i) {
      Reset(arrays.to + i * to_size, to_type, IsInlineElement(to_type));
    }
    return {};
  }

  Result<> Fields(const Transfer& records) {
    const Padding outer = std::exchange(padding_, Padding::kDefault);
    for (const Field& field : records.to_type->fields) {
      std::byte* to = records.to + field.offset;
      const bool is_array = field.type->Is(TypeKind::kArray);
      const Field* source = FindRecordField(records.from_type, field.name);
      if (source == nullptr) {
        field.initial() != nullptr ? SetInitial(to, field) : Reset(to, field.type, is_array);
        continue;
      }
      const Transfer transfer{to, field.type, records.from + source->offset, source->type};
      if (Result<> result = is_array ? Contents(transfer) : Value(transfer); !result.ok()) {
        return result;
      }
    }
    padding_ = outer;
    return {};
  }

  Result<> Value(const Transfer& transfer) {
    const Kind kind = KindOf(transfer.to_type);
    Slot slots[2] = {};
    std::memcpy(slots, transfer.from, SizeOf(KindOf(transfer.from_type)));
    if (transfer.to_type->Is(TypeKind::kRecord)) {
      Write(slots, Record(Read<std::byte*>(slots), transfer.from_type, transfer.to_type));
    } else if (kind != Kind::kRef || transfer.from_type->Is(TypeKind::kDyn)) {
      const Dyn value = ToDyn(transfer.from_type, slots);
      value.Share();
      if (Result<> result = FromDyn(value, transfer.to_type, slots); !result.ok()) return result;
    }
    if (IsTraced(kind)) gc::WillWrite(transfer.to, SizeOf(kind));
    std::memcpy(transfer.to, slots, SizeOf(kind));
    return {};
  }

  std::byte* Record(std::byte* from, const Type* from_type, const Type* to_type) {
    if (from == nullptr || SameType(from_type, to_type)) return from;
    std::byte*& converted = converted_[{from, to_type}];
    if (converted == nullptr) {
      converted = NewZeroed(to_type);
      pending_.push_back({converted, to_type, from, from_type});
    }
    return converted;
  }

  Padding padding_;
  std::vector<Transfer> pending_;
  std::map<std::pair<const std::byte*, const Type*>, std::byte*> converted_;
};

}  // namespace

std::byte* NewZeroed(const Type* type) {
  if (type->Is(TypeKind::kVariant)) {
    return reinterpret_cast<std::byte*>(
        gc::Allocate(&type->layout, sizeof(gc::Cell) + type->layout.element_size));
  }
  const size_t size = std::max(ElementSize(type), sizeof(Slot));
  return reinterpret_cast<std::byte*>(
      gc::Allocate(LayoutOfContents(type), sizeof(gc::Cell) + size) + 1);
}

Result<> StoreAggregate(std::byte* to, const Type* to_type, const std::byte* from,
                        const Type* from_type, Padding padding) {
  if (to_type != from_type || from == nullptr) {
    return Conversion(padding).Run(to, to_type, from, from_type);
  }
  CopyBytes(to, from, to_type);
  return {};
}

Result<std::byte*> ConvertAggregate(const std::byte* from, const Type* from_type,
                                    const Type* to_type) {
  if (from == nullptr) return static_cast<std::byte*>(nullptr);
  std::byte* to = NewZeroed(to_type);
  Result<> stored = StoreAggregate(to, to_type, from, from_type, Padding::kDefault);
  if (!stored.ok()) return stored.TakeFault();
  return to;
}

}  // namespace fw
