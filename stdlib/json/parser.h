// Reads RFC 8259 JSON into nodes. A leading byte order mark is skipped, half of a surrogate pair
// becomes U+FFFD, and the last of two equal keys wins.

#pragma once

#include <string_view>

#include "stdlib/json/node.h"
#include "stdlib/json/syntax_errors.h"

namespace fw::stdlib {

struct ParsedJson {
  JsonNode* root;  // Never null. After a problem, as much as was read.
  JsonSyntaxError error;
};

ParsedJson ParseJson(Context& cx, std::string_view text);

}  // namespace fw::stdlib
