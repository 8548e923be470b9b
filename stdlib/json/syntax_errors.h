// Boost's parser says little more than where it stopped, so the cause is found from what lies
// around that.

#pragma once

#include <boost/json/error.hpp>
#include <cstddef>
#include <string>
#include <string_view>

namespace fw::stdlib {

// Where a parser stopped, and what it was in the middle of.
struct JsonStop {
  std::string_view text;
  size_t offset;
  bool is_in_object;
  bool has_key;  // That awaits its value.
};

struct JsonSyntaxError {
  [[nodiscard]] std::string Describe() const;

  std::string_view problem;  // Empty if there is none.
  size_t line = 0;           // From 1.
  size_t column = 0;
  bool lacks_value = false;
};

// `error` is the parser's. With none, the fault is that it stopped before the end.
JsonSyntaxError ExplainStop(const JsonStop& stop, boost::json::error_code error);

size_t LineAt(std::string_view text, size_t offset);

}  // namespace fw::stdlib
