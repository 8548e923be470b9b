#include "runtime/bytecode/instruction.h"

#include "runtime/bytecode/program.h"

namespace fw::bytecode {

Kind Instruction::OperandKind(int index) const {
  const Operand& operand = info().operands[index];
  switch (operand.rule) {
    case KindRule::kFixed: return operand.kind;
    case KindRule::kIndex: return variant() ? Kind::kI64 : Kind::kI32;
    case KindRule::kKey: return variant() ? Kind::kStr : Kind::kI64;
    default: return kind();
  }
}

Role Instruction::OperandRole(int index) const {
  const Operand& operand = info().operands[index];
  return operand.rule == KindRule::kOwnOrBits && variant() ? Role::kUnused : operand.role;
}

void ForEachAccess(const Instruction& instruction, std::span<const Type* const> results,
                   const std::function<void(const Access&)>& visit) {
  for (const bool is_write : {false, true}) {
    for (int index = 0; index < 4; ++index) {
      int32_t slot = instruction.operand(index);
      const auto next = [&](Kind kind) {
        visit({index, slot, kind, is_write});
        slot += SlotCount(kind);
      };
      const Role role = instruction.OperandRole(index);
      if (role == Role::kInOut || role == (is_write ? Role::kOut : Role::kIn)) {
        next(instruction.OperandKind(index));
      } else if (role == Role::kResults && is_write) {
        for (const Type* type : SignatureOf(instruction)->results) next(KindOf(type));
      } else if (role == Role::kArguments && !is_write) {
        for (const Parameter& each : SignatureOf(instruction)->parameters)
          next(KindOfParameter(each));
      } else if (role == Role::kFirstOfMany && !is_write) {
        if (instruction.op() == Op::kReturnMany) {
          for (const Type* type : results) next(KindOf(type));
        } else {
          for (int i = 0; i < instruction.c; ++i) next(instruction.kind());
        }
      }
    }
  }
}

}  // namespace fw::bytecode
