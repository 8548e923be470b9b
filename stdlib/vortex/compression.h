// Which replies to compress, and how.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fw::stdlib::http {

bool AcceptsGzip(std::string_view accept_encoding);

// Whether it is text of a size that repays the work, and its headers allow it.
bool IsWorthCompressing(int status, std::string_view headers, uint64_t size);

// Gives the compressed body, and makes `headers` describe it.
std::string CompressReply(std::string& headers, std::string_view body);

}  // namespace fw::stdlib::http
