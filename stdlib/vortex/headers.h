// A message's headers, kept as the one block of text that they are on the wire.
//
// Invariant: a block is whole "Name: value\r\n" lines. Text from a script gets in only after
// IsValidHeader, so it can never start a line of its own.

#pragma once

#include <string>
#include <string_view>

#include "runtime/io/status.h"

namespace fw::stdlib::http {

inline constexpr io::Status kInvalidHeader(
    EINVAL, "a header has a line break or other character that it may not");

bool EqualsIgnoringCase(std::string_view a, std::string_view b);

// What a method or a header's name must be.
bool IsToken(std::string_view text);
bool IsValidHeader(std::string_view name, std::string_view value);

// Whether it states the body's length, which only we may.
bool IsFramingHeader(std::string_view name);

void AppendHeader(std::string& block, std::string_view name, std::string_view value);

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

}  // namespace fw::stdlib::http
