// The frame, operands and moves.

#include "runtime/jit/x64/emitter.h"

#include <algorithm>
#include <utility>

namespace fw::jit::x64 {
namespace {

bool IsFloatRegister(const Operand& operand) { return x86::Reg::isXmm(operand); }

bool SamePlace(const Operand& a, const Operand& b) {
  if (a.isReg() && b.isReg()) return a.id() == b.id() && IsFloatRegister(a) == IsFloatRegister(b);
  return a.isMem() && b.isMem() && a.as<x86::Mem>().baseId() == b.as<x86::Mem>().baseId() &&
         a.as<x86::Mem>().offset() == b.as<x86::Mem>().offset();
}

}  // namespace

Frame::Frame(const Graph& graph, const Allocation& allocation) {
  constexpr int32_t kMaxBytes = 16 << 10;  // Well within the room below the stack's limit.
  int64_t scratch = 0;
  for (const Block* block : graph.blocks) {
    for (const Inst* inst : block->insts) {
      if (inst->Is(Opcode::kCall)) scratch = std::max(scratch, inst->number);
      calls_scripts |=
          inst->Is(Opcode::kCall) && inst->callee->convention == Callee::Convention::kScript;
    }
  }
  size = static_cast<int32_t>(scratch) * kWord;
  for (const Block* block : graph.blocks) {
    for (const Inst* inst : block->insts) {
      if (inst->Is(Opcode::kStringBytes)) cells[inst] = (size += 2 * kWord) - kWord;
      for (const Inst* input : inst->inputs) {
        if (input->Is(Opcode::kCell) && cells.try_emplace(input, size).second) size += 2 * kWord;
      }
    }
  }
  values = size;
  size =
      (size + allocation.slot_count * kWord) | kWord;  // With the return address, a multiple of 16.
  fits = size <= kMaxBytes;
}

x86::Mem Emitter::SlotOf(const Inst* value) const {
  return x86::ptr(x86::rsp, job_.frame.values + job_.allocation.locations[value->id].slot * kWord,
                  BytesOf(value->rep));
}

// None for a constant or a cell.
Operand Emitter::PlaceOf(const Inst* value) const {
  if (value->block == nullptr) return {};
  const Location location = job_.allocation.locations[value->id];
  if (!location.is_register()) return SlotOf(value);
  if (IsFloat(value->rep)) return x86::xmm(location.number);
  return Sized(x86::gpq(location.number), value->rep);
}

// Sixteen bytes can be read from there.
x86::Mem Emitter::Pooled(uint64_t bits) {
  const auto [entry, is_new] = pool_.try_emplace(bits);
  if (is_new) entry->second = a_.newLabel();
  return x86::ptr(entry->second);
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

void Emitter::Finish(const Inst* inst, const Operand& result) {
  Copy(PlaceOf(inst), result, inst->rep);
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
void Emitter::Put(const Operand& to, const Inst* value) {
  if (value->block != nullptr) return Copy(to, PlaceOf(value), value->rep);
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

// A cycle of moves is broken through rdx or the scratch float register.
void Emitter::ParallelMove(Moves moves) {
  const auto is_read = [&](const Move& move) {
    return std::ranges::any_of(moves, [&](const Move& other) {
      return &other != &move && SamePlace(other.from, move.to);
    });
  };
  while (!moves.empty()) {
    const auto free = std::ranges::find_if_not(moves, is_read);
    if (free != moves.end()) {
      free->from.isNone() ? Put(free->to, free->value)
                          : Copy(free->to, free->from, free->value->rep);
      moves.erase(free);
      continue;
    }
    const Operand blocked = moves[0].to;
    for (Move& move : moves) {
      if (!SamePlace(move.from, blocked)) continue;
      const Operand scratch = IsFloat(move.value->rep) ? Operand(kScratchFloat) : Operand(x86::rdx);
      Copy(scratch, std::exchange(move.from, scratch), move.value->rep);
    }
  }
}

// `emit` runs after all the blocks, and must not fall off its end.
Label Emitter::OutOfLine(std::function<void()> emit) {
  return out_of_line_.emplace_back(a_.newLabel(), std::move(emit)).first;
}

}  // namespace fw::jit::x64
