#include "runtime/jit/effects.h"

#include <unordered_set>
#include <vector>

#include "runtime/object/native.h"

namespace fw::jit {
namespace {

using bytecode::Op;

// Each kind has a run of regions: items, elements, addresses, then fields by the hash of their
// name.
constexpr int kFieldsPerKind = 17;
constexpr int kPerKind = 3 + kFieldsPerKind;
constexpr int kFirstOfKinds = static_cast<int>(Region::kFirstOfKinds);
constexpr int kFirstGlobal = kFirstOfKinds + kKindCount * kPerKind;
constexpr int kGlobalCount = 256 - kFirstGlobal;

Region OfKind(Kind kind, int index) {
  return static_cast<Region>(kFirstOfKinds + static_cast<int>(kind) * kPerKind + index);
}

Regions Between(int first, int end) { return ~Regions() >> (256 - (end - first)) << first; }
Regions Only(Region region) { return Regions().set(static_cast<size_t>(region)); }
// Of all stores, only these may be given an array's address.
bool MayKeepArray(const bytecode::Instruction& i) {
  const bool is_variable = i.op() == Op::kStore && (i.variant() || i.d == 0);
  return i.kind() == Kind::kRef && (is_variable || i.op() == Op::kStoreGlobal);
}

// A function's caller knows nothing of a list that the function is making.
bool FillsNewList(const bytecode::Instruction& i) {
  return i.op() == Op::kFillList || (i.op() == Op::kPush && i.c != 0);
}

Regions HeapRegions() { return Between(static_cast<int>(Region::kListShape), kFirstGlobal); }

bool MakesObjectOrCallsUnknown(const bytecode::Instruction& instruction) {
  const Op op = instruction.op();
  return op == Op::kNew || op == Op::kCallMethod || op == Op::kCallValue;
}

}  // namespace

Region ItemRegion(Kind kind) { return OfKind(kind, 0); }
Region ElementRegion(Kind kind) { return OfKind(kind, 1); }
Region AddressRegion(Kind kind) { return OfKind(kind, 2); }

// Only a closure's captures have no name.
Region FieldRegion(Kind kind, int32_t name_hash) {
  return name_hash == 0 ? Region::kConstant : OfKind(kind, 3 + name_hash % kFieldsPerKind);
}

Region GlobalRegion(const Global& global) {
  const auto number =
      static_cast<int32_t>(reinterpret_cast<uintptr_t>(&global) / sizeof(Global) % 9973);
  if (global.is_address_taken) return FieldRegion(global.kind, number + 1);
  return static_cast<Region>(kFirstGlobal + number % kGlobalCount);
}

bool IsOfElements(Region region) {
  const int index = static_cast<int>(region);
  return region == Region::kStringBytes ||
         (index >= kFirstOfKinds && index < kFirstGlobal && (index - kFirstOfKinds) % kPerKind < 3);
}

Regions ChangedBy(Region region) {
  const int index = static_cast<int>(region);
  if (region == Region::kConstant) return {};
  if (region == Region::kStringBytes) return Only(region) | Only(Region::kMapShape);  // A key.
  if (region == Region::kMapShape || region == Region::kMapValue) {
    // A walk reads entries through their address.
    Regions changed = Only(region) | Only(Region::kMapValue);
    for (int kind = 0; kind < kKindCount; ++kind)
      changed |= Only(AddressRegion(static_cast<Kind>(kind)));
    return changed;
  }
  if (index < kFirstOfKinds || index >= kFirstGlobal) return Only(region);
  const auto kind = static_cast<Kind>((index - kFirstOfKinds) / kPerKind);
  if (region == ItemRegion(kind)) return Only(region);
  if (region != AddressRegion(kind)) return Only(region) | Only(AddressRegion(kind));
  return Between(static_cast<int>(ElementRegion(kind)),
                 static_cast<int>(ItemRegion(kind)) + kPerKind);
}

const Regions& AllRegions() {
  static const Regions kAll = Between(static_cast<int>(Region::kListShape), 256);
  return kAll;
}

Regions EffectAnalysis::OfInstruction(const bytecode::Instruction& instruction) {
  if ((instruction.info().traits & bytecode::kWrites) == 0) return {};
  const Kind kind = instruction.kind();
  switch (instruction.op()) {
    case Op::kStore:
      return ChangedBy(instruction.variant() ? AddressRegion(kind)
                                             : FieldRegion(kind, instruction.d));
    case Op::kStoreElement: return ChangedBy(ElementRegion(kind));
    case Op::kStoreGlobal: return ChangedBy(GlobalRegion(*instruction.wide<Global*>()));
    case Op::kStoreItem: return Only(ItemRegion(kind));
    case Op::kFillList:
    case Op::kPush:
    case Op::kPop:
      return Only(ItemRegion(kind)) | Only(Region::kListShape) | Only(Region::kListLength);
    case Op::kMapSet:
    case Op::kMapRemove: return ChangedBy(Region::kMapShape);
    case Op::kWithByte: return ChangedBy(Region::kStringBytes);
    case Op::kSetDefaults:
    case Op::kOverwrite: return HeapRegions() & ~Between(0, kFirstOfKinds);
    case Op::kPrint:
    case Op::kInterpolate: return instruction.variant() ? AllRegions() : Regions();
    case Op::kCall: return {};
    case Op::kCallForeign:
      if (instruction.wide<Function*>()->linkage.is_slow) return AllRegions();
      for (const auto [type, is_inout] : SignatureOf(instruction)->parameters) {
        if (is_inout || !type->IsPrimitive()) return AllRegions();
      }
      return {};
    case Op::kCallNative:
      if (instruction.wide<Function*>()->native->intrinsic != Intrinsic::kNone) return {};
      switch (instruction.wide<Function*>()->native->effect) {
        case NativeEffect::kKeepsMemory: return {};
        case NativeEffect::kWritesHeap: return HeapRegions();
        default: return AllRegions();
      }
    default: return AllRegions();
  }
}

bool EffectAnalysis::MayMakeObject(const bytecode::Instruction& instruction) {
  return instruction.op() == Op::kCall ? Of(*instruction.wide<Function*>()).may_make_object
                                       : MakesObjectOrCallsUnknown(instruction);
}

const EffectAnalysis::Summary& EffectAnalysis::Of(const Function& function) {
  constexpr size_t kMaxVisited = 100;
  const auto [entry, is_new] = summaries_.try_emplace(&function);
  Summary& summary = entry->second;
  if (!is_new) return summary;
  std::unordered_set<const Function*> seen = {&function};
  for (std::vector<const Function*> pending = {&function}; !pending.empty();) {
    const Function* next = pending.back();
    pending.pop_back();
    for (const bytecode::Instruction& instruction : next->code) {
      if (!FillsNewList(instruction)) summary.changes |= OfInstruction(instruction);
      summary.may_keep_array |= MayKeepArray(instruction);
      summary.may_make_object |= MakesObjectOrCallsUnknown(instruction);
      summary.has_loop |= next == &function && instruction.op() == Op::kHot &&
                          instruction.wide<HotSpot*>()->is_loop();
      if (instruction.op() != Op::kCall || !seen.insert(instruction.wide<Function*>()).second)
        continue;
      if (seen.size() > kMaxVisited) summary.changes = AllRegions();
      if (summary.changes != AllRegions()) {
        pending.push_back(instruction.wide<Function*>());
      } else {
        summary.may_make_object = true;
      }
    }
  }
  return summary;
}

}  // namespace fw::jit
