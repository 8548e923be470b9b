// The signatures in docs/library.md are exactly the modules' public ones. The pages on tasks and
// networking may abbreviate theirs, but omit none.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <algorithm>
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
  RE2::Replace(&signature, R"(\(_\w+: [^,)]*\))", "()");  // The checker gives that argument.
  RE2::Replace(&signature, R"(^(\w+(?:<.*?>)?)\.init\()", R"(new \1()");
  RE2::Replace(&signature, R"(^(\w+)<[\w, ]*>\.)", R"(\1.)");
  RE2::Replace(&signature, R"(^(list|map)_(\w+)<.*?>\(self: (T\[\]|\[K: T\])(, )?)", R"(\1.\2()");
  return RE2::PartialMatch(signature, R"(^(new )?_[^_]|^\w+\._)") ? "" : signature;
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
    if (line.starts_with("## ")) section = line == "## Lists and maps" ? "builtin" : &line[3];
    if (!RE2::PartialMatch(line, R"(^\| (`[^|]*))", &cell)) continue;
    for (re2::StringPiece rest = cell; RE2::FindAndConsume(&rest, "`([^`]*)`", &signature);) {
      const bool names_type = RE2::FullMatch(signature, R"(\w+)");
      if (!names_type) sections[section].insert(signature);
    }
  }
  return sections;
}

const auto& OtherPages() {
  static const std::map<std::string_view, std::string> kPages = {{"net", "docs/networking.md"},
                                                                 {"vortex", "docs/networking.md"},
                                                                 {"process", "docs/concurrency.md"},
                                                                 {"task", "docs/concurrency.md"}};
  return kPages;
}

// The inline code on a page, without the names of modules.
std::vector<std::string> CodeSpans(const std::string& path) {
  std::ifstream page(path);
  std::vector<std::string> spans;
  bool is_in_block = false;
  for (std::string line, span; std::getline(page, line);) {
    is_in_block ^= line.starts_with("```");
    RE2::GlobalReplace(&line, R"(\b\w+::)", "");
    for (re2::StringPiece rest = line; RE2::FindAndConsume(&rest, "`([^`]+)`", &span);) {
      if (!is_in_block) spans.push_back(span);
    }
  }
  return spans;
}

// Matches the ways to write a signature that leave out its class, types, defaults or results.
std::string Abbreviations(std::string signature) {
  RE2::GlobalReplace(&signature, R"(\b\w+::)", "");
  std::string owner;
  std::string name;
  std::string parameters;
  std::string results;
  if (RE2::FullMatch(signature, R"((\w+\.)(\w+): (.*))", &owner, &name, &results))
    return fmt::format("(?:{})?{}(?:: {})?", owner, name, RE2::QuoteMeta(results));
  RE2::FullMatch(signature, R"((\w+\.)?([\w <>]+)\((.*?)\)( -> [^\]]*(?:\[\].*)?)?)", &owner, &name,
                 &parameters, &results);
  std::string pattern;
  std::string parameter;
  std::string type;
  std::string value;
  for (re2::StringPiece rest = parameters;
       RE2::Consume(&rest, R"(((?:, )?\w+)(: (?:\[.*?\]|[\w<>\[\]]+))( = [^,]*)?)", &parameter,
                    &type, &value);) {
    pattern +=
        fmt::format("{}(?:{})?(?:{})?", parameter, RE2::QuoteMeta(type), RE2::QuoteMeta(value));
  }
  return fmt::format(R"((?:{})?{}\({}\)(?:{})?)", owner, name, pattern, RE2::QuoteMeta(results));
}

TEST(OtherPages, HaveEverySignature) {
  for (const StandardModule& module : Modules()) {
    if (!OtherPages().contains(module.name)) continue;
    const std::vector<std::string> spans = CodeSpans(OtherPages().at(module.name));
    for (const std::string& signature : Defined(module)) {
      if (signature == "new Task()") continue;                 // Scripts get one from task::start.
      if (signature.starts_with("new AnyChannel(")) continue;  // Only a Channel can send.
      const RE2 pattern(Abbreviations(signature));
      const auto matches = [&](const std::string& span) { return RE2::FullMatch(span, pattern); };
      EXPECT_TRUE(std::ranges::any_of(spans, matches)) << module.name << "::" << signature;
    }
  }
}

TEST(LibraryPage, HasEverySignatureAndNoOther) {
  std::map<std::string, Signatures> documented = Documented();
  for (const StandardModule& module : Modules()) {
    if (OtherPages().contains(module.name)) continue;
    EXPECT_THAT(documented[std::string(module.name)], testing::ContainerEq(Defined(module)))
        << "in module " << module.name;
  }
}

}  // namespace
}  // namespace fw::stdlib
