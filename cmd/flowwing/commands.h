// The subcommands. Each gives the process's exit status.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace fw::cmd {

inline constexpr int kScriptError = 1;
inline constexpr int kUsageError = 2;

struct RunOptions {
  std::string script;  // A path, or "-" for standard input.
  std::optional<std::string> code;
  std::vector<std::string> arguments;
  bool no_jit = false;
  bool jit_eager = false;
  size_t max_heap_mib = 0;
  bool gc_stats = false;
  int workers = 0;  // 0: this process runs the script itself.
};
int Run(const RunOptions& options);

struct CheckOptions {
  std::vector<std::string> scripts;
};
int Check(const CheckOptions& options);

struct DisasmOptions {
  std::string script;
};
int Disasm(const DisasmOptions& options);

}  // namespace fw::cmd
