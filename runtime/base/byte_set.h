// A set of bytes, as a lookup table that is built at compile time.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fw {

class ByteSet {
 public:
  consteval explicit ByteSet(auto is_member) {
    for (int byte = 0; byte < 256; ++byte) has_[byte] = is_member(static_cast<uint8_t>(byte));
  }

  // The ASCII letters and digits, and `others`.
  static consteval ByteSet AlphanumericsAnd(std::string_view others) {
    return ByteSet([=](char c) {
      return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') ||
             others.find(c) != others.npos;
    });
  }

  [[nodiscard]] bool Has(uint8_t byte) const { return has_[byte] != 0; }

  [[nodiscard]] bool HasAll(std::string_view text) const {
    uint8_t all = 1;  // Text nearly always passes, so a branch on each byte would be wasted.
    for (const uint8_t byte : text) all &= has_[byte];
    return all != 0;
  }

 private:
  std::array<uint8_t, 256> has_{};
};

}  // namespace fw
