// The optimiser. Each pass is described at the top of its file.
//
// Invariant: a pass is given a graph that CleanUp has analysed, and may leave dead code behind.

#pragma once

#include <optional>

#include "runtime/jit/ir.h"

namespace fw::jit {

// Runs all the passes, in order.
void Optimize(Graph& graph);

void CleanUp(Graph& graph);          // clean_up.cc
void ThreadJumps(Graph& graph);      // branches.cc
void NumberValues(Graph& graph);     // number_values.cc
void PropagateRanges(Graph& graph);  // ranges.cc
void ConvertBranches(Graph& graph);  // branches.cc
void Vectorize(Graph& graph);        // vectorize.cc

// Gives a constant or an earlier value that `inst` equals, or else `inst`, perhaps rewritten.
Inst* Fold(Graph& graph, Inst* inst);
// The outcome of a comparison, if the two values alone decide it.
std::optional<bool> Decide(Condition condition, const Inst* left, const Inst* right);

}  // namespace fw::jit
