// The optimiser. Each pass expects a graph that has been cleaned up, and leaves one that needs it.

#pragma once

#include "runtime/jit/ir.h"

namespace fw::jit {

// All the passes, in order.
void Optimize(Graph& graph);

// Folds known branches, drops what is unreachable or unused (objects that nothing reads too), joins
// straight runs of blocks, and analyses the graph anew.
void CleanUp(Graph& graph);

// Where a join only tests a value that some ways in have made constant, each way tests for itself.
void ThreadJumps(Graph& graph);

// Reuses values already computed, loaded or stored, carrying them round loops in phis.
void NumberValues(Graph& graph);

// Removes the checks and decides the branches that ranges and earlier tests settle.
void PropagateRanges(Graph& graph);

// Turns small branches that only choose a value into selects.
void ConvertBranches(Graph& graph);

// Does most turns of simple counting loops a vector at a time.
void Vectorize(Graph& graph);

// A store into the cell that was allocated last needs no barrier.
void ElideBarriers(Graph& graph);

}  // namespace fw::jit
