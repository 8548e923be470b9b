// Conditional and range requests, as RFC 9110, sections 13 and 14, has them.
//
// Invariant: a header that is malformed, or that asks for several ranges, selects the whole file.

#pragma once

#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>

namespace fw::stdlib::http {

struct Representation {
  std::string entity_tag;  // With its quotes.
  std::time_t modified;
  uint64_t size;
};

// The status is 200, 206, 304, 412 or 416. The first two have bytes to send.
struct Selection {
  int status;
  uint64_t start = 0;
  uint64_t length = 0;
};

// For a GET or a HEAD with these headers. Only a GET may ask for a range.
Selection Select(const Representation& file, std::string_view headers, bool is_get);

}  // namespace fw::stdlib::http
