#include "stdlib/regex/alternatives.h"

#include <algorithm>

namespace fw::stdlib {
namespace {

using std::string_view;

// Up to the end of the first `closer` from `start`, or else all of `text`.
size_t SizeThrough(string_view text, string_view closer, size_t start) {
  const size_t found = text.find(closer, start);
  return found == string_view::npos ? text.size() : found + closer.size();
}

// A `]` is a member if it comes first, is escaped, or ends a name such as `[:alpha:]`.
size_t ClassSize(string_view text) {
  const size_t first = text.starts_with("[^") ? 2 : 1;
  size_t at = first;
  while (at < text.size() && (text[at] != ']' || at == first)) {
    const string_view rest = text.substr(at);
    const size_t name_end = rest.starts_with("[:") ? rest.find(":]", 2) : string_view::npos;
    at += name_end != string_view::npos ? name_end + 2 : rest[0] == '\\' ? 2 : 1;
  }
  return at + 1;
}

// Of the first piece of `text`, inside which a `|` stands for itself.
size_t TokenSize(string_view text) {
  if (text.starts_with("\\Q")) return SizeThrough(text, "\\E", 2);
  return std::min(text.size(), text[0] == '[' ? ClassSize(text) : text[0] == '\\' ? 2 : 1);
}

}  // namespace

std::string KeepAlternativesApart(string_view pattern) {
  std::string changed;
  while (!pattern.empty()) {
    const string_view token = pattern.substr(0, TokenSize(pattern));
    changed += token == "|" ? "(?:)|" : token;
    pattern.remove_prefix(token.size());
  }
  return changed;
}

}  // namespace fw::stdlib
