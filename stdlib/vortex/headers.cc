#include "stdlib/vortex/headers.h"

#include <strings.h>

#include <algorithm>
#include <array>

namespace fw::stdlib::http {
namespace {

constexpr std::array<bool, 256> kIsTokenByte = [] {
  std::array<bool, 256> table = {};
  for (int byte = '!'; byte <= '~'; ++byte) table[byte] = true;
  for (const char separator : std::string_view(R"("(),/:;<=>?@[\]{})")) table[separator] = false;
  return table;
}();

}  // namespace

bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

bool IsToken(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](unsigned char byte) { return kIsTokenByte[byte]; });
}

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

void AppendHeader(std::string& block, std::string_view name, std::string_view value) {
  block.append(name).append(": ").append(value).append("\r\n");
}

std::string FindHeader(std::string_view block, std::string_view name) {
  std::string found;
  ForEachHeader(block, [&](std::string_view candidate, std::string_view value) {
    if (EqualsIgnoringCase(candidate, name)) found.append(found.empty() ? "" : ", ").append(value);
  });
  return found;
}

}  // namespace fw::stdlib::http
