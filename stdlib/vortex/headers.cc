#include "stdlib/vortex/headers.h"

#include <array>
#include <utility>

namespace fw::stdlib::http {
namespace {

using ByteSet = std::array<bool, 256>;

constexpr ByteSet VisibleBytesExcept(std::string_view excluded) {
  ByteSet set = {};
  for (int byte = '!'; byte <= '~'; ++byte) set[byte] = true;
  for (const char byte : excluded) set[byte] = false;
  return set;
}

constexpr ByteSet kTokenBytes = VisibleBytesExcept(R"("(),/:;<=>?@[\]{})");
constexpr ByteSet kHostBytes = VisibleBytesExcept(R"("#/<>?@\^`{|})");

bool IsMadeOf(std::string_view text, const ByteSet& set) {
  return std::ranges::all_of(text, [&](unsigned char byte) { return set[byte]; });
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
  const auto is_control = [](unsigned char byte) {
    return (byte < ' ' && byte != '\t') || byte == 0x7F;
  };
  return IsToken(name) && std::ranges::none_of(value, is_control);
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
