#include "stdlib/vortex/headers.h"

#include <array>
#include <cstdint>
#include <utility>

namespace fw::stdlib::http {
namespace {

using ByteSet = std::array<uint8_t, 256>;

constexpr ByteSet VisibleBytesExcept(std::string_view excluded) {
  ByteSet set = {};
  for (int byte = '!'; byte <= '~'; ++byte) set[byte] = 1;
  for (const char byte : excluded) set[byte] = 0;
  return set;
}

constexpr ByteSet kTokenBytes = VisibleBytesExcept(R"("(),/:;<=>?@[\]{})");
constexpr ByteSet kHostBytes = VisibleBytesExcept(R"("#/<>?@\^`{|})");
constexpr ByteSet kValueBytes = [] {
  ByteSet set = {};
  for (int byte = 0; byte < 256; ++byte) set[byte] = (byte >= ' ' && byte != 0x7F) || byte == '\t';
  return set;
}();

bool IsMadeOf(std::string_view text, const ByteSet& set) {
  uint8_t all = 1;  // Text nearly always passes, so a branch on each byte would be wasted.
  for (const unsigned char byte : text) all &= set[byte];
  return all != 0;
}

}  // namespace

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(
      choices, [&](std::string_view choice) { return EqualsIgnoringCase(text, choice); });
}

bool HasToken(std::string_view list, std::string_view token) {
  return AnyItem(list, [&](std::string_view item) { return EqualsIgnoringCase(item, token); });
}

bool IsToken(std::string_view text) { return !text.empty() && IsMadeOf(text, kTokenBytes); }

bool IsValidHost(std::string_view value) { return IsMadeOf(value, kHostBytes); }

bool IsValidHeader(std::string_view name, std::string_view value) {
  return IsToken(name) && IsMadeOf(value, kValueBytes);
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

}  // namespace fw::stdlib::http
