#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "runtime/frontend/entries.h"
#include "runtime/frontend/insight.h"
#include "runtime/frontend/outline.h"
#include "runtime/frontend/rename.h"
#include "runtime/sema/linter.h"
#include "stdlib/modules.h"

namespace fw::frontend {
namespace {

struct FrontEnd {
  std::vector<std::string_view> Codes(std::string text) {
    Diagnostics diagnostics;
    analyzer.Analyze({"", std::move(text)}, diagnostics);
    std::vector<std::string_view> codes;
    for (const Diagnostic& each : diagnostics.all()) codes.push_back(each.code);
    return codes;
  }

  std::string TypeOf(std::string text) {
    Diagnostics ignored;
    return Entries(analyzer).TypeOf({"", std::move(text)}, ignored);
  }

  // Of what `name` stands for where it last occurs.
  std::string Declaration(const std::string& text, std::string_view name) {
    return frontend::Declaration(
        Inspect(analyzer, {"", text}, text.rfind(name)).value().meanings.at(0));
  }

  TypeTable types;
  Analyzer analyzer{types, stdlib::Modules()};
};

TEST(Checker, GivesExpressionsTheirTypes) {
  const std::pair<const char*, const char*> kCases[] = {{"1", "int8"},
                                                        {"1 + 1", "int"},
                                                        {"1 / 2", "deci"},
                                                        {"1l / 2", "deci"},
                                                        {"1.0f + 2.0", "deci"},
                                                        {"'a' + 1", "char"},
                                                        {"'a' + 'b'", "str"},
                                                        {"true ? 1 : \"a\"", "dyn"},
                                                        {"[1, 2.5]", "deci[]"},
                                                        {"[1: [1]]", "[int: int[]]"},
                                                        {"fun(a) { return a }", "[(dyn) -> dyn]"}};
  for (const auto& [code, type] : kCases) EXPECT_EQ(FrontEnd().TypeOf(code), type) << code;
}

TEST(Checker, ReportsAMistakeOnce) {
  for (const char* text :
       {"var a := missing\nvar b: int = a.x[1] + a(2)\nfor var c in a { b = c }",
        "fun f(a: Missing) -> int[] { return a }", "class A { m(int a) {} }\nnew A().m()",
        "var a := [missing]\na.push(1)\nprintln(a.map(fun(n: int) { return n }))"}) {
    EXPECT_EQ(FrontEnd().Codes(text).size(), 1U) << text;
  }
}

TEST(Checker, DescribesNames) {
  EXPECT_EQ(FrontEnd().Declaration("var x := 1 { const x := \"\" print(x) }", "x"), "const x: str");
  EXPECT_EQ(FrontEnd().Declaration("[1].insert()", "insert"),
            "fun insert(index: int, value: T) -> nthg");
  EXPECT_EQ(FrontEnd().Declaration("type P = {x: int} var p: P", "P"), "type P = {x: int}");
  EXPECT_EQ(
      FrontEnd().Declaration("class A { var up := 1 } class B extends A { m() { up } }", "up"),
      "up: int");
}

TEST(Index, LeadsFromEachUseToItsDeclaration) {
  const std::string text = R"(type P = {x: int}
    class A { var y: P  m(a: int) {}  m(a: str) {} }
    var x := new A()
    { var x := x  x.m("")  x.y.x })";
  const std::pair<const char*, const char*> kUses[] = {{"x  x.m", "x := new"},
                                                       {"x.m", "x := x"},
                                                       {"m(\"", "m(a: str"},
                                                       {"y.x", "y: P"},
                                                       {"x }", "x: int"}};
  FrontEnd front_end;
  sema::Index index;
  Diagnostics diagnostics;
  front_end.analyzer.Check(front_end.analyzer.Parse({"", text}), diagnostics, &index);
  for (const auto& [use, declaration] : kUses) {
    const size_t at = text.find(use);
    const auto found =
        std::ranges::find(index.references, at, [](const auto& each) { return each.span.begin; });
    ASSERT_NE(found, index.references.end()) << use;
    EXPECT_EQ(found->declaration.begin, text.find(declaration)) << use;
  }
}

bool Never(const Source& /*source*/) { return false; }

TEST(Linter, FindsNothingInTheStandardLibrary) {
  FrontEnd front_end;
  std::deque<sema::Linter> linters;
  front_end.analyzer.Watch([&](sema::Unit& unit) {
    if (unit.source.is_standard()) linters.emplace_back(unit);
  });
  std::string script = "[1].last()";
  for (const StandardModule& module : stdlib::Modules()) {
    if (module.name != sema::kBuiltinModule) script += fmt::format("\nbring {}", module.name);
  }
  EXPECT_TRUE(front_end.Codes(script).empty());
  EXPECT_EQ(linters.size(), stdlib::Modules().size());
  for (sema::Linter& linter : linters) EXPECT_EQ(linter.Finish(Never).Render(/*colour=*/false), "");
}

void LintOutlineAndRename(const std::string& text, uint32_t at) {
  FrontEnd front_end;
  sema::Unit& unit = front_end.analyzer.Parse({"", text});
  sema::Linter linter(unit);
  Diagnostics errors;
  front_end.analyzer.Check(unit, errors);
  if (errors.count() == 0) linter.Finish(Never);
  const Outline outline({"", text});
  for (const OutlineItem& item : outline.items) EXPECT_NE(frontend::Declaration(item), "");
  Overlay files;
  files.Put("unsaved", text);
  try {
    TryRename(Search(files, stdlib::Modules(), "unsaved", at), "fresh", files);
    EXPECT_NE(files.TextOf("unsaved").find("fresh"), std::string_view::npos);
  } catch (const RenameRefused& refused) {
    EXPECT_STRNE(refused.what(), "");
  }
}

// An editor asks about every half-written state of a program.
TEST(Checker, SurvivesDamagedPrograms) {
  const std::string program = R"(bring text const N := 2 type P = {x: int, row: P[], a: int[N]}
    class A { var n := 1 var m := n + get() init(k: int = 3) {} get() -> int { return self.n } }
    class B extends A { get() -> int { return super.get() } }
    fun f(inout p: P, g: [(int) -> int, str]) { var a, b := g(p.a[1]) p <- {x: a} p.x, b[0] = 1, 'c'
      for var k, v in ["k": [new B(), null]] { switch k { case "a", b: spawn fun() { v.sortBy(less) }() } }
      for var i := 1 to N : -1 { println(text::length(b) > i ? [N fill {x: 1}] : [], (i += 1)) } })";
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string text = program;
    const size_t at = random() % text.size();
    text.replace(at, random() % 12, program.substr(random() % program.size(), random() % 12));
    refused += !FrontEnd().Codes(text).empty();
    FrontEnd inspector;
    const std::optional<Insight> insight = Inspect(inspector.analyzer, {"", text}, at);
    for (const Candidate& each : insight.value_or(Insight()).candidates)
      ASSERT_NE(frontend::Declaration(each), "");
    LintOutlineAndRename(text, at);
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace fw::frontend
