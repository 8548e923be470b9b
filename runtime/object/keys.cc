#include "runtime/object/keys.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <optional>

#include "runtime/base/text_limit.h"
#include "runtime/object/aggregate.h"
#include "runtime/object/dyn.h"
#include "runtime/object/list.h"

namespace fw {
namespace {

using enum TypeKind;

constexpr int kMaxDepth = 1000;

// A number is zigzag-coded, so that a small one of either sign is small, and then takes as few
// bytes as it can. The zero bits that the first byte starts with count the bytes after it.
struct Varint {
  explicit Varint(int64_t number) {
    const uint64_t zigzag =
        static_cast<uint64_t>(number) << 1 ^ static_cast<uint64_t>(number >> 63);
    size = std::min<size_t>((std::bit_width(zigzag | 1) + 6) / 7, sizeof zigzag + 1);
    bytes = size > sizeof zigzag ? __uint128_t{zigzag} << 8 : (2 * zigzag + 1) << (size - 1);
  }

  __uint128_t bytes;
  size_t size;
};

// Empty if it cannot be packed.
Str Pack(const Type* type, const std::byte* record) {
  const int bits = PackedFieldBits(type);
  if (bits == 0 || record == nullptr) return {};
  uint64_t bytes = kPackedKeyMark;
  int shift = 8;
  for (const Field& field : type->fields) {
    const uint64_t biased = Read<int32_t>(record + field.offset) + (int64_t{1} << (bits - 1));
    if (biased >> bits != 0) return {};
    bytes |= biased << std::exchange(shift, shift + bits);
  }
  return Str::Inline(bytes, Str::kMaxInline);
}

std::byte* Unpack(const Type* type, Str key) {
  const int bits = PackedFieldBits(type);
  std::byte* record = NewZeroed(type);
  uint64_t rest = key.word() >> 8;
  for (const Field& field : type->fields) {
    const uint64_t biased = std::exchange(rest, rest >> bits) % (uint64_t{1} << bits);
    const auto value = static_cast<int32_t>(biased - (uint64_t{1} << (bits - 1)));
    std::memcpy(record + field.offset, &value, sizeof value);
  }
  return record;
}

class Encoder {
 public:
  // False if it is too deep.
  bool Value(const Type* type, const std::byte* place, int depth) {
    const Dyn value = ToDyn(type, place);
    if (type->Has(kIsNullable)) Number(value.tag != Tag::kNull ? 1 : 0);
    if (value.tag == Tag::kNull) return true;
    if (value.tag > Tag::kStr) return Parts(value, depth + 1);
    if (value.tag != Tag::kStr) return Number(value.integer()), true;
    const Str text = value.str();
    Number(static_cast<int64_t>(text.size()));
    bytes_.append(text.view());
    CheckTextSize(bytes_.size());
    return true;
  }

  [[nodiscard]] Str Finish() const { return Str::From({bytes_.data(), bytes_.size()}); }

 private:
  bool Parts(Dyn value, int depth) {
    const Type* type = TypeOfDyn(value);
    const auto* address = std::bit_cast<const std::byte*>(value.bits);
    if (depth > kMaxDepth) return false;
    CheckTextSize(bytes_.size());
    if (type->Is(kList)) {
      const auto* list = static_cast<const AnyList*>(value.cell());
      Number(list->length);
      for (int64_t i = 0; i < list->length; ++i) {
        if (!Value(type->element, list->elements + i * SizeOf(list->element_kind()), depth))
          return false;
      }
    }
    if (type->Is(kVariant)) Number(type->length);
    return std::ranges::all_of(type->fields, [&](const Field& field) {
      return Value(field.type, address + field.offset, depth);
    });
  }

  void Number(int64_t number) {
    const Varint coded(number);
    bytes_.append(std::string_view(reinterpret_cast<const char*>(&coded.bytes), coded.size));
  }

  fmt::basic_memory_buffer<char, 64> bytes_;
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  // What a slot would hold for it, if its type were not optional. Null is left out.
  std::optional<Slot> Value(const Type* type) {
    if (type->Has(kIsNullable) && Number() == 0) return std::nullopt;
    type = WithoutOptional(type);
    if (type->IsScalar()) return Number();
    if (type->Is(kStr)) return Str::From(Take(Number())).word();
    if (type->Is(kList)) return std::bit_cast<Slot>(Elements(type));
    if (type->Is(kVariant)) type = type->cases[Number()];
    if (type->constant != nullptr) return std::bit_cast<Slot>(type->constant);
    std::byte* contents = NewZeroed(type);
    for (const Field& field : type->fields) Store(contents + field.offset, field.type);
    return std::bit_cast<Slot>(contents);
  }

 private:
  AnyList* Elements(const Type* type) {
    const int64_t length = Number();
    AnyList* list = AnyList::New(type, length);
    for (; list->length < length; ++list->length)
      Store(list->elements + list->length * SizeOf(list->element_kind()), type->element);
    return list;
  }

  void Store(std::byte* place, const Type* type) {
    const std::optional<Slot> value = Value(type);
    const Kind kind = KindOf(type);
    Slot slots[2] = {value.value_or(0)};
    if (kind == Kind::kDyn) Write(slots, value ? ToDyn(type->element, slots) : Dyn::Null());
    if (IsTraced(kind)) gc::WillWrite(place, SizeOf(kind));
    std::memcpy(place, slots, SizeOf(kind));
  }

  int64_t Number() {
    const size_t size = std::countr_zero(static_cast<uint8_t>(rest_[0])) + 1;
    __uint128_t bytes = 0;
    std::memcpy(&bytes, Take(size).data(), size);
    const auto coded = static_cast<uint64_t>(bytes >> std::min<size_t>(size, 8));
    return static_cast<int64_t>(coded >> 1 ^ (0 - (coded & 1)));
  }

  std::string_view Take(size_t count) {
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  std::string_view rest_;
};

}  // namespace

bool CanBeInKey(const Type* type) {
  return (type->IsPrimitive() && !type->IsDecimal()) || type->Is(kRecord) || type->Is(kVariant) ||
         type->Is(kOptional) || type->Is(kList) || type->Is(kError);
}

int PackedFieldBits(const Type* type) {
  constexpr int kBits[] = {0, 48, 24, 16, 12};
  const auto is_int = [](const Field& field) { return field.type->Is(kInt); };
  const size_t count = type->fields.size();
  return type->Is(kRecord) && count < std::size(kBits) && std::ranges::all_of(type->fields, is_int)
             ? kBits[count]
             : 0;
}

Result<Str> EncodeKey(const Type* type, const std::byte* value) {
  if (const Str packed = Pack(type, value); !packed.empty()) return packed;
  Encoder encoder;
  if (encoder.Value(type, reinterpret_cast<const std::byte*>(&value), 0)) return encoder.Finish();
  return Fail("A map's key cannot contain itself, or be nested more than {} deep.", kMaxDepth);
}

std::byte* DecodeKey(const Type* type, Str key) {
  if (PackedFieldBits(type) > 0 && key.view()[0] == kPackedKeyMark) return Unpack(type, key);
  auto* value = std::bit_cast<std::byte*>(Decoder(key.view()).Value(type).value_or(0));
  asm volatile("" : : "r"(key.word()));  // It owns the bytes that were being read.
  return value;
}

}  // namespace fw
