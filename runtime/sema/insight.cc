#include "runtime/sema/insight.h"

#include <fmt/core.h>

namespace fw::sema {

std::string Candidate::Declaration() const {
  switch (kind) {
    case Kind::kVariable: return fmt::format("var {}: {}", name, Spell(type));
    case Kind::kConstant: return fmt::format("const {}: {}", name, Spell(type));
    case Kind::kField: return fmt::format("{}: {}", name, Spell(type));
    case Kind::kType: return std::string(heading);
    case Kind::kModule: return fmt::format("module [{}]", name);
    default: break;
  }
  // A method of lists and maps is declared as a function of `self`.
  std::string_view rest = heading.substr(1);
  if (source != nullptr && source->is_standard() && rest.starts_with("self: ")) {
    rest.remove_prefix(rest.find_first_of(",)"));
    if (rest.starts_with(", ")) rest.remove_prefix(2);
  }
  return fmt::format("fun {}({}", name, rest);
}

std::string Candidate::Comment() const {
  std::string comment;
  if (source == nullptr) return comment;
  for (uint32_t line = source->PositionOf(span.begin).line - 1; line > 0; --line) {
    std::string_view text = source->Text(source->Line(line));
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    if (!text.starts_with("/;")) break;
    comment.insert(0, fmt::format("{}\n", text.substr(text.starts_with("/; ") ? 3 : 2)));
  }
  return comment;
}

}  // namespace fw::sema
