// Loads, stores with the collector's barrier, and allocation.

#include <bit>

#include "runtime/jit/a64/emitter.h"

namespace fw::jit::a64 {
namespace {

// An offset has nine bits with a sign, or else twelve that count whole accesses.
bool IsInReach(int64_t offset, int bytes) {
  return (offset >= -256 && offset < 256) ||
         (offset >= 0 && offset % bytes == 0 && offset / bytes < 1 << 12);
}

}  // namespace

// It may use kLeft and kRight.
void Emitter::PutAddress(const Gp& to, const Inst* access) {
  Gp base = InRegister(access->base(), kLeft);
  if (const Inst* index = access->index()) {
    a_.add(to, base, InRegister(index, kRight).x(), arm::lsl(access->scale));
    base = to;
  }
  AddNumber(to, base, access->number);
}

// It may use kLeft and kRight. An index can be scaled only by the size of the access, and cannot go
// with an offset.
Mem Emitter::AddressOf(const Inst* access) {
  const int bytes = access->width == Width::kFull ? BytesOf(access->access_rep()) : 1;
  if (!IsInReach(access->number, bytes)) {
    PutAddress(kLeft, access);
    return ptr(kLeft);
  }
  const auto offset = static_cast<int32_t>(access->number);
  const Gp base = InRegister(access->base(), kLeft);
  if (access->index() == nullptr) return ptr(base, offset);
  const Gp index = InRegister(access->index(), kRight).x();
  if (offset == 0 && access->scale == 0) return ptr(base, index);
  if (offset == 0 && 1 << access->scale == bytes) return ptr(base, index, arm::lsl(access->scale));
  a_.add(kLeft, base, index, arm::lsl(access->scale));
  return ptr(kLeft, offset);
}

void Emitter::Load(const Inst* load) {
  const Mem memory = AddressOf(load);
  if (load->width == Width::kFull) return Finish(load, memory);
  load->width == Width::kSignedByte ? a_.ldrsb(Target(load), memory)
                                    : a_.ldrb(Target(load).w(), memory);
  Finish(load, Target(load));
}

// Debian 12's asmjit lacks the instruction, so this spells `prfm pldl1keep, [address]`.
void Emitter::Prefetch(const Inst* inst) {
  constexpr uint32_t kPrefetchForLoad = 0xF9800000;
  a_.embedUInt32(kPrefetchForLoad | InRegister(inst->inputs[0], kLeft).id() << 5);
}

void Emitter::Store(const Inst* store) {
  store->needs_barrier ? StoreWithBarrier(store) : StoreValue(store, AddressOf(store));
}

void Emitter::StoreValue(const Inst* store, const Mem& memory) {
  if (store->width == Width::kFull) return Put(memory, store->inputs[0]);
  a_.strb(InRegister(store->inputs[0], kResult).w(), memory);
}

// The barrier is gc::WillWrite's, inline.
void Emitter::StoreWithBarrier(const Inst* store) {
  const Label logged = a_.newLabel();
  PutAddress(kRight, store);
  a_.mov(kLeft, &gc::fast);
  a_.ldrb(kLeft.w(), ptr(kLeft, offsetof(gc::FastState, marking)));
  a_.cbnz(
      kLeft.w(), OutOfLine([this, logged] {
        CallPreservingRegisters(std::bit_cast<const void*, void (*)(const void*)>(gc::WillWrite));
        a_.b(logged);
      }));
  a_.bind(logged);
  StoreValue(store, ptr(kRight));
  a_.ubfx(kRight, kRight, gc::kCardShift, std::bit_width(gc::kCardMask));
  a_.mov(kLeft, gc::fast.cards);
  a_.mov(kResult.w(), 1);
  a_.strb(kResult.w(), ptr(kLeft, kRight));
}

// This is gc::Allocate, inline.
void Emitter::Allocate(const Inst* inst) {
  const auto bytes = static_cast<size_t>(inst->number);
  const size_t granules = (bytes + gc::kGranule - 1) / gc::kGranule;
  const Gp cell = Target(inst);
  const Label done = a_.newLabel();
  static_assert(offsetof(gc::FreeRun, next) == 0 && offsetof(gc::FreeRun, end) == kWord);
  a_.mov(kLeft, &gc::fast.runs[granules]);
  a_.ldp(cell, kRight, ptr(kLeft));
  a_.cmp(cell, kRight);
  a_.b_eq(OutOfLine([=, this] {
    a_.mov(kRight, job_.code_arena.New<CellRequest>(inst->layout, bytes));
    CallPreservingRegisters(reinterpret_cast<const void*>(AllocateCell));
    a_.cbz(kFunction, Failing(inst->site));
    a_.mov(cell, kFunction);
    a_.b(done);
  }));
  AddNumber(kRight, cell, static_cast<int64_t>(granules * gc::kGranule));
  a_.str(kRight, ptr(kLeft));
  a_.mov(kRight, inst->layout);
  a_.str(kRight, ptr(cell));
  a_.bind(done);
  Finish(inst, cell);
}

// A short string is written to the frame, so that any string's bytes have an address.
void Emitter::StringBytes(const Inst* inst) {
  const Gp word = InRegister(inst->inputs[0], kLeft);
  const Gp bytes = Target(inst);
  const Label done = a_.newLabel();
  AddNumber(kLink, sp, job_.frame.cells.at(inst));
  a_.str(word, ptr(kLink));
  a_.strb(arm::regs::wzr, ptr(kLink, -1));  // Where a buffer has its flags.
  a_.cmp(word, 0);
  a_.lsr(kLeft, word, gc::kPackedShift);
  a_.mov(kRight, gc::fast.base + sizeof(Str::Buffer));
  a_.add(kRight, kRight, kLeft, arm::lsl(std::countr_zero(gc::kGranule)));
  a_.csel(bytes, kLink, kRight, CondCode::kLE);
  a_.ldrb(kLeft.w(), ptr(bytes, -1));
  a_.tst(kLeft.w(), Str::Buffer::kSliceFlag);
  a_.b_ne(OutOfLine([=, this] {
    a_.ldr(bytes, ptr(bytes));
    a_.b(done);
  }));
  a_.bind(done);
  Finish(inst, bytes);
}

}  // namespace fw::jit::a64
