// Loads, stores with the collector's barrier, and allocation.

#include "runtime/jit/x64/emitter.h"

namespace fw::jit::x64 {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): the registers' names.

// It may use rax and rdx.
Mem Emitter::AddressOf(const Inst* access) {
  const Inst* base = access->base();
  Mem memory;
  if (base->Is(Opcode::kCell)) {
    memory = ptr(rsp, job_.frame.cells.at(base));
  } else if (base->IsConstant() && access->index() == nullptr) {
    return Absolute(std::bit_cast<const void*>(base->number + access->number), rax);
  } else {
    memory = ptr(InRegister(base, rax));
  }
  memory.addOffset(access->number);
  if (const Inst* index = access->index())
    memory.setIndex(InRegister(index, rdx).r64(), access->scale);
  return memory;
}

void Emitter::Load(const Inst* load) {
  const Mem memory = AddressOf(load);
  if (load->width == Width::kFull) return Finish(load, memory);
  load->width == Width::kSignedByte ? a_.movsx(Target(load), Bytes(memory, 1))
                                    : a_.movzx(Target(load), Bytes(memory, 1));
  Finish(load, Target(load));
}

// The barrier is gc::WillWrite's, inline.
void Emitter::Store(const Inst* store) {
  const Inst* value = store->inputs[0];
  Mem memory = AddressOf(store);
  const bool uses_rax = memory.hasBaseReg() && memory.baseId() == rax.id();
  if (store->needs_barrier || (uses_rax && !PlaceOf(value).isReg())) {
    a_.lea(rdx, memory);
    memory = ptr(rdx);
  }
  if (store->needs_barrier) {
    const Label logged = a_.newLabel();
    a_.cmp(Bytes(Absolute(&gc::fast.marking, rax), 1), 0);
    a_.jne(OutOfLine([this, logged] {
      CallPreservingRegisters(std::bit_cast<const void*, void (*)(const void*)>(gc::WillWrite));
      a_.jmp(logged);
    }));
    a_.bind(logged);
  }
  if (store->width == Width::kFull) {
    Put(memory, value);
  } else {
    value->IsConstant() ? a_.mov(Bytes(memory, 1), static_cast<int8_t>(value->number))
                        : a_.mov(memory, InRegister(value, rax).r8());
  }
  if (!store->needs_barrier) return;
  a_.shr(rdx, gc::kCardShift);
  a_.and_(edx, gc::kCardMask);
  a_.mov(rax, gc::fast.cards);
  a_.mov(byte_ptr(rax, rdx), 1);
}

// This is gc::Allocate, inline.
void Emitter::Allocate(const Inst* inst) {
  const auto bytes = static_cast<size_t>(inst->number);
  const size_t granules = (bytes + gc::kGranule - 1) / gc::kGranule;
  const gc::FreeRun& run = gc::fast.runs[granules];
  const Gp cell = Target(inst);
  const Label done = a_.newLabel();
  a_.mov(cell, Absolute(static_cast<const void*>(&run.next), rdx));
  a_.cmp(cell, Absolute(static_cast<const void*>(&run.end), rdx));
  a_.je(OutOfLine([=, this] {
    a_.mov(rdx, job_.code_arena.New<CellRequest>(inst->layout, bytes));
    CallPreservingRegisters(reinterpret_cast<const void*>(AllocateCell));
    a_.test(rax, rax);
    a_.jz(Failing(inst->site));
    a_.mov(cell, rax);
    a_.jmp(done);
  }));
  a_.add(Bytes(Absolute(static_cast<const void*>(&run.next), rdx), sizeof(Slot)),
         granules * gc::kGranule);
  a_.mov(rdx, inst->layout);
  a_.mov(ptr(cell), rdx);
  a_.bind(done);
  Finish(inst, cell);
}

// A short string is written to the frame, so that any string's bytes have an address.
void Emitter::StringBytes(const Inst* inst) {
  const Mem spelled = ptr(rsp, job_.frame.cells.at(inst));
  Put(rdx, inst->inputs[0]);
  a_.mov(spelled, rdx);
  a_.mov(Bytes(spelled.cloneAdjusted(-1), 1), 0);  // Where a buffer has its flags.
  a_.shr(rdx, gc::kPackedShift);
  a_.shl(rdx, std::countr_zero(gc::kGranule));
  a_.add(rdx, Pooled(reinterpret_cast<uint64_t>(gc::fast.base) + sizeof(Str::Buffer)));
  a_.lea(rax, spelled);
  const Operand word = PlaceOf(inst->inputs[0]);
  word.isReg() ? a_.test(word.as<Gp>(), word.as<Gp>()) : a_.cmp(Bytes(spelled, sizeof(Slot)), 0);
  a_.cmovle(rdx, rax);
  const Label done = a_.newLabel();
  a_.test(byte_ptr(rdx, -1), Str::Buffer::kSliceFlag);
  a_.jnz(OutOfLine([=, this] {
    a_.mov(rdx, ptr(rdx));
    a_.jmp(done);
  }));
  a_.bind(done);
  Finish(inst, rdx);
}

}  // namespace fw::jit::x64
