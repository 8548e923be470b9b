// The stages that take source text to a running program, joined up.

#pragma once

#include <optional>
#include <vector>

#include "cmd/flowwing/commands.h"
#include "runtime/codegen/codegen.h"
#include "runtime/foreign/linker.h"
#include "runtime/frontend/analyzer.h"
#include "runtime/jit/jit.h"
#include "runtime/object/heap.h"
#include "runtime/vm/machine.h"

namespace fw::cmd {

class Session {
 public:
  // Without `jit`, everything is interpreted.
  explicit Session(heap::Options heap = {}, codegen::Options code = {},
                   std::optional<jit::Options> jit = {});

  vm::Machine& machine() { return machine_; }
  frontend::Analyzer& analyzer() { return analyzer_; }
  codegen::Linker& code() { return code_; }
  jit::Jit* jit() { return jit_ ? &*jit_ : nullptr; }

  void UseLibraries(std::vector<std::string> names) { linker_.libraries = std::move(names); }

  // Each file's top-level code, or nothing after printing the errors.
  std::optional<std::vector<Function*>> Compile(Source source);
  std::optional<std::vector<Function*>> Generate(const typed::Program& typed,
                                                 const Diagnostics& diagnostics);
  // Whether it can reach a native that gives them. With errors, which are not printed, it cannot.
  bool ReadsArguments(const typed::Program& typed, const Diagnostics& diagnostics);
  [[nodiscard]] bool needs_workers() const { return needs_workers_; }
  // Call it once the machine is set up, before `top_levels` run.
  void PrepareWorkers(std::span<Function* const> top_levels);

 private:
  TypeTable types_;
  frontend::Analyzer analyzer_;
  vm::Machine machine_;
  foreign::Linker linker_;
  codegen::Linker code_;
  bool is_interactive_;
  bool needs_workers_ = false;
  std::optional<jit::Jit> jit_;
};

heap::Options HeapOptions(const RunOptions& options);
std::optional<jit::Options> JitOptions(const RunOptions& options);

// Whether the environment has `name` set to 1.
bool IsSwitchedOn(const char* name);

// Writes to standard error.
void Complain(std::string_view text);

}  // namespace fw::cmd
