// The stages that take source text to a running program, joined up.

#pragma once

#include <optional>
#include <vector>

#include "runtime/codegen/codegen.h"
#include "runtime/sema/analyzer.h"
#include "runtime/vm/machine.h"

namespace fw::cmd {

class Session {
 public:
  explicit Session(gc::Options heap = {}, codegen::Options code = {});

  vm::Machine& machine() { return machine_; }

  // Each file's top-level code, or nothing after printing the errors.
  std::optional<std::vector<Function*>> Compile(Source source);

 private:
  TypeTable types_;
  sema::Analyzer analyzer_;
  vm::Machine machine_;
  codegen::Options code_options_;
};

// Whether the environment has `name` set to 1.
bool IsSwitchedOn(const char* name);

// Writes to standard error.
void Complain(std::string_view text);

}  // namespace fw::cmd
