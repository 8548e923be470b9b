// `flowwing test`

#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/escaping.h"
#include "cmd/flowwing/files.h"
#include "cmd/flowwing/session.h"
#include "cmd/flowwing/test/coverage.h"
#include "cmd/flowwing/test/runner.h"
#include "cmd/flowwing/watch.h"

namespace fw::cmd {
namespace {

using test::Case;

class Report {
 public:
  explicit Report(size_t total) : total_(total) {}

  void Add(const Case& test, const test::Ending& ending,
           const std::optional<test::Failure>& failure) {
    ++(failure ? failed_ : passed_);
    junit_ += fmt::format(R"(  <testcase classname="{}" name="{}" time="{:.3f}">)",
                          EscapeMarkup(test.script.parent_path().native()),
                          EscapeMarkup(test.Name()), ending.time.count());
    if (failure) {
      Say(fmt::format("{} {}: {}\n{}", InRed("FAIL", UsesColour(STDOUT_FILENO)), test.Name(),
                      failure->reason, failure->detail));
      junit_ += fmt::format(R"(<failure message="{}">{}</failure>)", EscapeMarkup(failure->reason),
                            EscapeMarkup(failure->detail));
    }
    junit_ += "</testcase>\n";
    if (shows_progress_) Say(fmt::format("{}/{}, {} failed", passed_ + failed_, total_, failed_));
  }

  void Summarize() const { Say(fmt::format("{} passed, {} failed\n", passed_, failed_)); }

  [[nodiscard]] bool all_passed() const { return passed_ == total_; }

  [[nodiscard]] std::string AsJunit() const {
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<testsuite name=\"flowwing\" tests=\"{}\" failures=\"{}\">\n{}</testsuite>\n",
        passed_ + failed_, failed_, junit_);
  }

  // In place of the line of progress.
  void Say(const std::string& text) const { Print(shows_progress_ ? "\r\x1b[K" + text : text); }

 private:
  size_t total_;
  size_t passed_ = 0;
  size_t failed_ = 0;
  bool shows_progress_ = isatty(STDOUT_FILENO) == 1;
  std::string junit_;
};

// `others` gets the scripts that hold no test.
std::vector<Case> FindCases(const TestOptions& options,
                            std::vector<std::filesystem::path>& others) {
  const RE2 filter(options.filter, RE2::Quiet);
  if (!filter.ok()) throw UsageError("bad --filter: " + filter.error());
  std::vector<Case> cases;
  for (const std::filesystem::path& script : FindScripts(options.paths)) {
    const bool is_named = std::ranges::count(options.paths, script.native()) > 0;
    std::vector<Case> own = test::CasesIn(script, options.update && is_named);
    if (own.empty()) others.push_back(script);
    for (Case& test : own) {
      if (RE2::PartialMatch(test.Name(), filter)) cases.push_back(std::move(test));
    }
  }
  return cases;
}

int TestOnce(const TestOptions& options) {
  std::vector<std::filesystem::path> others;
  const std::vector<Case> cases = FindCases(options, others);
  if (cases.empty()) {
    throw UsageError(
        "no tests found: a test is NAME.fw beside NAME.expect, or a function named test_*");
  }
  std::optional<test::Coverage> coverage;
  if (!options.coverage.empty()) coverage.emplace(others);
  Report report(cases.size());
  const bool ran_all =
      test::RunCases(cases, options, [&](const Case& test, const test::Ending& ending) {
        report.Add(test, ending, test::Judge(test, ending, options.update));
        if (coverage) coverage->Add(test::Tally::Read(ending.folder));
      });
  if (coverage) report.Say(coverage->Summary());
  report.Summarize();
  if (!ran_all) Complain("flowwing: interrupted\n");
  if (!options.junit.empty()) WriteFile(options.junit, report.AsJunit());
  if (coverage) WriteFile(options.coverage, coverage->AsLcov());
  return report.all_passed() ? 0 : kScriptError;
}

}  // namespace

int Test(const TestOptions& options) {
  if (!options.watches) return TestOnce(options);
  FindScripts(options.paths);  // A wrong path is reported now, and not waited for.
  return Watch({[&] { return FindScripts(options.paths); }, {".expect", ".stdin"}},
               [&] { return TestOnce(options); });
}

}  // namespace fw::cmd
