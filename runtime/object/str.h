// A string is one word. Up to seven bytes live in the word itself; a longer one is a packed
// reference to a buffer, and its own length. So many strings can be prefixes of one buffer, and
// whichever ends where the buffer does is appended to in place, whoever else holds it. A long
// piece that starts further in refers to a Slice, which points to where that is.
//
// Invariant: a string of at most kMaxInline bytes is always inline, with its spare bytes zero. A
// buffer's bytes change only while it is exclusive, when just one variable holds it.

#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "gc/heap.h"

namespace fw {

class Str {
 public:
  static constexpr size_t kMaxInline = 7;
  static constexpr size_t kMaxPacked = 16;
  static constexpr size_t kMaxSize = (size_t{1} << gc::kPackedShift) - 1;
  static constexpr int kInlineSizeShift = 56;
  static constexpr uint64_t kInlineFlag = uint64_t{1} << 63;

  struct Buffer : gc::Cell {
    // Compiled code reads the fields as two 32-bit words, and the three flags as the last byte.
    static constexpr int kUsedOffset = -8;  // From the bytes.
    static constexpr int kCapacityOffset = -4;
    static constexpr int kCapacityMask = (1 << 29) - 1;
    static constexpr int kSliceFlag = 0x20;
    static constexpr int kLentFlag = 0x40;
    static constexpr int kExclusiveFlag = 0x80;

    uint32_t used : 31;
    uint32_t was_joined : 1;  // Joining to it again suggests a loop, so room is left then.
    uint32_t capacity : 29;   // In words. A Slice has none.
    uint32_t is_slice : 1;
    uint32_t is_lent : 1;  // It is exclusive again after a call, unless it is shared meanwhile.
    uint32_t is_exclusive : 1;

    char* bytes() { return reinterpret_cast<char*>(this + 1); }
  };

  struct Slice : Buffer {
    char* start;
    Buffer* owner;
  };

  constexpr Str() = default;

  // Whatever makes a string throws std::bad_alloc, or std::length_error past kMaxSize.
  static Str From(std::string_view text) {
    return text.size() <= kMaxInline ? Inline(text) : InBuffer(text);
  }

  // Has `fill(char*)` write exactly `size` bytes.
  template <class Fill>
  static Str Build(size_t size, Fill fill) {
    if (size <= kMaxInline) {
      char bytes[kMaxInline + 1];
      fill(bytes);
      return Inline({bytes, size});
    }
    Buffer* buffer = NewBuffer(size, size);
    fill(buffer->bytes());
    return {buffer, size};
  }

  // The low `size` bytes of `bytes`, whose others are zero.
  static constexpr Str Inline(uint64_t bytes, size_t size) {
    return Str(size == 0 ? 0 : bytes | size << kInlineSizeShift | kInlineFlag);
  }

  // The UTF-8 of `c`, or the byte that it is.
  static Str OfChar(char32_t c);

  // `replaces_first` promises that the result goes to the variable that the first part came from.
  static Str Join(std::span<const Str> parts, bool replaces_first = false);

  // The string for `part`, which lies within view(). It shares the buffer if it is at least half of
  // that, so cutting a string down is linear, and a small piece keeps no large one alive.
  [[nodiscard]] Str Piece(std::string_view part) const {
    return part.size() < kShortestShared ? From(part) : LongPiece(part);
  }

  [[nodiscard]] bool is_inline() const { return static_cast<int64_t>(word_) <= 0; }
  [[nodiscard]] bool empty() const { return word_ == 0; }
  [[nodiscard]] uint64_t word() const { return word_; }
  [[nodiscard]] size_t size() const {
    return is_inline() ? (word_ >> kInlineSizeShift) & kMaxInline : word_ & kMaxSize;
  }

  // A short string's bytes are in this very object, so the view lasts only as long as it does. No
  // zero byte follows them.
  [[nodiscard]] std::string_view view() const& {
    return {is_inline() ? reinterpret_cast<const char*>(&word_) : start(), size()};
  }
  void view() const&& = delete;

