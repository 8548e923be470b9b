// Operands and moves.

#include "runtime/jit/x64/emitter.h"

#include <utility>

namespace fw::jit::x64 {

using emit::IsFloatRegister;
using emit::SamePlace;

Operand Emitter::Register(int number, Rep rep) const {
  if (IsFloat(rep)) return x86::xmm(number);
  return Sized(x86::gpq(number), rep);
}

Operand Emitter::InFrame(int32_t offset, Rep rep) const {
  return x86::ptr(x86::rsp, offset, BytesOf(rep));
}

Operand Emitter::Spare(Rep rep) const {
  return IsFloat(rep) ? Operand(kScratchFloat) : Operand(x86::rdx);
}

// Sixteen bytes can be read from there.
x86::Mem Emitter::Pooled(uint64_t bits) {
  const auto [entry, is_new] = pool_.try_emplace(bits);
  if (is_new) entry->second = a_.newLabel();
  return x86::ptr(entry->second);
}

void Emitter::EmitPool() {
  a_.align(asmjit::AlignMode::kData, sizeof(uint64_t));
  for (const auto& [bits, label] : pool_) {
    a_.bind(label);
    a_.embedUInt64(bits);
  }
  if (!pool_.empty()) a_.embedUInt64(0);
}

x86::Mem Emitter::Absolute(const void* address, const x86::Gp& scratch) {
  const auto number = reinterpret_cast<uint64_t>(address);
  if (number <= INT32_MAX) return x86::ptr_abs(number);
  a_.mov(scratch.r64(), number);
  return x86::ptr(scratch.r64());
}

// None of these four changes the flags.
Operand Emitter::RegisterOrMemory(const Inst* value, const x86::Gp& scratch) {
  if (value->block != nullptr) return PlaceOf(value);
  if (IsFloat(value->rep)) return Pooled(value->number);
  return InRegister(value, scratch);
}

Operand Emitter::AnyOperand(const Inst* value, const x86::Gp& scratch) {
  if (value->IsConstant() && !IsFloat(value->rep) && std::in_range<int32_t>(value->number))
    return asmjit::Imm(value->number);
  return RegisterOrMemory(value, scratch);
}

x86::Gp Emitter::InRegister(const Inst* value, const x86::Gp& scratch) {
  const Operand place = PlaceOf(value);
  if (place.isReg()) return place.as<x86::Gp>();
  Put(scratch, value);
  return Sized(scratch, value->rep);
}

x86::Xmm Emitter::InFloatRegister(const Inst* value) {
  const Operand place = PlaceOf(value);
  if (place.isReg()) return place.as<x86::Xmm>();
  Put(kScratchFloat, value);
  return kScratchFloat;
}

// Where to compute a result, before Finish.
x86::Gp Emitter::Target(const Inst* inst) const {
  const Operand place = PlaceOf(inst);
  return place.isReg() ? place.as<x86::Gp>() : Sized(x86::rax, inst->rep);
}

x86::Xmm Emitter::FloatTarget(const Inst* inst) const {
  const Operand place = PlaceOf(inst);
  return place.isReg() ? place.as<x86::Xmm>() : kScratchFloat;
}

// From memory to memory it goes through rax.
void Emitter::Copy(const Operand& to, const Operand& from, Rep rep) {
  if (SamePlace(to, from)) return;
  if (IsFloatRegister(to) || IsFloatRegister(from)) {
    a_.emit(to.isReg() && from.isReg() ? Inst86::kIdVmovaps
            : rep == Rep::kF32         ? Inst86::kIdVmovss
                                       : Inst86::kIdVmovsd,
            to, from);
    return;
  }
  const Rep width = BytesOf(rep) == 4 ? Rep::kI32 : Rep::kI64;
  const auto sized = [&](const Operand& operand) -> Operand {
    if (operand.isReg()) return Sized(operand.as<x86::Gp>(), width);
    return Bytes(operand.as<x86::Mem>(), BytesOf(rep));
  };
  const bool is_direct = to.isReg() || from.isReg();
  if (!is_direct) a_.emit(Inst86::kIdMov, sized(x86::rax), sized(from));
  a_.emit(Inst86::kIdMov, sized(to), sized(is_direct ? from : x86::rax));
}

// To memory, it may go through rax.
void Emitter::PutConstantOrCell(const Operand& to, const Inst* value) {
  if (IsFloatRegister(to)) {
    const auto& reg = to.as<x86::Xmm>();
    value->number == 0 ? a_.vxorps(reg, reg, reg) : a_.vmovsd(reg, Pooled(value->number));
    return;
  }
  if (to.isMem() && value->IsConstant() && std::in_range<int32_t>(value->number)) {
    a_.mov(Bytes(to.as<x86::Mem>(), BytesOf(value->rep)), value->number);
    return;
  }
  const x86::Gp reg = to.isReg() ? to.as<x86::Gp>() : x86::rax;
  if (value->Is(Opcode::kCell)) {
    a_.lea(reg.r64(), x86::ptr(x86::rsp, job_.frame.cells.at(value)));
  } else {
    a_.mov(value->rep == Rep::kI32 || std::in_range<uint32_t>(value->number) ? x86::Gp(reg.r32())
                                                                             : reg.r64(),
           value->number);
  }
  Copy(to, reg, value->rep);
}

}  // namespace fw::jit::x64
