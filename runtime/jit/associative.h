// The operations whose operands may be regrouped and reordered.

#pragma once

#include "runtime/jit/ir.h"

namespace fw::jit {

enum class Operator : uint8_t { kNone, kSum, kAnd, kOr, kXor, kMinimum, kMaximum };

// If it is associative and commutative, on the first two inputs.
inline Operator OperatorOf(const Inst* inst) {
  using enum Opcode;
  if (IsFloat(inst->rep) || inst->IsChecked()) return Operator::kNone;
  switch (inst->op) {
    case kAdd: return inst->never_wraps ? Operator::kNone : Operator::kSum;
    case kAnd: return Operator::kAnd;
    case kOr: return Operator::kOr;
    case kXor: return Operator::kXor;
    case kSelect: break;
    default: return Operator::kNone;
  }
  const Few<Inst*>& inputs = inst->inputs;
  const bool takes_left = inputs[2] == inputs[0] && inputs[3] == inputs[1];
  const bool takes_right = inputs[2] == inputs[1] && inputs[3] == inputs[0];
  const Comparison comparison = inst->condition.comparison;
  if (inst->condition.is_unsigned || comparison <= Comparison::kNotEqual ||
      takes_left == takes_right)
    return Operator::kNone;
  return Holds(comparison, 0, 1) == takes_left ? Operator::kMinimum : Operator::kMaximum;
}

}  // namespace fw::jit