  // The bytes of a string of at most kMaxPacked, then zeroes. Most keys and words are that short,
  // and two whole words are much faster to build, hash and compare than a run of bytes.
  [[nodiscard]] __uint128_t Packed() const {
    if (is_inline()) return inline_bytes();
    uint64_t words[2];
    std::memcpy(&words[0], buffer()->bytes(), sizeof words[0]);
    std::memcpy(&words[1], buffer()->bytes() + sizeof words[0], sizeof words[1]);
    const size_t half_kept =
        4 * (size() - sizeof words[0]);  // Shifting by 64 at once is undefined.
    return __uint128_t{words[1] & ~(~uint64_t{0} << half_kept << half_kept)} << 64 | words[0];
  }

  // Says that a second variable is about to hold this string.
  void Share() const {
    if (!is_inline()) buffer()->is_exclusive = buffer()->is_lent = 0;
  }

  // Says that a parameter is about to hold it. Gives what to Reclaim after the call.
  [[nodiscard]] Str Lend() const;
  void Reclaim() const;

  // Until some string has been written to, no buffer is exclusive, and bulk copies need not Share.
  static inline bool any_was_written = false;

  // This string with one byte changed, for the variable that it came from.
  [[nodiscard]] Str WithByte(size_t index, char byte) const;

  [[gnu::always_inline]] friend bool operator==(Str a, Str b) {
    if (a.word_ == b.word_) return true;
    if (((a.word_ ^ b.word_) & (kInlineFlag | kMaxSize)) != 0 || a.is_inline()) return false;
    __builtin_assume(static_cast<int64_t>(b.word_) > 0);
    return a.size() <= kMaxPacked ? a.Packed() == b.Packed() : a.HasBytesOf(b);
  }
  // By unsigned bytes: below, at or above zero.
  [[nodiscard]] int Compare(Str other) const;

 private:
  static constexpr size_t kShortestShared = 256;
  static_assert(kShortestShared >= gc::kLeafBelow, "A Slice has references.");

  constexpr explicit Str(uint64_t word) : word_(word) {}
  Str(const Buffer* buffer, size_t size) : word_(gc::Pack(buffer) | size) {}

  // Reads overlapping pieces, which is much faster than a copy of unknown length.
  static Str Inline(std::string_view text) {
    const size_t size = text.size();
    const auto piece = [&]<class T>(T bytes, size_t offset) {
      std::memcpy(&bytes, text.data() + offset, sizeof bytes);
      return uint64_t{bytes} << (8 * offset);
    };
    if (size >= 4) return Inline(piece(uint32_t{}, 0) | piece(uint32_t{}, size - 4), size);
    if (size >= 2) return Inline(piece(uint16_t{}, 0) | piece(uint16_t{}, size - 2), size);
    return size == 0 ? Str() : Inline(piece(uint8_t{}, 0), 1);
  }

  static Str InBuffer(std::string_view text);
  static Str JoinShort(std::span<const Str> parts, size_t size);
  static Buffer* NewBuffer(size_t size, size_t room);
  [[nodiscard]] Buffer* buffer() const { return static_cast<Buffer*>(gc::Unpack(word_)); }
  [[nodiscard]] char* start() const {
    return buffer()->is_slice ? static_cast<Slice*>(buffer())->start : buffer()->bytes();
  }
  [[nodiscard]] Buffer* owner() const {
    return buffer()->is_slice ? static_cast<Slice*>(buffer())->owner : buffer();
  }
  [[nodiscard]] Str LongPiece(std::string_view part) const;
  [[nodiscard]] uint64_t inline_bytes() const { return word_ << 8 >> 8; }
  [[nodiscard]] bool HasBytesOf(Str other) const noexcept;
  char* CopyTo(char* out) const;

  uint64_t word_ = 0;
};

}  // namespace fw
