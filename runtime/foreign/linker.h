// Finds the C function behind each `decl` that a program can reach.
//
// Invariant: a program with none loads no library, and a library once loaded is never unloaded. One
// that a module names is not loaded before a call needs it.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/diagnostics.h"
#include "runtime/bytecode/program.h"
#include "runtime/foreign/shared_output.h"

namespace fw::foreign {

// Whether a library is named by its path, rather than for the system to find.
bool IsPath(const std::string& library);

class Linker {
 public:
  // Links the functions that were added since the last call. A Context must outlive this.
  void Link(Program& program, Diagnostics& diagnostics);

  // Each is a path, or a name as the C linker's -l takes it.
  std::vector<std::string> libraries;

 private:
  void Link(Function& function, Diagnostics& diagnostics);
  // Returns why one cannot be loaded, or nothing.
  std::string LoadLibraries();
  [[nodiscard]] void* Find(const std::string& symbol) const;

  std::vector<void*> loaded_;
  size_t functions_seen_ = 0;
  std::vector<std::unique_ptr<ForeignFunction>> linked_;
  std::optional<SharedOutput> output_;
};

}  // namespace fw::foreign
