// Lists what a standard module declares, for tests that cover all of it.

#pragma once

#include <re2/re2.h>

#include <sstream>
#include <string>
#include <vector>

#include "stdlib/modules.h"

namespace fw::stdlib {

// Each is like "half(n: int) -> int", "File.close() -> nthg", "Info.size: int64",
// "encode<T>(value: T) -> str" or "Set<T>.clear() -> nthg".
// Reads the source by its indentation, which is the same in every module.
inline std::vector<std::string> Declarations(const StandardModule& module) {
  Module natives;
  module.define(natives);
  std::stringstream source(natives.Complete(module.source()));

  std::vector<std::string> found;
  std::string owner;
  for (std::string line, text; std::getline(source, line);) {
    if (line == "}") owner.clear();
    if (RE2::PartialMatch(line, R"(^class (\w+(?:<.*?>)?))", &text)) {
      RE2::GlobalReplace(&text, " = [^,>]*", "");  // The defaults of type parameters.
      owner = text + ".";
    }
    const std::string start = owner.empty() ? "^" : "^  ";
    const char* function = R"((?:fun )?(\w+(?:<.*?>)?\(.*?\) -> [^{]*?) (?:\{|=>|decl$))";
    if (RE2::PartialMatch(line, start + function, &text) ||
        RE2::PartialMatch(line, start + R"((?:var|const) (\w+: .*?)(?: =|$))", &text)) {
      found.push_back(owner + text);
    }
  }
  return found;
}

}  // namespace fw::stdlib
