#include "stdlib/vortex/headers.h"

#include <cstdint>
#include <utility>

#include "runtime/base/byte_set.h"

namespace fw::stdlib::http {
namespace {

constexpr ByteSet kTokenBytes = ByteSet::AlphanumericsAnd("!#$%&'*+-.^_`|~");
constexpr ByteSet kHostBytes = ByteSet::AlphanumericsAnd("!$%&'()*+,-.:;=[]_~");
constexpr ByteSet kValueBytes([](uint8_t c) { return (c >= ' ' && c != 0x7F) || c == '\t'; });

}  // namespace

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(
      choices, [&](std::string_view choice) { return EqualsIgnoringCase(text, choice); });
}

bool HasToken(std::string_view list, std::string_view token) {
  return AnyItem(list, [&](std::string_view item) { return EqualsIgnoringCase(item, token); });
}

std::string_view TrimBlanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string_view MediaType(std::string_view content_type) {
  return TrimBlanks(content_type.substr(0, content_type.find(';')));
}

bool IsToken(std::string_view text) { return !text.empty() && kTokenBytes.HasAll(text); }

bool IsValidHost(std::string_view value) { return kHostBytes.HasAll(value); }

bool IsValidHeader(std::string_view name, std::string_view value) {
  return IsToken(name) && kValueBytes.HasAll(value);
}

bool IsFramingHeader(std::string_view name) {
  return EqualsIgnoringCase(name, "Content-Length") ||
         EqualsIgnoringCase(name, "Transfer-Encoding");
}

bool IsSingleton(std::string_view name) {
  return IsOneOf(name, {"Content-Type", "Content-Disposition", "Content-Location", "Content-Range",
                        "Date", "ETag", "Expires", "Last-Modified", "Location", "Retry-After",
                        "Server", "Access-Control-Allow-Origin"});
}

void AppendHeader(std::string& block, std::string_view name, std::string_view value) {
  block.append(name).append(": ").append(value).append("\r\n");
}

void RemoveHeaders(std::string& block, std::initializer_list<std::string_view> names) {
  ForEachHeader(std::exchange(block, {}), [&](std::string_view name, std::string_view value) {
    if (!IsOneOf(name, names)) AppendHeader(block, name, value);
  });
}

std::string FindHeader(std::string_view block, std::string_view name) {
  std::string found;
  ForEachHeader(block, [&](std::string_view candidate, std::string_view value) {
    if (EqualsIgnoringCase(candidate, name)) found.append(found.empty() ? "" : ", ").append(value);
  });
  return found;
}

bool IsSameOrigin(std::string_view headers) {
  const std::string origin = FindHeader(headers, "Origin");
  const size_t scheme_end = origin.find("://");
  if (scheme_end == origin.npos) return origin.empty();
  return EqualsIgnoringCase(origin.substr(scheme_end + 3), FindHeader(headers, "Host"));
}

}  // namespace fw::stdlib::http
