// The command line. This is the only file that includes CLI11, which is slow to compile.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <span>
#include <system_error>

#include "cmd/flowwing/build/executable.h"
#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/original_flags.h"
#include "runtime/io/lifetime.h"
#include "runtime/io/loop.h"

namespace fw::cmd {
namespace {

constexpr const char* kVersion = "0.3.0";
constexpr const char* kPathsHelp = "Scripts, folders to search, or - for standard input";

// Of the words that follow a script.
std::vector<std::string> ScriptArguments(std::span<const std::string> words) {
  return {words.begin() + (!words.empty() && words[0] == "--" ? 1 : 0), words.end()};
}

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(1);
    app_.footer(
        "`flowwing` alone starts the REPL, and `flowwing SCRIPT [ARGS...]` runs a script.\n"
        "`flowwing SUBCOMMAND --help` says more.\n"
        "Exit status: 0; 1 after a script's error; 2 for wrong usage; 141 if nothing reads "
        "the output; or what sys::exit gave.");
  }

  static bool IsCommand(const std::string& word) {
    return std::ranges::count(Commands(), word, &Command::name) > 0;
  }

  int Execute(std::vector<std::string> words) {
    if (words.empty()) words.emplace_back("repl");
    const bool names_command = IsCommand(words[0]);
    const bool asks_about_us = words[0] == "-h" || words[0] == "--help" || words[0] == "--version";
    if (!names_command && !asks_about_us && HasOriginalFlag(words))
      return CommandLine().Execute(Translate(words));
    if (!names_command && !asks_about_us) words.insert(words.begin(), "run");
    // Describing options takes time, so only those that can be meant are.
    for (const auto& [name, description, describe] : Commands()) {
      if (asks_about_us || name == words[0])
        (this->*describe)(*app_.add_subcommand(name, description));
    }
    if (asks_about_us) {
      app_.set_version_flag(
          "-V,--version", std::string("flowwing ") + kVersion + " (libuv " + fw_uv_version() + ")",
          "Print the version and exit");
    }
    if (words[0] == "run") TakeScriptArguments(words);
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kUsageError;
    }
    return action_();
  }

 private:
  struct Command {
    const char* name;
    const char* description;
    void (CommandLine::*describe)(CLI::App&);
  };

  static std::span<const Command> Commands() {
    static constexpr Command kCommands[] = {
        {"run", "Run a script", &CommandLine::DescribeRun},
        {"repl", "Run code as it is typed", &CommandLine::DescribeRepl},
        {"test", "Run golden scripts and test_* functions", &CommandLine::DescribeTest},
        {"check", "Report errors and warnings in scripts without running them",
         &CommandLine::DescribeCheck},
        {"fmt", "Format scripts in place", &CommandLine::DescribeFormat},
        {"doc", "Show a signature and its comment, or list a module", &CommandLine::DescribeDoc},
        {"build", "Make one executable of a script and all it brings", &CommandLine::DescribeBuild},
        {"add", "Add libraries from git to this project", &CommandLine::DescribeAdd},
        {"remove", "Take libraries out of this project", &CommandLine::DescribeRemove},
        {"install", "Restore the libraries of flowwing.lock", &CommandLine::DescribeInstall},
        {"lsp", "Serve an editor as a language server", &CommandLine::DescribeLanguageServer},
        {"debug", "Serve an editor as a debug adapter", &CommandLine::DescribeDebugger},
        {"disasm", "Show what a script compiles to", &CommandLine::DescribeDisasm}};
    return kCommands;
  }

  static void AddCLibraries(CLI::App& command, std::vector<std::string>& libraries) {
    command
        .add_option("-l", libraries,
                    "Look for decl functions in this library: a path, or a name such as z")
        ->type_name("LIBRARY")
        ->allow_extra_args(false);
  }

  static void AddEngineOptions(CLI::App& command, RunOptions& run) {
    CLI::Option* no_jit = command.add_flag("--no-jit", run.no_jit, "Only interpret");
    command.add_flag("--jit-eager", run.jit_eager, "Compile every function at its first call")
        ->excludes(no_jit);
    command
        .add_option("--max-heap", run.max_heap_mib, "Fail rather than let the heap grow past this")
        ->type_name("MIB")
        ->check(CLI::Range(1, 65536));
    AddCLibraries(command, run.libraries);
  }

  static void AddVirtualTime(CLI::App& command, RunOptions& run) {
    command.add_flag("--virtual-time", run.virtual_time,
                     "Stop the clock, and jump it to the next timer when every task sleeps");
  }

  static CLI::Option* AddWatch(CLI::App& command, bool& watches) {
    return command.add_flag("--watch", watches,
                            "Run again whenever a script or what it brings changes");
  }

  int AskForScript() {
    app_.exit(CLI::RequiredError("SCRIPT or -e CODE"));
    return kUsageError;
  }

  void DescribeRun(CLI::App& run) {
    action_ = [this] { return run_.script.empty() && !run_.code ? AskForScript() : Run(run_); };
    run.add_option("SCRIPT", run_.script, "The script, or - for standard input");
    run.add_option("ARGS", run_.arguments,
                   "Passed to the script, options too; a first -- is dropped");
    run.add_option("-e", run_.code, "Run this code in place of a script")->type_name("CODE");
    AddEngineOptions(run, run_);
    AddVirtualTime(run, run_);
    AddWatch(run, run_.watches);
    run.add_option("--workers", run_.workers, "Run this many processes, which share their ports")
        ->type_name("N")
        ->check(CLI::Range(1, 1024));
    run.add_flag("--perf-map", run_.perf_map, "Name compiled code for perf, in /tmp/perf-PID.map");
    run.add_flag("--gc-stats", run_.gc_stats,
                 "Print the collector's pauses and heap sizes at exit");
    run.add_option("--trace", run_.trace,
                   "Write a timeline of tasks and waits, which Perfetto opens")
        ->type_name("FILE")
        ->excludes("--workers");
    run.add_option("--profile", run_.profile, "Interpret, and write a flame graph as SVG")
        ->type_name("FILE")
        ->excludes("--workers", "--jit-eager");
  }

  void DescribeRepl(CLI::App& repl) {
    action_ = [this] { return RunRepl(run_); };
    AddEngineOptions(repl, run_);
    repl.footer(
        "`:help` at the prompt lists its commands. History is kept in ~/.flowwing_history.\n"
        "With piped input it prints only values and output, and exits with 1 after any error.");
  }

  void DescribeTest(CLI::App& test) {
    action_ = [this] { return Test(test_); };
    test.add_option("PATH", test_.paths, "Scripts, or folders to search; by default this one");
    test.add_option("--filter", test_.filter, "Run only the tests whose names match")
        ->type_name("REGEX");
    test.add_flag("--update", test_.update,
                  "Write what golden scripts print to their .expect files");
    test.add_option("--timeout", test_.timeout_seconds,
                    "Fail a test that runs longer; 30 by default")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.001, 1e6).description(""));
    test.add_option("-j,--jobs", test_.jobs, "Run this many at once; by default one a processor")
        ->type_name("N")
        ->check(CLI::Range(1, 1024));
    test.add_option("--junit", test_.junit, "Write the results as JUnit XML")->type_name("FILE");
    test.add_option("--coverage", test_.coverage,
                    "Write which lines ran as lcov, and print a summary")
        ->type_name("FILE");
    AddWatch(test, test_.watches)->excludes("--update");
    AddEngineOptions(test, test_.run);
    AddVirtualTime(test, test_.run);
    test.footer(
        "A golden script is NAME.fw beside NAME.expect, which holds its stdout and then its\n"
        "stderr, or one headed `/; EXPECT_ERROR: text`. It reads NAME.stdin if there is one.\n"
        "In any other script, each function named test_* is a test.");
  }

  void DescribeCheck(CLI::App& check) {
    action_ = [this] { return Check(check_); };
    check.add_option("PATH", check_.paths, kPathsHelp)->required();
    check.add_flag("--json", check_.as_json, "Print them to stdout as a JSON array");
    check.add_flag("--strict", check_.is_strict, "Exit with 1 after a warning too");
  }

  void DescribeFormat(CLI::App& format) {
    action_ = [this] { return Format(format_); };
    format.add_option("PATH", format_.paths, kPathsHelp)->required();
    format.add_flag("--check", format_.only_checks,
                    "Change nothing; list the files that would change, and exit with 1 if any");
    format.footer(
        "Standard input is formatted to stdout. A file with a syntax error is left as it is.");
  }

  void DescribeDoc(CLI::App& doc) {
    action_ = [this] { return Document(doc_name_); };
    doc.add_option("NAME", doc_name_,
                   "Such as text, text::trim, file::File.read, list.sort or a.fw");
    doc.footer(
        "With no name, it lists the standard modules. Yours are looked for from this folder.");
  }

  void DescribeBuild(CLI::App& build) {
    action_ = [this] {
      return build_.script.empty() && !build_.code ? AskForScript() : Build(build_);
    };
    CLI::Option* script = build.add_option("SCRIPT", build_.script, "The script");
    build.add_option("-e", build_.code, "Build this code in place of a script")
        ->type_name("CODE")
        ->excludes(script);
    build.add_option("-o,--output", build_.output, "The executable to write")
        ->type_name("FILE")
        ->required();
    AddCLibraries(build, build_.libraries);
  }

  void DescribeAdd(CLI::App& add) {
    action_ = [this] { return AddLibraries(library_names_); };
    add.add_option("GIT_URL", library_names_,
                   "A repository, which may have @TAG, @BRANCH or @COMMIT after it")
        ->required();
    add.footer(
        "Each goes in fw-modules with all that it needs, and flowwing.lock records their commits\n"
        "and content. Add one again to change its version. None of its code runs.");
  }

  void DescribeRemove(CLI::App& remove) {
    action_ = [this] { return RemoveLibraries(library_names_); };
    remove.add_option("NAME", library_names_, "A library that was added")->required();
  }

  void DescribeInstall(CLI::App& install) {
    action_ = InstallLibraries;
    install.footer(
        "Content that differs from the lock file is refused, and nothing is then changed.");
  }

  void DescribeLanguageServer(CLI::App& lsp) {
    action_ = ServeLanguage;
    lsp.add_flag("--stdio")->description("Talk over standard input and output, as it does anyway");
  }

  void DescribeDebugger(CLI::App& debug) {
    action_ = ServeDebugger;
    debug.footer(
        "It speaks the Debug Adapter Protocol on standard input and output. The editor's launch\n"
        "request gives `program`, and may give `args`, `cwd`, `env` and `stopOnEntry`.");
  }

  void DescribeDisasm(CLI::App& disasm) {
    action_ = [this] { return Disasm(disasm_); };
    disasm.add_option("SCRIPT", disasm_.script, "The script")->required();
    AddCLibraries(disasm, disasm_.libraries);
  }

  [[nodiscard]] bool TakesValue(const std::string& word) const {
    const CLI::Option* option =
        word.starts_with('-') ? app_.get_subcommand("run")->get_option_no_throw(word) : nullptr;
    return option != nullptr && option->get_items_expected_min() > 0;
  }

  std::vector<std::string> Translate(std::span<const std::string> words) {
    DescribeRun(*app_.add_subcommand("run"));
    return TranslateOriginalFlags(words,
                                  [this](const std::string& word) { return TakesValue(word); });
  }

  // Whatever follows the script or its code is the script's, however it looks.
  void TakeScriptArguments(std::vector<std::string>& words) {
    auto word = words.begin() + 1;
    for (bool has_script = false; word != words.end() && !has_script; ++word) {
      has_script = *word == "-" || *word == "-e" || !word->starts_with('-');
      if (TakesValue(*word) && word + 1 != words.end()) ++word;
    }
    run_.arguments = ScriptArguments({word, words.end()});
    words.erase(word, words.end());
  }

  CLI::App app_{"An interpreter for the FlowWing language", "flowwing"};
  std::function<int()> action_;
  RunOptions run_;
  TestOptions test_;
  CheckOptions check_;
  FormatOptions format_;
  std::string doc_name_;
  BuildOptions build_;
  DisasmOptions disasm_;
  std::vector<std::string> library_names_;
};

// The commonest commands need no parser, and building one is a tenth of a short run. A script that
// is given one of the original's flags, and takes it as its own, is still compiled only once.
int Execute(std::vector<std::string> words) {
  const bool says_run = !words.empty() && words[0] == "run";
  const std::span<const std::string> rest = std::span(words).subspan(says_run ? 1 : 0);
  if (!rest.empty() && !rest[0].empty() && rest[0][0] != '-' &&
      (says_run || !CommandLine::IsCommand(rest[0]))) {
    const int status =
        Run({.script = rest[0],
             .arguments = ScriptArguments(rest.subspan(1)),
             .must_read_arguments = !says_run && HasOriginalFlag(rest) && CanBeReadTwice(rest[0])});
    if (status != kArgumentsUnread) return status;
  }
  return CommandLine().Execute(std::move(words));
}

}  // namespace

}  // namespace fw::cmd

int main(int argc, char** argv) {
  fw::io::StartProcess();
  return fw::cmd::ReportingExceptions([&] {
    if (fw::cmd::HasPayload()) return fw::cmd::RunBuilt({argv, argv + argc});
    return fw::cmd::Execute({argv + 1, argv + argc});
  });
}
