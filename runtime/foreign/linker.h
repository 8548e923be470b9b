// Finds the C function behind each `decl` that a program can reach.
//
// Invariant: a program with none loads no library, and a library once loaded is never unloaded.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/base/diagnostics.h"
#include "runtime/bytecode/program.h"

namespace fw::foreign {

class Linker {
 public:
  // Each is a path, or a name as the C linker's -l takes it.
  explicit Linker(std::vector<std::string> libraries = {}) : names_(std::move(libraries)) {}

  // Links the functions that were added since the last call. A Context must exist.
  void Link(Program& program, Diagnostics& diagnostics);

 private:
  void Link(Function& function, Diagnostics& diagnostics);
  // Gives why one cannot be loaded, or nothing.
  std::string LoadLibraries();
  [[nodiscard]] void* Find(const std::string& symbol) const;

  std::vector<std::string> names_;
  std::vector<void*> libraries_;
  size_t functions_seen_ = 0;
  std::vector<std::unique_ptr<ForeignFunction>> linked_;
};

}  // namespace fw::foreign
