// The machine's part of the JIT: a graph in, code that can run out.

#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "runtime/jit/ir.h"

namespace fw::jit {

struct CodeBytes {
  std::span<const std::byte> usual;
  std::span<const std::byte> cold;
};

struct MachineCode {
  int32_t (*from_interpreter)(Slot* frame);  // For HotSpot::code.
  intptr_t from_compiled;                    // For Function::machine_code.
  CodeBytes bytes;
};

class Backend {
 public:
  // Null if this machine has none, or refuses executable memory.
  // `perf` names only code in anonymous memory, so for it the pages are writable too.
  static std::unique_ptr<Backend> Create(bool is_for_perf);
  virtual ~Backend() = default;
  [[nodiscard]] virtual const TargetInfo& target() const = 0;

  // `function` is null for a loop. Appends the assembly to `listing` unless that is null. Gives
  // nothing for a graph that is too large, or if memory is refused.
  virtual std::optional<MachineCode> Generate(Graph& graph, const Function* function,
                                              std::string* listing) = 0;
};

}  // namespace fw::jit
