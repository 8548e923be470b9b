// JSON text as it is being written. Each method takes where to write and returns where it ended,
// which keeps that in a register.
//
// Invariant: after a call of Room, there are kSlack bytes to spare. It lives on the stack, where
// the collector sees `expected_`.

#pragma once

#include <bit>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

#include "runtime/object/fault.h"
#include "runtime/object/slot.h"
#include "runtime/object/str.h"

namespace fw::stdlib {

class JsonTextBuffer {
 public:
  JsonTextBuffer() = default;
  JsonTextBuffer(const JsonTextBuffer&) = delete;
  JsonTextBuffer& operator=(const JsonTextBuffer&) = delete;
  ~JsonTextBuffer() { std::free(allocated_); }

  char* start() { return start_; }
  Result<Str> Finish(const char* out);

  [[gnu::always_inline]] char* Quote(char* out, std::string_view text) {
    out = Room(out, text.size());
    *out++ = '"';
    const bool is_copied = text.size() >= sizeof(Block) ? CopyIfPlain<Block>(out, text)
                                                        : text.size() >= sizeof(uint64_t) &&
                                                              CopyIfPlain<uint64_t>(out, text);
    return is_copied ? Put(out + text.size(), "\"") : Escape(out, text);
  }

 protected:
  static constexpr size_t kSlack = 64;

  static char* Put(char* out, std::string_view text) {
    std::memcpy(out, text.data(), text.size());
    return out + text.size();
  }

  char* Room(char* out, size_t count) {
    if (count + kSlack <= static_cast<size_t>(end_ - out)) [[likely]] {
      return out;
    }
    return Grow(out, count);
  }

  // Says that about `count` bytes will follow. If they fit, the text is never copied again.
  char* Expect(char* out, size_t count);

  // A short string is checked and copied as one word.
  [[gnu::always_inline]] char* String(char* out, const Str& text) {
    const size_t size = text.size();
    if (text.is_inline()) {
      const uint64_t spare = ~uint64_t{0} << (8 * size);
      const uint64_t bytes = (text.word() & ~spare) | (0x20202020'20202020 & spare);
      if (IsPlain(bytes)) {
        std::memcpy(Put(out, "\""), &bytes, sizeof bytes);
        return Put(out + 1 + size, "\"");
      }
    }
    return Quote(out, text.view());
  }

  char* Decimal(char* out, double value);
  char* Decimal(char* out, float value);

  // After a failure the text is of no use.
  [[nodiscard]] bool has_failed() const { return failure_ != nullptr; }
  void RefuseWhole(FaultPtr failure) { failure_ = std::move(failure); }
  // The failure is in one value, to which the containers add their steps as the calls return.
  [[gnu::cold]] void RefuseValue(FaultPtr failure);
  [[gnu::cold]] void AddToPath(std::string_view key);
  [[gnu::cold]] void AddToPath(size_t index);

 private:
  // Whether all eight bytes go into a string as they are.
  static constexpr bool IsPlain(uint64_t bytes) {
    constexpr uint64_t kEach = 0x01010101'01010101;
    const uint64_t controls = bytes - kEach * ' ';
    const uint64_t quotes = (bytes ^ (kEach * '"')) - kEach;
    const uint64_t backslashes = (bytes ^ (kEach * '\\')) - kEach;
    return ((bytes | controls | quotes | backslashes) & (kEach * 0x80)) == 0;
  }

  using Block = signed char __attribute__((vector_size(16)));

  // Bytes that are not ASCII are negative.
  static bool IsPlain(Block bytes) {
    return std::bit_cast<__uint128_t>((bytes < ' ') | (bytes == '"') | (bytes == '\\')) == 0;
  }

  // `text` is a Unit long at least. Its last Unit overlaps the one before.
  template <class Unit>
  static bool CopyIfPlain(char* out, std::string_view text) {
    const auto copy_unit = [&](size_t at) {
      const auto bytes = Read<Unit>(text.data() + at);
      std::memcpy(out + at, &bytes, sizeof bytes);
      return IsPlain(bytes);
    };
    const size_t last = text.size() - sizeof(Unit);
    for (size_t at = 0; at < last; at += sizeof(Unit)) {
      if (!copy_unit(at)) return false;
    }
    return copy_unit(last);
  }

  char* Grow(char* out, size_t count);
  // All that follows the opening quote.
  char* Escape(char* out, std::string_view whole);
  static char* Special(char* out, char32_t code);
  template <class T>
  char* AnyDecimal(char* out, T value);

  // The text lies in one of these three.
  char first_[4096];
  char* allocated_ = nullptr;
  Str expected_;
  char* start_ = first_;
  char* end_ = std::end(first_);
  FaultPtr failure_;
  bool has_path_ = false;
  std::string path_;  // As in ".users[2].name".
};

}  // namespace fw::stdlib
