// The Language Server Protocol's framing, places and file names.
//
// Invariant: a position from the client, however wild, becomes an offset inside the source.

#pragma once

#include <boost/json/value.hpp>
#include <optional>
#include <string>

#include "runtime/base/source.h"

namespace fw::cmd::lsp {

namespace json = boost::json;

// The body of the next message on standard input, or nothing at its end. Throws UsageError if the
// input is not framed as the protocol says.
std::optional<std::string> Receive();
void Send(json::object message);

// Lines count from 0, and characters are UTF-16 code units.
uint32_t OffsetOf(const Source& source, const json::value& position);
json::value RangeOf(const Source& source, Span span);

// A document that is not a file keeps its URI as its name.
std::string PathOf(std::string_view uri);
std::string UriOf(const std::string& path);

}  // namespace fw::cmd::lsp
