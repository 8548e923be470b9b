// Typed tree in, bytecode out. Only what can be reached is generated.

#pragma once

#include <deque>
#include <vector>

#include "runtime/bytecode/program.h"
#include "runtime/codegen/probes.h"
#include "runtime/sema/tree.h"

namespace fw::codegen {

struct Options {
  // How many calls of a function, or iterations of a loop, make it hot. With 0, nothing is counted.
  int32_t hot_threshold = 0;
  // More code may follow, so nothing is assumed from the whole program, and code can be
  // interrupted.
  bool is_interactive = false;
  // Polls wherever the running function changes, and in loops, so that a sampler can tell whose
  // time has passed.
  bool is_profiled = false;
  Probing probing = Probing::kNone;

  [[nodiscard]] bool may_grow() const { return is_interactive || probing == Probing::kDebugging; }
};

// Adds to one program, which must already be a root, since string constants are made on the heap.
// It keeps all that is worked out about the typed tree, which it never changes.
class Linker {
 public:
  Linker(Program& program, const Options& options) : program_(program), options_(options) {}

  // Gives each file's top-level code, in the order that it runs.
  std::vector<Function*> Generate(const typed::Program& typed);
  // Its code is generated before Generate returns.
  Function* Require(const typed::Function* function);
  // Whether the declaration of a file-level variable or a replaceable function has run.
  bool HasBeenDeclared(typed::Id id) {
    return Of(id).global != nullptr && Of(id).global->is_declared;
  }
  // Null for a variable that lives in a frame.
  Global* GlobalOf(const typed::Variable& variable);
  // Of all the code so far, if it has probes.
  [[nodiscard]] std::span<const Site* const> sites() const { return sites_; }

 private:
  friend class Generator;

  // Of a variable or a function.
  struct Placement {
    int32_t slot = 0;
    bool is_inherited = false;  // Its global was another's.
    Global* global = nullptr;
    const typed::Constant* known_value = nullptr;
    Function* compiled = nullptr;
  };

  Placement& Of(typed::Id id);
  [[nodiscard]] bool is_debugged() const { return options_.probing == Probing::kDebugging; }
  Slot Constant(std::string_view text);
  void FillMethodTable(const typed::Class& type);

  Program& program_;
  const Options options_;
  const typed::Program* typed_ = nullptr;
  // Whether a string could be changed in place, so that a second holder must mark it shared.
  bool tracks_sharing_ = false;
  bool polls_ = false;  // For interrupts, at the start of each loop and function of a script.
  std::deque<Placement> placements_;
  std::vector<const typed::Function*> pending_;
  std::vector<const typed::Class*> incomplete_;  // Later code may use more of their methods.
  std::vector<const Site*> sites_;
};

}  // namespace fw::codegen
