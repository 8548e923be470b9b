// Fields, elements, globals, allocation, lists and maps.

#include <algorithm>
#include <bit>

#include "runtime/jit/builder.h"
#include "runtime/jit/runtime.h"
#include "runtime/object/list.h"

namespace fw::jit {
namespace {

constexpr int64_t kListElements = offsetof(AnyList, elements);
constexpr int64_t kListLength = offsetof(AnyList, length);
constexpr int64_t kListCapacity = offsetof(AnyList, capacity);
constexpr int64_t kMapLength = offsetof(AnyMap, length);

uint8_t ScaleOf(Kind kind) { return std::countr_zero(SizeOf(kind)); }

const void* FinderFor(const Instruction& map_access) {
  return reinterpret_cast<const void*>(map_access.variant() ? FindInMap<Kind::kStr>
                                                            : FindInMap<Kind::kI64>);
}

}  // namespace

Inst* Builder::Load(Rep rep, const Place& place, uint8_t scale, Width width) {
  Inst* load = graph_.New(Opcode::kLoad, rep, {place.base, place.index});
  return Emit(load->SetAccess(place.region, place.offset, scale, width));
}

void Builder::Store(Inst* value, const Place& place, uint8_t scale, Width width,
                    bool needs_barrier) {
  Inst* store = graph_.New(Opcode::kStore, Rep::kNone, {value, place.base, place.index});
  store->needs_barrier = needs_barrier;
  Emit(store->SetAccess(place.region, place.offset, scale, width));
}

// The index is not negative.
Inst* Builder::Address(Inst* base, int64_t offset, Inst* index, int64_t stride) {
  if (index == nullptr && offset == 0) return base;
  const int scale = std::min(graph_.target.max_index_shift, std::countr_zero<uint64_t>(stride));
  if (index != nullptr) index = Binary(Opcode::kMultiply, index, stride >> scale);
  Inst* address = graph_.New(Opcode::kAddress, Rep::kI64, {base, index});
  address->number = offset;
  address->scale = scale;
  address->is_never_null = true;
  return Emit(address);
}

// A dyn is too large to scale an index by, so its address is worked out first.
Builder::Place Builder::PartsOf(Kind kind, Place place) {
  if (place.base->Is(Opcode::kCell)) place.region = Region::kCell;
  if (kind != Kind::kDyn || place.index == nullptr) return place;
  Inst* index = place.index->rep == Rep::kI32 ? Emit(Opcode::kZeroExtend, Rep::kI64, {place.index})
                                              : place.index;
  return {place.region,
          Address(place.base, place.offset, index, static_cast<int64_t>(SizeOf(kind)))};
}

void Builder::LoadSlot(int32_t slot, Kind kind, Place place) {
  place = PartsOf(kind, place);
  for (int part = 0; part < SlotCount(kind); ++part, place.offset += sizeof(Slot)) {
    Set(slot + part,
        Load(RepOf(kind), place, place.index != nullptr ? ScaleOf(kind) : 0, WidthOf(kind)));
  }
}

void Builder::StoreSlot(int32_t slot, Kind kind, Place place, bool is_in_heap) {
  place = PartsOf(kind, place);
  const bool needs_barrier = IsTraced(kind) && is_in_heap && place.region != Region::kCell;
  for (int part = 0; part < SlotCount(kind); ++part, place.offset += sizeof(Slot)) {
    Store(slots_[slot + part], place, place.index != nullptr ? ScaleOf(kind) : 0, WidthOf(kind),
          needs_barrier && part == SlotCount(kind) - 1);
  }
}

Inst* Builder::CheckedIndex(const Instruction& i, Inst* length, Failure failure) {
  Inst* index = slots_[i.c];
  if (index->Is(Opcode::kSignExtend)) index = index->inputs[0];
  Check(kBelow, index, Convert(length, index->rep), failure);
  return index;
}

Inst* Builder::NotNull(Inst* object) {
  Check(kNotEqual, object, graph_.Word(0), Failure::kNullObject);
  return object;
}

// Lengths fit in 32 bits, so only those are read and written.
Inst* Builder::ListField(Inst* list, int64_t offset) {
  const Region region = offset == kListLength ? Region::kListLength : Region::kListShape;
  return Load(offset == kListElements ? Rep::kI64 : Rep::kI32, {region, list, offset});
}

void Builder::Length(const Instruction& i) {
  Inst* value = slots_[i.b];
  Set(i.a, i.kind() == Kind::kStr ? StringLength(value)
           : i.variant()          ? Load(Rep::kI32, {Region::kMapShape, value, kMapLength})
                                  : ListField(value, kListLength));
}

void Builder::CaseOf(const Instruction& i) {
  Inst* cell = slots_[i.b];
  if (cell->IsConstant() && cell->number != 0)
    return Set(i.a, graph_.Int(TypeOfCell(std::bit_cast<gc::Cell*>(cell->number))->length));
  Inst* header = Load(Rep::kI64, {Region::kConstant, cell});
  Set(i.a, Load(Rep::kI32, {Region::kConstant, header, offsetof(Type, length)}));
}

// What a load or a store uses, after its checks.
Builder::Place Builder::Locate(const Instruction& i) {
  const Kind kind = i.kind();
  switch (i.op()) {
    case Op::kLoad:
    case Op::kStore:
      if (i.variant()) return {AddressRegion(kind), slots_[i.b], i.c};
      return {FieldRegion(kind, i.d), NotNull(slots_[i.b]), i.c};
    case Op::kLoadElement:
    case Op::kStoreElement:
      return {ElementRegion(kind), slots_[i.b], 0,
              CheckedIndex(i, graph_.Int(i.d), Failure::kArrayBounds)};
    case Op::kLoadItem:
    case Op::kStoreItem: {
      Inst* index = CheckedIndex(i, ListField(slots_[i.b], kListLength), Failure::kListBounds);
      return {ItemRegion(kind), ListField(slots_[i.b], kListElements), 0, index};
    }
    default: return {GlobalRegion(*i.wide<Global*>()), graph_.Pointer(i.wide<Global*>()->value)};
  }
}

void Builder::LoadGlobal(const Instruction& i) {
  const Global& global = *i.wide<Global*>();
  if (global.is_assigned || !global.is_declared) return LoadSlot(i.a, i.kind(), Locate(i));
  for (int part = 0; part < SlotCount(i.kind()); ++part) {
    Set(i.a + part, graph_.Constant(RepOf(i.kind()), static_cast<int64_t>(global.value[part])));
  }
}

void Builder::SlotAddress(const Instruction& i) {
  Inst*& cell = frame_->cells[i.b];
  if (cell == nullptr) {
    cell = graph_.New(Opcode::kCell, Rep::kI64);
    cell->is_never_null = true;
  }
  StoreSlot(i.b, i.kind(), {Region::kCell, cell});
  Set(i.a, cell);
}

Inst* Builder::Allocate(const gc::Layout* layout, int64_t bytes) {
  Inst* cell = graph_.New(Opcode::kAllocate, Rep::kI64);
  cell->layout = layout;
  cell->number = bytes;
  cell->site = Here();
  cell->is_never_null = true;
  return Emit(cell);
}

void Builder::New(const Instruction& i) {
  if (static_cast<size_t>(i.b) <= gc::kMaxInlineBytes)
    return Set(i.a, Address(Allocate(i.wide<const gc::Layout*>(), i.b), i.c));
  Perform(i);
  slots_[i.a]->is_never_null = true;
}

// The elements come first, so that the barrier is elided, unless escape analysis reorders the two.
void Builder::NewList(const Instruction& i) {
  const Type* type = i.wide<const Type*>();
  const Kind kind = KindOf(type->element);
  const auto wanted = static_cast<size_t>(slots_[i.b]->number);
  if (!slots_[i.b]->IsConstant() || wanted >= gc::kMaxInlineBytes / SizeOf(kind)) return Perform(i);
  const size_t bytes = AnyList::BytesToHold(kind, wanted);
  Inst* storage = wanted > 0 ? Allocate(LayoutOf(kind), static_cast<int64_t>(bytes)) : nullptr;
  Inst* list = Allocate(&type->layout, sizeof(AnyList));
  Store(graph_.Int(0), {Region::kListLength, list, kListLength});
  if (storage != nullptr) {
    Store(Address(storage, sizeof(gc::Cell)), {Region::kListShape, list, kListElements}, 0,
          Width::kFull, /*needs_barrier=*/true);
    Store(graph_.Int(AnyList::CapacityOf(kind, bytes)), {Region::kListShape, list, kListCapacity});
  }
  Set(i.a, list);
}

void Builder::Push(const Instruction& i) {
  Label slow;
  Label done;
  Inst* list = slots_[i.b];
  Inst* length = ListField(list, kListLength);
  GotoIf(kEqual, length, ListField(list, kListCapacity), slow, Likely::kFalse);
  StoreSlot(i.a, i.kind(), {ItemRegion(i.kind()), ListField(list, kListElements), 0, length});
  Store(Binary(Opcode::kAdd, length, 1), {Region::kListLength, list, kListLength});
  PerformAt(slow, done, i);
}

void Builder::Pop(const Instruction& i) {
  Label slow;
  Label done;
  const Kind kind = i.kind();
  Inst* list = slots_[i.b];
  Inst* length = ListField(list, kListLength);
  GotoIf(kEqual, length, graph_.Int(0), slow, Likely::kFalse);
  Inst* last = Binary(Opcode::kSubtract, length, 1);
  const Place place{ItemRegion(kind), ListField(list, kListElements), 0, last};
  Store(last, {Region::kListLength, list, kListLength});
  LoadSlot(i.a, kind, place);
  if (IsTraced(kind)) {
    const auto zeroes = static_cast<int32_t>(slots_.size());
    slots_.resize(zeroes + SlotCount(kind), graph_.Word(0));
    StoreSlot(zeroes, kind, place);
    slots_.resize(zeroes);
  }
  PerformAt(slow, done, i);
}

// The address of the value, or null.
Inst* Builder::FindInMap(const Instruction& i) {
  return CallC(FinderFor(i), Rep::kI64, {slots_[i.b], slots_[i.c]}, Region::kMapShape);
}

void Builder::MapGet(const Instruction& i) {
  Label missing;
  Label done;
  Inst* value = FindInMap(i);
  GotoIf(kEqual, value, graph_.Word(0), missing,
         i.op() == Op::kMapGet ? Likely::kFalse : Likely::kEither);
  LoadSlot(i.a, i.kind(), {Region::kMapValue, value});
  if (i.op() == Op::kMapGet) return PerformAt(missing, done, i);
  Goto(done);
  Bind(missing);
  std::copy_n(&slots_[i.d], SlotCount(i.kind()), &slots_[i.a]);
  Bind(done);
}

void Builder::MapSet(const Instruction& i) {
  const auto insert = i.variant() ? NullOnFailure<&AnyMap::Insert<Kind::kStr>, AnyMap*, Slot>
                                  : NullOnFailure<&AnyMap::Insert<Kind::kI64>, AnyMap*, Slot>;
  EmitCall({.convention = Callee::Convention::kCOrFail,
            .address = reinterpret_cast<const void*>(insert),
            .changes = ChangedBy(Region::kMapShape),
            .answers = FinderFor(i)},
           {slots_[i.b], slots_[i.c]})
      ->region = Region::kMapShape;
  StoreSlot(i.a, i.kind(), {Region::kMapValue, EmitResult(Rep::kI64, 0)});
}

}  // namespace fw::jit
