// What a Probe instruction tells a tool that watches the program.
//
// Invariant: the nearest Probe at or before an instruction names the site that the instruction is
// part of, and that site's locals are in their slots.

#pragma once

#include "runtime/bytecode/program.h"
#include "runtime/sema/tree.h"

namespace fw::codegen {

enum class Probing : uint8_t {
  kNone,
  kCoverage,   // Only kEntry and kStatement.
  kDebugging,  // Every variable also has a place of its own, and more code may follow.
};

// A Probe's operand `a`.
enum class ProbeKind : uint8_t {
  kEntry,      // A function of a script starts.
  kStatement,  // A statement starts, or a loop is back at its heading.
  kReturned,   // A call has returned into the middle of a statement.
  kOutcall,    // C++ code follows, which may wait or call scripts. Standard code has these too.
};

// A named variable of a frame.
struct Local {
  const typed::Variable* variable;
  int32_t slot;
  bool is_indirect;        // The slot holds the address of the value.
  int32_t closure_offset;  // Where the closure holds what the slot does, or 0 if not captured.
  const Local* previous;
};

// A Probe's wide operand. It is null in standard code.
struct Site {
  const Function* function;
  Span span;
  const typed::Probe* statement;  // Null for the start of the function.
  const Local* last_local;
  uint32_t number;   // Its place among the Linker's sites.
  bool starts_line;  // It is the first statement of its line, or of a loop's body.
};

inline ProbeKind KindOfProbe(const bytecode::Instruction& probe) {
  return static_cast<ProbeKind>(probe.a);
}
inline const Site* SiteOf(const bytecode::Instruction& probe) { return probe.wide<const Site*>(); }

}  // namespace fw::codegen
