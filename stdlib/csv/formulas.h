// Keeps a spreadsheet from running text as a formula, by a ' before it.
//
// Invariant: Unguarded undoes the guard for every text, because one that only looks guarded is
// guarded too.

#pragma once

#include <string_view>

namespace fw::stdlib {

constexpr bool StartsFormula(std::string_view text) {
  return text.substr(0, 1).find_first_of("=+-@\t\r") != std::string_view::npos;
}

constexpr bool NeedsGuard(std::string_view text) {
  while (text.starts_with('\'')) text.remove_prefix(1);
  return StartsFormula(text);
}

constexpr std::string_view Unguarded(std::string_view text) {
  return text.starts_with('\'') && NeedsGuard(text) ? text.substr(1) : text;
}

}  // namespace fw::stdlib
