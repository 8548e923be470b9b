#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "runtime/sema/analyzer.h"
#include "stdlib/modules.h"

namespace fw::sema {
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
    return analyzer.TypeOf({"", std::move(text)}, ignored);
  }

  // Of what `name` stands for where it last occurs.
  std::string Declaration(const std::string& text, std::string_view name) {
    const Insight insight = analyzer.Inspect({"", text}, text.rfind(name)).value();
    return std::ranges::find(insight.candidates, name, &Candidate::name)->Declaration();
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
    const std::optional<Insight> insight = inspector.analyzer.Inspect({"", text}, at);
    for (const Candidate& each : insight.value_or(Insight()).candidates)
      ASSERT_NE(each.Declaration(), "");
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace fw::sema
