// Operands and moves. None of them changes the flags.

#include "runtime/jit/a64/emitter.h"

namespace fw::jit::a64 {

using emit::IsFloatRegister;

Operand Emitter::Register(int number, Rep rep) const {
  if (IsFloat(rep)) return SizedFloat(arm::d(number), rep);
  return Sized(arm::x(number), rep);
}

Operand Emitter::InFrame(int32_t offset, Rep /*rep*/) const {
  static_assert(emit::Frame::kMaxBytes <= 4 << 12, "A load of four bytes must reach every slot.");
  return ptr(sp, offset);
}

Operand Emitter::Spare(Rep rep) const {
  return IsFloat(rep) ? Operand(kRightFloat) : Operand(kRight);
}

Operand Emitter::InMemory(const void* address) {
  a_.mov(kRight, address);
  return ptr(kRight);
}

// From memory to memory it goes through kLink.
void Emitter::Copy(const Operand& to, const Operand& from, Rep rep) {
  if (emit::SamePlace(to, from)) return;
  const auto sized = [rep](const Operand& reg) -> Operand {
    if (IsFloatRegister(reg)) return SizedFloat(reg.as<Vec>(), rep);
    return Sized(reg.as<Gp>(), rep);
  };
  const bool is_float = IsFloatRegister(to) || IsFloatRegister(from);
  if (to.isReg() && from.isReg()) {
    a_.emit(is_float ? InstA64::kIdFmov_v : InstA64::kIdMov, sized(to), sized(from));
  } else if (to.isReg()) {
    a_.emit(is_float ? InstA64::kIdLdr_v : InstA64::kIdLdr, sized(to), from);
  } else if (from.isReg()) {
    a_.emit(is_float ? InstA64::kIdStr_v : InstA64::kIdStr, sized(from), to);
  } else {
    Copy(kLink, from, rep);
    Copy(to, kLink, rep);
  }
}

void Emitter::PutConstantOrCell(const Operand& to, const Inst* value) {
  const Gp reg = Sized(to.isReg() && !IsFloatRegister(to) ? to.as<Gp>() : kLink, value->rep);
  value->IsConstant() ? PutNumber(reg, value->number)
                      : AddNumber(reg, sp, job_.frame.cells.at(value));
  Copy(to, reg, value->rep);
}

// asmjit chooses up to four instructions.
void Emitter::PutNumber(const Gp& to, int64_t number) {
  a_.mov(to, to.isGpW() ? static_cast<uint32_t>(number) : number);
}

// An immediate has twelve bits, and may be shifted by twelve. A larger number goes through kLink.
void Emitter::AddNumber(const Gp& to, const Gp& from, int64_t number) {
  if (number <= -(1 << 24) || number >= 1 << 24) {
    PutNumber(kLink, number);
    a_.add(to, from, kLink);
    return;
  }
  const InstId id = number < 0 ? InstA64::kIdSub : InstA64::kIdAdd;
  const int64_t low = std::abs(number) & 0xFFF;
  const int64_t high = std::abs(number) - low;
  if (high != 0) a_.emit(id, to, from, high);
  if (low != 0 || (high == 0 && to != from)) a_.emit(id, to, high != 0 ? to : from, low);
}

// As an operand of an instruction on `rep`.
Gp Emitter::InRegister(const Inst* value, const Gp& scratch, Rep rep) {
  const Operand place = PlaceOf(value);
  if (place.isReg()) return Sized(place.as<Gp>(), rep);
  value->IsConstant() ? PutNumber(Sized(scratch, rep), value->number) : Put(scratch, value);
  return Sized(scratch, rep);
}

Vec Emitter::InFloatRegister(const Inst* value, const Vec& scratch) {
  const Operand place = PlaceOf(value);
  if (place.isReg()) return place.as<Vec>();
  Put(scratch, value);
  return SizedFloat(scratch, value->rep);
}

// Where to compute a result, before Finish.
Gp Emitter::Target(const Inst* inst) const {
  const Operand place = PlaceOf(inst);
  return place.isReg() ? place.as<Gp>() : Sized(kResult, inst->rep);
}

Vec Emitter::FloatTarget(const Inst* inst) const {
  const Operand place = PlaceOf(inst);
  return place.isReg() ? place.as<Vec>() : SizedFloat(kLeftFloat, inst->rep);
}

}  // namespace fw::jit::a64
