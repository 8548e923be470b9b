// A message's headers, kept as the one block of text that they are on the wire.
//
// Invariant: a block is whole "Name: value\r\n" lines. Text from a script gets in only after
// IsValidHeader, so it can never start a line of its own.

#pragma once

#include <strings.h>

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include "runtime/io/status.h"

namespace fw::stdlib::http {

inline constexpr io::Status kInvalidHeader(
    EINVAL, "a header has a line break or other character that it may not");

inline bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}
bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices);

// Whether `test` holds for any item of a comma-separated value.
bool AnyItem(std::string_view list, auto test) {
  for (size_t start = 0; (start = list.find_first_not_of(", \t", start)) != list.npos;) {
    const size_t end = std::min(list.find(',', start), list.size());
    if (test(list.substr(start, list.find_last_not_of(" \t", end - 1) + 1 - start))) return true;
    start = end;
  }
  return false;
}
bool HasToken(std::string_view list, std::string_view token);

// Without the spaces and tabs at either end.
std::string_view TrimBlanks(std::string_view text);
// A Content-Type without its parameters.
std::string_view MediaType(std::string_view content_type);

// Whether a client follows the Location of a reply with this status.
constexpr bool IsRedirect(int status) {
  return (status >= 301 && status <= 303) || status == 307 || status == 308;
}

// What a method or a header's name must be.
bool IsToken(std::string_view text);
bool IsValidHeader(std::string_view name, std::string_view value);

// Whether it states the body's length, which only we may.
bool IsFramingHeader(std::string_view name);
// Whether a reply may have only one of it.
bool IsSingleton(std::string_view name);
// Whether it is made only of what a host and a port may hold.
bool IsValidHost(std::string_view value);

void AppendHeader(std::string& block, std::string_view name, std::string_view value);
void RemoveHeaders(std::string& block, std::initializer_list<std::string_view> names);

template <class Visit>
void ForEachHeader(std::string_view block, Visit visit) {
  while (!block.empty()) {
    const size_t colon = block.find(':');
    const size_t end = block.find('\r', colon);
    visit(block.substr(0, colon), block.substr(colon + 2, end - colon - 2));
    block.remove_prefix(end + 2);
  }
}

// Repeats are joined with ", ". Empty if there is none.
std::string FindHeader(std::string_view block, std::string_view name);

// Browsers send cookies whichever page makes the request; other clients send no Origin.
bool IsSameOrigin(std::string_view headers);

}  // namespace fw::stdlib::http
