#include <gtest/gtest.h>

#include <random>

#include "runtime/syntax/format.h"
#include "runtime/syntax/parser.h"

namespace fw::syntax {
namespace {

struct Parsed {
  explicit Parsed(std::string text)
      : source("", std::move(text)), file(Parse(source, arena, diagnostics)) {}

  Source source;
  Arena arena;
  Diagnostics diagnostics;
  File file;
};

std::string Formatted(std::string text) {
  Diagnostics ignored;
  return Format({"", std::move(text)}, ignored).value_or("<error>");
}

// Each token and comment, and whether it starts a statement.
std::vector<std::string> Words(const std::string& text) {
  const Source source("", text);
  Diagnostics ignored;
  const Tokens lexed = ParseRoles(source, ignored);
  std::vector<std::string> words;
  for (const Token& token : lexed.tokens) {
    words.emplace_back(source.Text(token.span))
        .append(token.roles & kStartsStatement ? " starts" : "");
  }
  for (const Span comment : lexed.comments) words.emplace_back(source.Text(comment));
  return words;
}

TEST(Parser, GoesOnAfterEachError) {
  const Parsed parsed("var a = \nvar b = 1\nfun f() { ) \n b = 2 }\nb = 3");
  EXPECT_EQ(parsed.diagnostics.count(), 2U);
  ASSERT_EQ(parsed.file.statements.size(), 3U);
  EXPECT_EQ(parsed.file.statements[1]->As<FunDecl>()->function.body->statements.size(), 1U);
}

TEST(Parser, KnowsWhenMoreTextCouldHelp) {
  for (const char* text : {"f(1,", "1 +", "if a {", "fun f()", "`raw", "/# note", "f(int a) {"}) {
    EXPECT_TRUE(Parsed(text).file.ends_early) << text;
  }
  for (const char* text : {"", "f(1)", "f(1 2", "\"open", "}"}) {
    EXPECT_FALSE(Parsed(text).file.ends_early) << text;
  }
}

TEST(Parser, AcceptsWhatOnlyLooksForeign) {
  for (const char* text : {"var let, and := 1, 2 let = and", "a // b\nc = d // e f(1)", "a--b",
                           "if a // b f(1)", "for var i = 1to 2 {}", "fn(def) import.x = 1"}) {
    EXPECT_EQ(Parsed(text).diagnostics.count(), 0U) << text;
  }
}

TEST(Formatter, Spaces) {
  EXPECT_EQ(Formatted("var a:int [ 2 ] [ ],b :[ str:[ ( int )->int ] ]=[ ],[ : ]"),
            "var a: int[2][], b: [str: [(int) -> int]] = [], [:]\n");
  EXPECT_EQ(Formatted("x=- 1- -y*( a?m :: f ( { k:! b } ) . c [ 0 ]:~z )"),
            "x = -1 - -y * (a ? m::f({k: !b}).c[0] : ~z)\n");
  EXPECT_EQ(Formatted("for var i:=1 to 9:2{if(i){return:}else{ }}"),
            "for var i := 1 to 9 : 2 { if (i) { return: } else {} }\n");
}

TEST(Formatter, Lines) {
  EXPECT_EQ(Formatted("\n\nif a\n{ b() c()\n\n\n\td() }\nelse\n{\n\nwhile e\nf()\n\n} g()"),
            "if a {\n  b()\n  c()\n\n  d()\n} else {\n  while e\n    f()\n}\ng()\n");
  EXPECT_EQ(Formatted("f(a,\nfun() {\nb(1 +\n2)\n})\nx = [\n1,\n2]"),
            "f(a,\n    fun() {\n      b(1 +\n          2)\n    })\nx = [\n  1,\n  2]\n");
  EXPECT_EQ(Formatted("a()\r\n  b()"), "a()\r\nb()\r\n");
}

TEST(Formatter, IsStableWhenACommentOrAStringHasTheOtherLineEnd) {
  for (const std::string text : {"/# a\r\nb #/\nc()\n", "a(`b\nc`)\r\nd()\r\n"}) {
    EXPECT_EQ(Formatted("\n" + text), text);
    EXPECT_EQ(Formatted("\r\n" + text), text);
    EXPECT_EQ(Formatted(text), text);
  }
}

TEST(Formatter, Comments) {
  EXPECT_EQ(Formatted("#!x\n /; a \nif b /; c\n{ d(/# e #/1)\n/; f\n}\n\n/# g\n h #/"),
            "#!x\n/; a\nif b  /; c\n{\n  d( /# e #/ 1)\n  /; f\n}\n\n/# g\n h #/\n");
}

TEST(Formatter, KeepsTheMeaningAndIsStableHoweverTheTextIsSpaced) {
  const std::vector<std::string> program = Words(R"(
    bring {a} from "b" type T = {x: int y: T} class C extends D { var f := 1 m(p = 2) -> int, str {} }
    fun f(inout n: int) { if n < -1 return: or if !n { n -= 1 } else for var k, v in [1: 2] g(k)[v].w = 3
      switch n { case 1, 2: { defer { g() } break } default: spawn fun() { h(n ? {y: `r`} : [2 fill 'c']) }() } })");
  constexpr const char* kGaps[] = {" ",  " ",       " ",         "\n",         "\n\n\n",
                                   "\t", " /; c\n", " /# c #/ ", "\n/# c\n#/ "};
  std::mt19937 random(1);
  int parsed = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (const std::string& word : program) {
      // Indented, so that it may continue a line.
      if (word.find_first_of("-([") == 0 && !text.ends_with("#/ ")) text += "  ";
      text += word.substr(0, word.find(' ')) + kGaps[random() % std::size(kGaps)];
    }
    const std::string formatted = Formatted(text);
    if (formatted == "<error>") continue;
    ++parsed;
    ASSERT_EQ(Words(formatted), Words(text)) << text;
    ASSERT_EQ(Formatted(formatted), formatted) << text;
  }
  EXPECT_GT(parsed, 1000);
}

}  // namespace
}  // namespace fw::syntax
