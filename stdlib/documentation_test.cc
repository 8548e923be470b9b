// The signatures in docs/library.md are exactly the modules' public ones.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <fstream>
#include <map>
#include <set>

#include "stdlib/testing.h"

namespace fw::stdlib {
namespace {

using Signatures = std::set<std::string>;

// A definition as the page writes it, or nothing if it is private.
std::string AsDocumented(std::string signature, std::string_view module) {
  RE2::GlobalReplace(&signature, " -> nthg$", "");
  RE2::GlobalReplace(&signature, "\\b" + std::string(module) + "::", "");
  RE2::Replace(&signature, R"(^(\w+)\.init\()", R"(new \1()");
  RE2::Replace(&signature, R"(^(list|map)_(\w+)\(self: (T\[\]|\[K: T\])(, )?)", R"(\1.\2()");
  return RE2::PartialMatch(signature, R"(^_[^_]|^\w+\._)") ? "" : signature;
}

Signatures Defined(const StandardModule& module) {
  Signatures defined;
  std::set<std::string> functions;
  for (const std::string& declaration : Declarations(module)) {
    // The page gives the first overload of a function, and describes the rest.
    const std::string name = declaration.substr(0, declaration.find('('));
    const bool is_overload = name.find('.') == std::string::npos && !functions.insert(name).second;
    if (!is_overload) defined.insert(AsDocumented(declaration, module.name));
  }
  defined.erase("");
  return defined;
}

// The code in the first column of each section's tables.
std::map<std::string, Signatures> Documented() {
  std::map<std::string, Signatures> sections;
  std::ifstream page("docs/library.md");
  std::string section;
  for (std::string line, cell, signature; std::getline(page, line);) {
    if (line.starts_with("## ")) section = line == "## Lists and maps" ? "collections" : &line[3];
    if (!RE2::PartialMatch(line, R"(^\| (`[^|]*))", &cell)) continue;
    for (re2::StringPiece rest = cell; RE2::FindAndConsume(&rest, "`([^`]*)`", &signature);) {
      sections[section].insert(signature);
    }
  }
  return sections;
}

TEST(LibraryPage, HasEverySignatureAndNoOther) {
  const std::set<std::string_view> on_other_pages = {"net", "process", "task", "vortex"};
  std::map<std::string, Signatures> documented = Documented();
  for (const StandardModule& module : Modules()) {
    if (on_other_pages.contains(module.name)) continue;
    EXPECT_THAT(documented[std::string(module.name)], testing::ContainerEq(Defined(module)))
        << "in module " << module.name;
  }
}

}  // namespace
}  // namespace fw::stdlib
