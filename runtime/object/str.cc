#include "runtime/object/str.h"

#include <algorithm>
#include <ranges>

#include "gc/small_pages.h"
#include "runtime/base/text_limit.h"
#include "runtime/base/utf8.h"
#include "runtime/object/type.h"

namespace fw {
namespace {

constexpr gc::Layout kBufferLayout{.role = kTextCell};
constexpr gc::Run kStartAndOwner[] = {
    {.offset = sizeof(Str::Buffer) - sizeof(gc::Cell), .count = 2}};
constexpr gc::Layout kSliceLayout{sizeof(Str::Slice) - sizeof(gc::Cell), kStartAndOwner, kTextCell};

// Short parts are copied as a whole word, so a join needs this much room past its end.
constexpr size_t kOverrun = sizeof(uint64_t) - 1;

// A string that is appended to is likely to be again.
size_t LeastRoomToAppend(size_t size) { return (size <= Str::kMaxPacked ? 32 : 64) - kOverrun; }

size_t Capacity(const Str::Buffer* buffer) { return size_t{buffer->capacity} * sizeof(uint64_t); }

}  // namespace

[[clang::always_inline]] Str::Buffer* Str::NewBuffer(size_t size, size_t room) {
  static_assert(kMaxSize == kLongestString);
  if (size > kMaxSize) RefuseText(size);
  size_t bytes = sizeof(Buffer) + std::min(room, kMaxSize + kOverrun);
  const bool is_small = bytes <= gc::kMaxInlineBytes;
  bytes = is_small ? (bytes + gc::kGranule - 1) & ~(gc::kGranule - 1) : gc::CellSizeFor(bytes);
  auto* buffer = static_cast<Buffer*>(is_small ? gc::Allocate(&kBufferLayout, bytes)
                                               : gc::AllocateUnzeroed(&kBufferLayout, bytes));
  if (!is_small) gc::PreferSmallPages(buffer, bytes);
  *buffer = {{&kBufferLayout},
             static_cast<uint32_t>(size),
             /*was_joined=*/0,
             static_cast<uint32_t>((bytes - sizeof(Buffer)) / sizeof(uint64_t))};
  return buffer;
}

Str Str::InBuffer(std::string_view text) {
  const size_t size = text.size();
  if (size > kMaxPacked)
    return Build(size, [&](char* out) { std::memcpy(out, text.data(), size); });
  // Packed would have to wait for stores that overlap, so these are of whole words.
  Buffer* buffer = NewBuffer(size, kMaxPacked);
  const uint64_t words[] = {Read<uint64_t>(text.data()),
                            Read<uint64_t>(text.end() - 8) >> (8 * (kMaxPacked - size) % 64)};
  std::memcpy(buffer->bytes(), words, sizeof words);
  return {buffer, size};
}

Str Str::LongPiece(std::string_view part) const {
  Buffer* whole = owner();
  if (part.size() < whole->used / 2) return InBuffer(part);
  Share();
  if (part.data() == start()) return {buffer(), part.size()};
  auto* slice = static_cast<Slice*>(gc::Allocate(&kSliceLayout, sizeof(Slice)));
  slice->is_slice = 1;
  slice->start = whole->bytes() + (part.data() - whole->bytes());
  slice->owner = whole;
  return {slice, part.size()};
}

Str Str::Lend() const {
  const bool was_exclusive = !is_inline() && buffer()->is_exclusive != 0;
  Share();
  if (!was_exclusive) return {};
  buffer()->is_lent = 1;
  return *this;
}

void Str::Reclaim() const {
  if (is_inline()) return;
  buffer()->is_exclusive = buffer()->is_lent;
  buffer()->is_lent = 0;
}

Str Str::OfChar(char32_t c) {
  if (c < 0x80) return Inline(c, 1);
  char bytes[utf8::kMaxBytes];
  return Inline({bytes, utf8::Encode(c, bytes)});
}

inline char* Str::CopyTo(char* out) const {
  const size_t count = size();
  if (is_inline()) {
    if (count > 0) std::memcpy(out, &word_, sizeof word_);
  } else if (count <= 2 * sizeof word_) {
    std::memcpy(out, buffer()->bytes(), sizeof word_);
    std::memcpy(out + count - sizeof word_, buffer()->bytes() + count - sizeof word_, sizeof word_);
  } else {
    std::memcpy(out, start(), count);
  }
  return out + count;
}

Str Str::JoinShort(std::span<const Str> parts, size_t size) {
  __uint128_t bytes = 0;
  for (const Str part : std::views::reverse(parts))
    bytes = bytes << (8 * part.size() % 128) | part.Packed();
  if (size <= kMaxInline) return Inline(static_cast<uint64_t>(bytes), size);
  Buffer* buffer = NewBuffer(size, kMaxPacked);
  buffer->was_joined = 1;
  std::memcpy(buffer->bytes(), &bytes, sizeof bytes);
  return {buffer, size};
}

Str Str::Join(std::span<const Str> parts, bool replaces_first) {
  size_t size = 0;
#pragma clang loop vectorize(disable) unroll(disable)
  for (const Str part : parts) size += part.size();
  if (size <= (replaces_first ? kMaxInline : kMaxPacked)) return JoinShort(parts, size);

  const Str first = parts.front();
  Buffer* buffer = first.is_inline() ? nullptr : first.owner();
  const bool extends = buffer != nullptr &&
                       buffer->bytes() + buffer->used == first.start() + first.size() &&
                       (replaces_first || (buffer->is_exclusive | buffer->is_lent) == 0);
  const size_t added = size - first.size();
  char* out = nullptr;
  if (extends && buffer->used + added <= std::min(Capacity(buffer) - kOverrun, kMaxSize)) {
    out = buffer->bytes() + buffer->used;
    buffer->used += added;
    buffer = first.buffer();
  } else {
    const bool grows = extends && (buffer->was_joined != 0 || replaces_first);
    const size_t least = replaces_first ? LeastRoomToAppend(size) : 0;
    buffer = NewBuffer(size, std::max({size, least, grows ? 2 * first.size() : 0}) + kOverrun);
    buffer->was_joined = 1;
    out = first.CopyTo(buffer->bytes());
  }
  for (const Str part : parts.subspan(1)) out = part.CopyTo(out);
  return {buffer, size};
}

Str Str::WithByte(size_t index, char byte) const {
  if (is_inline()) {
    const size_t shift = 8 * index;
    return Str((word_ & ~(uint64_t{0xFF} << shift)) | uint64_t{static_cast<uint8_t>(byte)}
                                                          << shift);
  }
  Buffer* owned = buffer();
  if (owned->is_exclusive == 0) {
    // With the same room, so that appends and writes in turn stay linear.
    owned = NewBuffer(size(), std::clamp(Capacity(owned), size(), 2 * size()));
    owned->is_exclusive = 1;
    any_was_written = true;
    CopyTo(owned->bytes());
  }
  owned->bytes()[index] = byte;
  return {owned, size()};
}

// Both have one size, which is over kMaxPacked.
bool Str::HasBytesOf(Str other) const noexcept {
  const char* left = start();
  const char* right = other.start();
  const size_t rest = (word_ & kMaxSize) - kMaxPacked;
  if (rest > kMaxPacked) return std::memcmp(left, right, rest + kMaxPacked) == 0;
  return ((Read<__uint128_t>(left) ^ Read<__uint128_t>(right)) |
          (Read<__uint128_t>(left + rest) ^ Read<__uint128_t>(right + rest))) == 0;
}

int Str::Compare(Str other) const {
  // The first sixteen bytes decide most comparisons, and two words hold them.
  const auto prefix = [](Str text) {
    const __uint128_t bytes =
        text.size() <= kMaxPacked ? text.Packed() : Read<__uint128_t>(text.start());
    return __uint128_t{__builtin_bswap64(static_cast<uint64_t>(bytes))} << 64 |
           __builtin_bswap64(static_cast<uint64_t>(bytes >> 64));
  };
  const __uint128_t left = prefix(*this);
  const __uint128_t right = prefix(other);
  if (left != right) return left < right ? -1 : 1;
  return view().compare(other.view());
}

}  // namespace fw
