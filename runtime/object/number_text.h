// Numbers as scripts print and read them.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/object/str.h"

namespace fw {

// A decimal is written in the shortest form that reads back as the same value.
class NumberText {
 public:
  explicit NumberText(int64_t value);
  explicit NumberText(double value);
  explicit NumberText(float value);

  [[nodiscard]] std::string_view view() const { return {digits_, size_}; }

 private:
  char digits_[40];
  size_t size_ = 0;
};

Str IntegerToStr(int64_t value);

// Blanks and a sign may come first, and nothing after. Empty if the value is out of range too.
std::optional<int64_t> ParseInteger(std::string_view text);

// As strtod and strtof read it, but all of it.
std::optional<double> ParseDeci(std::string_view text);
std::optional<float> ParseDeci32(std::string_view text);

}  // namespace fw
