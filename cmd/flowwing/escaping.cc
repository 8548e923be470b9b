#include "cmd/flowwing/escaping.h"

#include <fmt/core.h>

#include "runtime/base/utf8.h"

namespace fw::cmd {
namespace {

// `escape` gives what stands for a character, or nothing if it stands for itself.
std::string Rewrite(std::string_view text, std::string (*escape)(char32_t)) {
  std::string rewritten;
  while (!text.empty()) {
    const auto [c, size, is_valid] = utf8::Decode(text);
    const std::string replacement = is_valid ? escape(c) : "\uFFFD";
    rewritten += replacement.empty() ? text.substr(0, size) : replacement;
    text.remove_prefix(size);
  }
  return rewritten;
}

}  // namespace

std::string WellFormed(std::string_view text) {
  return Rewrite(text, [](char32_t /*c*/) { return std::string(); });
}

std::string EscapeMarkup(std::string_view text) {
  return Rewrite(text, [](char32_t c) -> std::string {
    if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'') {
      return fmt::format("&#{};", static_cast<int>(c));
    }
    return (c < ' ' && c != '\n' && c != '\t') || c == 0xFFFE || c == 0xFFFF ? "\uFFFD" : "";
  });
}

}  // namespace fw::cmd
