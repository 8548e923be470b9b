#include "cmd/flowwing/markup.h"

#include <fmt/core.h>

#include "runtime/base/utf8.h"

namespace fw::cmd {

std::string EscapeMarkup(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const auto [c, size, is_valid] = utf8::Decode(text);
    if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'') {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else if (!is_valid || (c < ' ' && c != '\n' && c != '\t') || c == 0xFFFE || c == 0xFFFF) {
      escaped += "\uFFFD";
    } else {
      escaped += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return escaped;
}

}  // namespace fw::cmd
