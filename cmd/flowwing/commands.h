// The subcommands. Each gives the process's exit status.

#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace fw::cmd {

inline constexpr int kScriptError = 1;
inline constexpr int kUsageError = 2;

// The command line asks for what cannot be done.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Gives the command's status, or the one that fits what it threw, after saying what that was.
int ReportingExceptions(const std::function<int()>& command);

class Instrument;

struct RunOptions {
  std::string script;               // A path, or "-" for standard input.
  std::optional<std::string> code;  // In place of the script's text.
  std::vector<std::string> arguments;
  std::vector<std::string> libraries;
  bool no_jit = false;
  bool jit_eager = false;
  bool perf_map = false;
  size_t max_heap_mib = 0;
  bool gc_stats = false;
  int workers = 0;  // 0: this process runs the script itself.
  bool virtual_time = false;
  std::string trace;
  std::string profile;
  bool watches = false;
  // Unless the script compiles and can read its arguments, Run only gives kArgumentsUnread.
  bool must_read_arguments = false;
  bool* has_finished = nullptr;  // Is set when every task has ended, and so not after an exit.
  Instrument* instrument = nullptr;
};
inline constexpr int kArgumentsUnread = -1;
int Run(const RunOptions& options);
int RunRepl(const RunOptions& options);

struct TestOptions {
  std::vector<std::string> paths = {"."};
  std::string filter;
  std::string junit;
  std::string coverage;
  double timeout_seconds = 30;
  int jobs = 0;  // 0: one for each processor.
  bool update = false;
  bool watches = false;
  RunOptions run;
};
int Test(const TestOptions& options);

struct CheckOptions {
  std::vector<std::string> paths;
  bool as_json = false;
  bool is_strict = false;  // A warning fails it.
};
int Check(const CheckOptions& options);

struct FormatOptions {
  std::vector<std::string> paths;
  bool only_checks = false;
};
int Format(const FormatOptions& options);

int ServeLanguage();
int ServeDebugger();

// With no name, it lists the standard modules.
int Document(const std::string& name);

struct BuildOptions {
  std::string script;
  std::optional<std::string> code;  // In place of the script.
  std::string output;
  std::vector<std::string> libraries;
};
int Build(const BuildOptions& options);
// For an executable that Build wrote. `arguments` start with its name.
int RunBuilt(std::vector<std::string> arguments);

// Each of `addresses` is GIT_URL[@REF].
int AddLibraries(const std::vector<std::string>& addresses);
int RemoveLibraries(const std::vector<std::string>& names);
int InstallLibraries();

struct DisasmOptions {
  std::string script;
  std::vector<std::string> libraries;
};
int Disasm(const DisasmOptions& options);

}  // namespace fw::cmd
