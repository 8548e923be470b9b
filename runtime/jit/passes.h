// The optimiser. Each pass is described at the top of its file.
//
// Invariant: a pass is given a graph that CleanUp has analysed, and may leave dead code behind.

#pragma once

#include <optional>

#include "runtime/jit/ir.h"

namespace fw::jit {

// Runs all the passes, in order.
void Optimize(Graph& graph);

void CleanUp(Graph& graph);  // clean_up.cc

// Each says whether it may have left anything to clean up.
bool ThreadJumps(Graph& graph);       // thread_jumps.cc
bool NumberValues(Graph& graph);      // number_values.cc
bool SinkAllocations(Graph& graph);   // escapes.cc
bool HoistInvariants(Graph& graph);   // invariants.cc
bool CarryRecurrences(Graph& graph);  // recurrences.cc
bool PropagateRanges(Graph& graph);   // ranges.cc
bool ConvertBranches(Graph& graph);   // convert_branches.cc
bool Vectorize(Graph& graph);         // vectorize.cc
bool VersionLoops(Graph& graph);      // versioning.cc
bool Combine(Graph& graph);           // combine.cc
bool Prefetch(Graph& graph);          // prefetch.cc

// Makes a Branch or a Switch a Jump, if its inputs decide it. (clean_up.cc)
void FoldTerminator(Graph& graph, Block* block);
// Copies an innermost loop for `entry` to lead to. Gives the blocks of the copy, and then all of
// the graph's from the loop on. (copy_loop.cc)
std::vector<Block*> CopyLoop(Graph& graph, Block* header, Block* entry);

// Gives a constant or an earlier value that `inst` equals, or else `inst`, perhaps rewritten.
Inst* Fold(Graph& graph, Inst* inst);
// The same, but what is left of `inst` goes at the end of `block`.
Inst* AppendFolded(Graph& graph, Block* block, Inst* inst);
// The outcome of a comparison, if the two values alone decide it.
std::optional<bool> Decide(Condition condition, const Inst* left, const Inst* right);

}  // namespace fw::jit
