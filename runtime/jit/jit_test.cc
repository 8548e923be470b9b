// What the optimiser leaves of small functions. That the results are right is for the golden and
// the differential tests.

#include "runtime/jit/jit.h"

#include <gmock/gmock.h>

#include "runtime/codegen/codegen.h"
#include "runtime/frontend/analyzer.h"
#include "runtime/vm/machine.h"
#include "stdlib/modules.h"

namespace fw::jit {
namespace {

using testing::HasSubstr;
using testing::Not;

class Optimizer : public testing::Test {
 protected:
  // Of the function named `f`.
  static std::string SsaOf(const std::string& script) {
    TypeTable types;
    frontend::Analyzer analyzer(types, stdlib::Modules());
    vm::Machine machine(types, {});
    Jit jit({});
    Diagnostics diagnostics;
    const typed::Program typed = analyzer.Analyze({"test", script + " var kept := f"}, diagnostics);
    EXPECT_EQ(diagnostics.Render(false), "");
    codegen::Linker(machine.program(), {.hot_threshold = 1}).Generate(typed);
    const std::string listing =
        jit.Describe(*std::ranges::find(machine.program().functions, "f", &Function::name));
    const size_t end = listing.find("machine code:");
    EXPECT_NE(end, std::string::npos) << "Nothing was compiled.";
    return listing.substr(0, end);
  }

  // From the header of its last loop on.
  static std::string LoopOf(const std::string& script) {
    const std::string ssa = SsaOf(script);
    return ssa.substr(ssa.rfind(": loop"));
  }
};

TEST_F(Optimizer, DropsChecksThatTheLoopBoundProves) {
  EXPECT_THAT(
      LoopOf("fun f(xs: int[]) -> nthg { for var i := 0 to xs.length() - 1 { xs[i] = i } }"),
      Not(HasSubstr("Check")));
  EXPECT_THAT(LoopOf("fun f(inout a: int[50]) -> nthg { for var i := 1 to 49 { a[i - 1] = i } }"),
              Not(HasSubstr("Check")));
}

TEST_F(Optimizer, KeepsACheckThatCanFail) {
  EXPECT_THAT(LoopOf("fun f(xs: int[]) -> nthg { for var i := 0 to xs.length() { xs[i] = i } }"),
              HasSubstr("Check"));
}

TEST_F(Optimizer, KeepsAGlobalInARegisterThroughALoop) {
  EXPECT_THAT(LoopOf("var g := 0 fun f(n: int) -> nthg { for var i := 0 to n { g = g * 3 + i } }"),
              Not(HasSubstr("Load")));
}

TEST_F(Optimizer, LoadsAgainWhatAnInoutParameterMayChange) {
  EXPECT_THAT(SsaOf("fun f(inout a: int, inout b: int) -> int { a = 1 b = 2 return a }"),
              HasSubstr("Load"));
}

TEST_F(Optimizer, MakesNoObjectThatNothingKeeps) {
  EXPECT_THAT(SsaOf("type P = {x: deci, y: deci} fun f(x: deci) -> deci { var p: P = {x: x, y: "
                    "2.0} return p.x * p.y }"),
              Not(HasSubstr("Allocate")));
}

TEST_F(Optimizer, LeavesOutTheBarrierOnlyForANewObject) {
  EXPECT_THAT(SsaOf("type N = {next: N} fun f(n: N) -> N { return {next: n} }"),
              Not(HasSubstr("barrier")));
  EXPECT_THAT(SsaOf("type N = {next: N} fun f(n: N) -> nthg { n.next = n }"), HasSubstr("barrier"));
}

TEST_F(Optimizer, KnowsTheTagsOfADynThatOnlyHoldsIntegers) {
  EXPECT_THAT(
      SsaOf("fun f(n: int) { var sum = 0 for var i := 0 to n { sum = sum * 31 + i } return sum }"),
      Not(HasSubstr("Call")));
}

TEST_F(Optimizer, ChoosesBetweenValuesWithoutABranch) {
  EXPECT_THAT(SsaOf("fun f(a: int, b: int) -> int { return a < b ? a : b }"),
              Not(HasSubstr("Branch")));
}

TEST_F(Optimizer, StoresTheOldElementInPlaceOfABranch) {
  EXPECT_THAT(SsaOf("fun f(a: int[], x: int) -> nthg { if x < a[3] { a[3] = x } }"),
              Not(HasSubstr("Branch")));
  EXPECT_THAT(SsaOf("fun f(a: int[], x: int) -> nthg { if x < a[3] { a[2] = x } }"),
              HasSubstr("Branch"));
}

TEST_F(Optimizer, MakesAnObjectOnlyWhereItEscapes) {
  const std::string ssa = SsaOf(R"(
    type P = {x: int}
    fun f(n: int) -> P {
      var sum: P = {x: 0}
      for var i := 1 to n { sum = {x: sum.x ^ i} }
      return sum
    })");
  EXPECT_EQ(ssa.find("Allocate"), ssa.rfind("Allocate"));
  EXPECT_THAT(ssa, Not(HasSubstr("Load")));
}

TEST_F(Optimizer, KeepsARecurrenceInARegister) {
  EXPECT_THAT(LoopOf("fun f(inout a: int[50]) { for var i := 1 to 49 { a[i] = a[i - 1] ^ i } }"),
              Not(HasSubstr("Load")));
}

TEST_F(Optimizer, ChecksTheIndicesOfARowAheadOfItsLoop) {
  EXPECT_THAT(LoopOf(R"(
    fun f(a: int[], row: int, n: int) -> int {
      var sum := 0
      for var i := 0 to < n { sum ^= a[row * n + i] ^ a[(i + 1) * n] }
      return sum
    })"),
              Not(HasSubstr("heck")));
}

TEST_F(Optimizer, LooksUpAKeyThatWasJustAddedOnlyOnce) {
  const std::string ssa = SsaOf(
      "fun f(m: [int: int], k: int) -> int { if !m.has(k) { m[k] = 1 } return m.getOr(k, 0) }");
  EXPECT_THAT(ssa.substr(ssa.find("Store")), Not(HasSubstr("Call")));
}

TEST_F(Optimizer, PrefetchesTheObjectsThatALoopWillRead) {
  EXPECT_THAT(
      LoopOf("type P = {x: int} fun f(ps: P[]) { var sum := 0 for var p in ps { sum += p.x } }"),
      HasSubstr("Prefetch"));
}

}  // namespace
}  // namespace fw::jit
