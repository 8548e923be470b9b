// `flowwing test`

#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/escaping.h"
#include "cmd/flowwing/files.h"
#include "cmd/flowwing/session.h"
#include "cmd/flowwing/test/runner.h"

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

 private:
  // In place of the line of progress.
  void Say(const std::string& text) const { Print(shows_progress_ ? "\r\x1b[K" + text : text); }

  size_t total_;
  size_t passed_ = 0;
  size_t failed_ = 0;
  bool shows_progress_ = isatty(STDOUT_FILENO) == 1;
  std::string junit_;
};

std::vector<Case> FindCases(const TestOptions& options) {
  const RE2 filter(options.filter, RE2::Quiet);
  if (!filter.ok()) throw UsageError("bad --filter: " + filter.error());
  std::vector<Case> cases;
  for (const std::filesystem::path& script : FindScripts(options.paths)) {
    const bool is_named = std::ranges::count(options.paths, script.native()) > 0;
    for (Case& test : test::CasesIn(script, options.update && is_named)) {
      if (RE2::PartialMatch(test.Name(), filter)) cases.push_back(std::move(test));
    }
  }
  return cases;
}

}  // namespace

int Test(const TestOptions& options) {
  const std::vector<Case> cases = FindCases(options);
  if (cases.empty()) {
    throw UsageError(
        "no tests found: a test is NAME.fw beside NAME.expect, or a function named test_*");
  }
  Report report(cases.size());
  const bool ran_all =
      test::RunCases(cases, options, [&](const Case& test, const test::Ending& ending) {
        report.Add(test, ending, test::Judge(test, ending, options.update));
      });
  report.Summarize();
  if (!ran_all) Complain("flowwing: interrupted\n");
  if (!options.junit.empty()) WriteFile(options.junit, report.AsJunit());
  return report.all_passed() ? 0 : kScriptError;
}

}  // namespace fw::cmd
