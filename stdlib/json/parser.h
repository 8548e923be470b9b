// Reads RFC 8259 JSON into nodes. A leading byte order mark is skipped, half of a surrogate pair
// becomes U+FFFD, and the last of two equal keys wins.

#pragma once

#include <cstddef>
#include <string_view>

#include "stdlib/json/node.h"

namespace fw::stdlib {

struct ParsedJson {
  JsonNode* root;            // Never null. After a problem, as much as was read.
  std::string_view problem;  // Empty if there is none.
  size_t line = 0;           // Of the problem, from 1.
  size_t column = 0;
};

ParsedJson ParseJson(Context& cx, std::string_view text);

}  // namespace fw::stdlib
