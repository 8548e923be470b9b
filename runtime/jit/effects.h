// Type-based alias analysis: what a store or a call may change, as a set of regions of memory.
//
// Invariant: two accesses to the same bytes either share a region, or one is through an address
// (an `inout` parameter or a captured variable), whose region every such store includes.

#pragma once

#include <bitset>
#include <cstdint>
#include <unordered_map>

#include "runtime/bytecode/program.h"

namespace fw::jit {

enum class Region : uint8_t {
  kConstant,   // Written once, before anything can read it: headers and captures.
  kVolatile,   // Read every time.
  kCell,       // A variable that is passed inout. Only a call that is given the cell can reach it.
  kListShape,  // Where its elements are, and how many fit.
  kListLength,
  kMapShape,
  kMapValue,
  kStringBytes,
  kFirstOfKinds,  // The rest are numbered by the functions below.
};

using Regions = std::bitset<256>;

Region ItemRegion(Kind kind);
Region ElementRegion(Kind kind);
Region AddressRegion(Kind kind);
Region FieldRegion(Kind kind, int32_t name_hash);
Region GlobalRegion(const Global& global);

// Whether its accesses are to the elements of a list, an array or a string.
bool IsOfElements(Region region);

// The regions whose contents a store to `region` may change.
Regions ChangedBy(Region region);
const Regions& AllRegions();

// Works out, and remembers, what functions may change.
class EffectAnalysis {
 public:
  struct Summary {
    Regions changes;
    bool has_loop = false;  // Of its own.
    bool may_make_object = false;
    bool may_keep_array = false;  // Without copying it: in a closure, or a file-level variable.
  };

  const Summary& Of(const Function& function);
  // This leaves out what a kCall calls. An opcode with kWrites and no case may change anything.
  static Regions OfInstruction(const bytecode::Instruction& instruction);
  bool MayMakeObject(const bytecode::Instruction& instruction);

 private:
  std::unordered_map<const Function*, Summary> summaries_;
};

}  // namespace fw::jit
