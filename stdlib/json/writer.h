// Writes nodes as JSON.
//
// Invariant: what is written is valid JSON in UTF-8, and reads back as the same value.

#pragma once

#include <cstdint>
#include <string_view>

#include "stdlib/json/node.h"

namespace fw::stdlib {

struct JsonStyle {
  bool has_spaces = false;  // After commas and colons.
  int32_t indent = -1;      // Below 0, all is on one line.
};

Result<Str> WriteJson(const JsonNode* node, JsonStyle style);
Result<Str> QuoteJson(std::string_view text);

}  // namespace fw::stdlib
