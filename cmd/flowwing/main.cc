// The command line. This is the only file that includes CLI11, which is slow to compile.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <span>
#include <system_error>

#include "cmd/flowwing/commands.h"
#include "runtime/io/lifetime.h"

namespace fw::cmd {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(1);
    app_.footer("`flowwing SCRIPT [ARGS...]` is short for `flowwing run SCRIPT [ARGS...]`.");
    AddRun();
    AddTest();
    AddCheck();
    AddDisasm();
  }

  int Execute(std::vector<std::string> words) {
    const bool names_command =
        !words.empty() &&
        std::ranges::any_of(app_.get_subcommands({}),
                            [&](const CLI::App* command) { return command->check_name(words[0]); });
    const bool asks_about_us =
        words.empty() || words[0] == "-h" || words[0] == "--help" || words[0] == "--version";
    if (!names_command && !asks_about_us) words.insert(words.begin(), "run");
    if (!words.empty() && words[0] == "run") TakeScriptArguments(words);
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kUsageError;
    }
    return action_();
  }

 private:
  CLI::App* AddCommand(const char* name, const char* description, std::function<int()> action) {
    return app_.add_subcommand(name, description)->callback([this, action = std::move(action)] {
      action_ = action;
    });
  }

  static void AddEngineOptions(CLI::App& command, RunOptions& run) {
    CLI::Option* no_jit = command.add_flag("--no-jit", run.no_jit, "Only interpret");
    command.add_flag("--jit-eager", run.jit_eager, "Compile every function at its first call")
        ->excludes(no_jit);
  }

  void AddRun() {
    CLI::App* run = AddCommand("run", "Run a script", [this] {
      if (run_.script.empty() && !run_.code)
        return app_.exit(CLI::RequiredError("SCRIPT or -e CODE")) == 0 ? 0 : kUsageError;
      return Run(run_);
    });
    run->add_option("SCRIPT", run_.script, "The script, or - for standard input");
    run->add_option("ARGS", run_.arguments,
                    "Passed to the script, options too; a first -- is dropped");
    run->add_option("-e", run_.code, "Run this code in place of a script")->type_name("CODE");
    AddEngineOptions(*run, run_);
    run->add_option("--max-heap", run_.max_heap_mib, "Fail rather than let the heap grow past this")
        ->type_name("MIB")
        ->check(CLI::Range(1, 65536));
    run->add_option("--workers", run_.workers, "Run this many processes, which share their ports")
        ->type_name("N")
        ->check(CLI::Range(1, 1024));
    run->add_flag("--perf-map", run_.perf_map, "Name compiled code for perf, in /tmp/perf-PID.map");
    run->add_flag("--gc-stats", run_.gc_stats,
                  "Print the collector's pauses and heap sizes at exit");
  }

  void AddTest() {
    CLI::App* test = AddCommand("test", "Run golden scripts and test_* functions",
                                [this] { return Test(test_); });
    test->add_option("PATH", test_.paths, "Scripts, or folders to search; by default this one");
    test->add_option("--filter", test_.filter, "Run only the tests whose names match")
        ->type_name("REGEX");
    test->add_flag("--update", test_.update,
                   "Write what golden scripts print to their .expect files");
    test->add_option("--timeout", test_.timeout_seconds,
                     "Fail a test that runs longer; 30 by default")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.001, 1e6).description(""));
    test->add_option("-j,--jobs", test_.jobs, "Run this many at once; by default one a processor")
        ->type_name("N")
        ->check(CLI::Range(1, 1024));
    test->add_option("--junit", test_.junit, "Write the results as JUnit XML")->type_name("FILE");
    AddEngineOptions(*test, test_.run);
    test->footer(
        "A golden script is NAME.fw beside NAME.expect, which holds its stdout and then its\n"
        "stderr, or one headed `/; EXPECT_ERROR: text`. It reads NAME.stdin if there is one.\n"
        "In any other script, each function named test_* is a test.");
  }

  void AddCheck() {
    CLI::App* check = AddCommand("check", "Report every error in scripts without running them",
                                 [this] { return Check(check_); });
    check->add_option("SCRIPT", check_.scripts, "The scripts")->required();
  }

  void AddDisasm() {
    CLI::App* disasm =
        AddCommand("disasm", "Show what a script compiles to", [this] { return Disasm(disasm_); });
    disasm->add_option("SCRIPT", disasm_.script, "The script")->required();
  }

  // Whatever follows the script or its code is the script's, however it looks.
  void TakeScriptArguments(std::vector<std::string>& words) {
    const CLI::App* run = app_.get_subcommand("run");
    auto word = words.begin() + 1;
    for (bool has_script = false; word != words.end() && !has_script; ++word) {
      has_script = *word == "-" || *word == "-e" || !word->starts_with('-');
      const CLI::Option* option =
          word->starts_with('-') ? run->get_option_no_throw(*word) : nullptr;
      if (option != nullptr && option->get_items_expected_min() > 0 && word + 1 != words.end())
        ++word;
    }
    run_.arguments.assign(word != words.end() && *word == "--" ? word + 1 : word, words.end());
    words.erase(word, words.end());
  }

  CLI::App app_{"An interpreter for the FlowWing language", "flowwing"};
  std::function<int()> action_;
  RunOptions run_;
  TestOptions test_;
  CheckOptions check_;
  DisasmOptions disasm_;
};

}  // namespace

int ReportingExceptions(const std::function<int()>& command) {
  const auto fail = [](int status, const char* reason) {
    std::fprintf(stderr, "flowwing: %s\n", reason);
    return status;
  };
  try {
    return command();
  } catch (const UsageError& error) {
    return fail(kUsageError, error.what());
  } catch (const std::system_error& error) {
    return fail(kUsageError, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kScriptError, "out of memory");
  } catch (const std::exception& error) {
    return fail(kScriptError, error.what());
  }
}

}  // namespace fw::cmd

int main(int argc, char** argv) {
  fw::io::StartProcess();
  return fw::cmd::ReportingExceptions(
      [&] { return fw::cmd::CommandLine().Execute({argv + 1, argv + argc}); });
}
