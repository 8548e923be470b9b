// Integers and IEEE 754 decimals, to and from their bytes.
//
// Invariant: a number is never cut down to fit. Data that is too short is a result, since it comes
// from outside; a size or an order that does not exist is the script's own error.

#include <bit>
#include <cmath>
#include <cstring>

#include "runtime/object/native.h"
#include "stdlib/Err/result.h"

namespace fw::stdlib {
namespace {

using std::string_view;

static_assert(std::endian::native == std::endian::little);

// A value, and whether the data held one.
template <class T>
using Found = Result<std::tuple<T, bool>>;

FaultPtr CheckInteger(int32_t size, string_view order) {
  if (size < 1 || size > 8) return Fail("An integer takes from 1 to 8 bytes, not {}.", size);
  if (order == "big" || order == "little") return nullptr;
  return Fail(R"(A byte order is "big" or "little", not {}.)", Excerpt(order));
}

FaultPtr CheckDecimal(int32_t size, string_view order) {
  if (size != 4 && size != 8) return Fail("A decimal takes 4 or 8 bytes, not {}.", size);
  return CheckInteger(size, order);
}

constexpr int SpareBits(int32_t size) { return 64 - 8 * size; }

constexpr int64_t SignExtended(uint64_t bits, int32_t size) {
  return static_cast<int64_t>(bits << SpareBits(size)) >> SpareBits(size);
}

// Between this machine's order and `order`, in either direction.
uint64_t Reordered(uint64_t bits, int32_t size, string_view order) {
  return order == "big" ? __builtin_bswap64(bits) >> SpareBits(size) : bits;
}

Str Store(uint64_t bits, int32_t size, string_view order) {
  const uint64_t stored = Reordered(bits << SpareBits(size) >> SpareBits(size), size, order);
  return Str::From({reinterpret_cast<const char*>(&stored), static_cast<size_t>(size)});
}

bool Holds(string_view data, int32_t offset, int32_t size) {
  return offset >= 0 && int64_t{offset} + size <= std::ssize(data);
}

uint64_t Load(string_view data, int32_t offset, int32_t size, string_view order) {
  uint64_t bits = 0;
  std::memcpy(&bits, &data[offset], size);
  return Reordered(bits, size, order);
}

Result<Str> FromInt(int64_t value, int32_t size, string_view order) {
  if (FaultPtr fault = CheckInteger(size, order)) return fault;
  if (SignExtended(value, size) != value)
    return Fail("{} does not fit in a signed integer of {} bits.", value, 8 * size);
  return Store(value, size, order);
}

Result<Str> FromUnsigned(int64_t value, int32_t size, string_view order) {
  if (FaultPtr fault = CheckInteger(size, order)) return fault;
  if (value < 0 || (size < 8 && value >> (8 * size) != 0))
    return Fail("{} does not fit in an unsigned integer of {} bits.", value, 8 * size);
  return Store(value, size, order);
}

Result<Str> FromDeci(double value, int32_t size, string_view order) {
  if (FaultPtr fault = CheckDecimal(size, order)) return fault;
  if (size == 8) return Store(std::bit_cast<uint64_t>(value), size, order);
  const auto single = static_cast<float>(value);
  if (std::isinf(single) && !std::isinf(value))
    return Fail("{} does not fit in a decimal of 32 bits.", value);
  return Store(std::bit_cast<uint32_t>(single), size, order);
}

Found<int64_t> ToInt(string_view data, int32_t offset, int32_t size, string_view order) {
  if (FaultPtr fault = CheckInteger(size, order)) return fault;
  if (!Holds(data, offset, size)) return std::tuple(int64_t{0}, false);
  return std::tuple(SignExtended(Load(data, offset, size, order), size), true);
}

Found<int64_t> ToUnsigned(string_view data, int32_t offset, int32_t size, string_view order) {
  if (FaultPtr fault = CheckInteger(size, order)) return fault;
  const int64_t value = Holds(data, offset, size) ? Load(data, offset, size, order) : -1;
  return std::tuple(std::max<int64_t>(value, 0), value >= 0);
}

Found<double> ToDeci(string_view data, int32_t offset, int32_t size, string_view order) {
  if (FaultPtr fault = CheckDecimal(size, order)) return fault;
  if (!Holds(data, offset, size)) return std::tuple(0.0, false);
  const uint64_t bits = Load(data, offset, size, order);
  return std::tuple(size == 8 ? std::bit_cast<double>(bits)
                              : double{std::bit_cast<float>(static_cast<uint32_t>(bits))},
                    true);
}

ErrResult* WhyUnread(Context& cx, string_view data, int32_t offset, int32_t size) {
  return ErrResult::Invalid(
      cx, fmt::format("Cannot read a number of {} bits at offset {}", 8 * size, offset),
      Holds(data, offset, size) ? "it is too large for an int64; toInt gives its bits"
                                : fmt::format("the data has a length of {}", data.size()));
}

}  // namespace

void DefineBytes(Module& m) {
  m.Def<FromInt>("fromInt", {"value", "size", R"(order = "big")"});
  m.Def<FromUnsigned>("fromUnsigned", {"value", "size", R"(order = "big")"});
  m.Def<FromDeci>("fromDeci", {"value", "size", R"(order = "big")"});
  m.Def<ToInt>("_toInt", {"data", "offset", "size", "order"});
  m.Def<ToUnsigned>("_toUnsigned", {"data", "offset", "size", "order"});
  m.Def<ToDeci>("_toDeci", {"data", "offset", "size", "order"});
  m.Def<WhyUnread>("_whyUnread", {"data", "offset", "size"});
}

}  // namespace fw::stdlib
