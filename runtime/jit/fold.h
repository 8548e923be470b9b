// Simplifies one instruction by looking only at its inputs.

#pragma once

#include <optional>

#include "runtime/jit/ir.h"

namespace fw::jit {

// Gives a constant or an earlier value that `inst` equals, or else `inst`, perhaps rewritten.
Inst* Fold(Graph& graph, Inst* inst);

// The outcome of a comparison, if it is plain from the two values.
std::optional<bool> Decide(Condition condition, const Inst* left, const Inst* right);

}  // namespace fw::jit
