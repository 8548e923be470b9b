// Constant folding and peephole simplification of one instruction, from its inputs alone:
//
//     Subtract x 1  =>  Add x -1          Multiply x 8  =>  ShiftLeft x 3, unless it is checked
//
// It knows nothing of memory or of the branches that led here. It does not reassociate decimals,
// and it leaves a checked operation on constants that overflows, which must fail at run time.

#include <bit>
#include <utility>

#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

Arithmetic ArithmeticOf(Opcode op) {
  return static_cast<Arithmetic>(static_cast<int>(op) - static_cast<int>(kAdd));
}

bool Commutes(Opcode op) { return op == kAdd || op == kMultiply || (op >= kAnd && op <= kXor); }

Inst* FoldConstants(Graph& graph, Opcode op, const Inst* a, const Inst* b) {
  const Arithmetic operation = ArithmeticOf(op);
  switch (a->rep) {
    case Rep::kI32:
      return graph.Int(
          Calculate(operation, static_cast<int32_t>(a->number), static_cast<int32_t>(b->number)));
    case Rep::kI64: return graph.Word(Calculate(operation, a->number, b->number));
    case Rep::kF32:
      return graph.Float(a->rep, Calculate(operation, static_cast<float>(FloatValue(a)),
                                           static_cast<float>(FloatValue(b))));
    default: return graph.Float(a->rep, Calculate(operation, FloatValue(a), FloatValue(b)));
  }
}

bool ConstantsOverflow(const Inst* inst) {
  const int64_t a = inst->inputs[0]->number;
  const int64_t b = inst->inputs[1]->number;
  return inst->rep == Rep::kI64
             ? Overflows(ArithmeticOf(inst->op), a, b)
             : Overflows(ArithmeticOf(inst->op), static_cast<int32_t>(a), static_cast<int32_t>(b));
}

Inst* Rewrite(Inst* inst, Opcode op, Inst* left, Inst* right) {
  inst->op = op;
  inst->inputs = {left, right};
  return inst;
}

int BitsOf(const Inst* value) { return 8 * BytesOf(value->rep); }

bool HasConstant(const Inst* inst, Opcode op) {
  return inst->Is(op) && inst->inputs[1]->IsConstant();
}

Inst* FoldMask(Graph& graph, Inst* inst) {
  Inst* left = inst->inputs[0];
  const int64_t mask = inst->inputs[1]->number;
  if (mask == 0 || mask == -1) return mask == 0 ? inst->inputs[1] : left;
  if (HasConstant(left, kAnd)) {
    Inst* both = graph.Constant(inst->rep, mask & left->inputs[1]->number);
    return FoldMask(graph, Rewrite(inst, kAnd, Current(left->inputs[0]), both));
  }
  if (left->Is(kExtendByte) && mask == UINT8_MAX)
    return FoldMask(graph, Rewrite(inst, kAnd, Current(left->inputs[0]), inst->inputs[1]));
  if (left->Is(kLoad) && left->width == Width::kUnsignedByte && mask == UINT8_MAX) return left;
  if (HasConstant(left, kShiftRight) && left->inputs[1]->number > 0 &&
      static_cast<uint64_t>(mask) == UINT64_MAX >> (64 - BitsOf(inst)) >> left->inputs[1]->number)
    return Rewrite(inst, kShiftRightUnsigned, Current(left->inputs[0]), left->inputs[1]);
  return inst;
}

// The checker writes `x >>> n` as `(x >> n) & ~((minimum >> n) << 1)`.
bool IsUnsignedShift(const Inst* shifted, const Inst* mask) {
  if (!shifted->Is(kShiftRight) || !mask->Is(kXor) || !mask->inputs[1]->IsConstant(-1))
    return false;
  const Inst* copies = mask->inputs[0];
  if (!copies->Is(kShiftLeft) || !copies->inputs[1]->IsConstant(1)) return false;
  const Inst* sign = copies->inputs[0];
  return sign->Is(kShiftRight) && sign->inputs[1] == shifted->inputs[1] &&
         sign->inputs[0]->IsConstant(sign->rep == Rep::kI32 ? INT32_MIN : INT64_MIN);
}

// Neither input is constant.
Inst* FoldShifts(Inst* inst) {
  const Inst* left = inst->inputs[0];
  const Inst* right = inst->inputs[1];
  if (inst->Is(kAnd) && IsUnsignedShift(left, right))
    return Rewrite(inst, kShiftRightUnsigned, Current(left->inputs[0]), Current(left->inputs[1]));
  if (left->Is(kShiftLeft)) std::swap(left, right);
  const bool rotates = (inst->Is(kOr) || inst->Is(kXor)) &&
                       HasConstant(left, kShiftRightUnsigned) && HasConstant(right, kShiftLeft) &&
                       left->inputs[0] == right->inputs[0] &&
                       left->inputs[1]->number + right->inputs[1]->number == BitsOf(inst);
  return rotates ? Rewrite(inst, kRotateRight, Current(left->inputs[0]), left->inputs[1]) : inst;
}

// Its right input is constant. What is checked for overflow must keep its inputs, to show them.
Inst* FoldInteger(Graph& graph, Inst* inst) {
  Inst* left = inst->inputs[0];
  const int64_t value = inst->inputs[1]->number;
  const auto constant = [&](uint64_t bits) {
    return graph.Constant(inst->rep, static_cast<int64_t>(bits));
  };
  switch (inst->op) {
    case kSubtract:
      if (inst->IsChecked() && value < 0 && constant(0 - static_cast<uint64_t>(value))->number < 0)
        return inst;
      return FoldInteger(graph,
                         Rewrite(inst, kAdd, left, constant(0 - static_cast<uint64_t>(value))));
    case kAdd:
      if (value != 0 && left->Is(kAdd) && left->inputs[1]->IsConstant() && !inst->never_wraps &&
          !inst->IsChecked()) {
        const uint64_t sum = static_cast<uint64_t>(value) + left->inputs[1]->number;
        return FoldInteger(graph, Rewrite(inst, kAdd, Current(left->inputs[0]), constant(sum)));
      }
      return value == 0 ? left : inst;
    case kMultiply:
      if (value == 0 || value == 1) return value == 0 ? inst->inputs[1] : left;
      if (value < 0 || inst->IsChecked() || !std::has_single_bit<uint64_t>(value)) return inst;
      return Rewrite(inst, kShiftLeft, left, constant(std::countr_zero<uint64_t>(value)));
    case kQuotient:
      if (value != -1) inst->site = nullptr;
      return value == 1 ? left : inst;
    case kRemainder: return value == 1 || value == -1 ? constant(0) : inst;
    case kAnd: return FoldMask(graph, inst);
    case kOr:
    case kXor: return value == 0 ? left : inst;
    default:
      inst->inputs[1] = constant(value & (BitsOf(inst) - 1));
      return inst->inputs[1]->IsConstant(0) ? left : inst;
  }
}

Inst* FoldArithmetic(Graph& graph, Inst* inst) {
  Few<Inst*>& inputs = inst->inputs;
  if (Commutes(inst->op) && inputs[0]->IsConstant()) std::swap(inputs[0], inputs[1]);
  // A shift uses only the low bits of its count anyway.
  if (inst->op >= kShiftLeft && HasConstant(inputs[1], kAnd) &&
      inputs[1]->inputs[1]->number == BitsOf(inst) - 1)
    inputs[1] = Current(inputs[1]->inputs[0]);
  if (!inputs[1]->IsConstant()) return FoldShifts(inst);
  // A check has already failed, so nothing uses the result.
  if ((inst->Is(kQuotient) || inst->Is(kRemainder)) && inputs[1]->number == 0) return inputs[1];
  if (inputs[0]->IsConstant() && inst->IsChecked() && ConstantsOverflow(inst)) return inst;
  if (inputs[0]->IsConstant() && inst->op <= kShiftRight)
    return FoldConstants(graph, inst->op, inputs[0], inputs[1]);
  if (inputs[0]->IsConstant()) {
    const uint64_t bits = inputs[0]->number & UINT64_MAX >> (64 - BitsOf(inst));
    return graph.Constant(inst->rep,
                          static_cast<int64_t>(bits >> (inputs[1]->number & (BitsOf(inst) - 1))));
  }
  return IsFloat(inst->rep) ? inst : FoldInteger(graph, inst);
}

Inst* FoldConstantConversion(Graph& graph, Inst* inst) {
  const Inst* value = inst->inputs[0];
  switch (inst->op) {
    case kExtendByte: return graph.Int(static_cast<int8_t>(value->number));
    case kZeroExtend: return graph.Word(static_cast<uint32_t>(value->number));
    case kConvert:
      if (!IsFloat(value->rep)) {
        return graph.Float(inst->rep, inst->rep == Rep::kF32 ? static_cast<float>(value->number)
                                                             : static_cast<double>(value->number));
      }
      if (IsFloat(inst->rep)) return graph.Float(inst->rep, FloatValue(value));
      return inst->rep == Rep::kI32 ? graph.Int(ConvertNumber<int32_t>(FloatValue(value)))
                                    : graph.Word(ConvertNumber<int64_t>(FloatValue(value)));
    default: return graph.Constant(inst->rep, value->number);
  }
}

bool IsExtension(const Inst* value) { return value->Is(kSignExtend) || value->Is(kZeroExtend); }

Inst* FoldConversion(Graph& graph, Inst* inst) {
  Inst* value = inst->inputs[0];
  if (value->IsConstant()) return FoldConstantConversion(graph, inst);
  if ((inst->Is(kTruncate) && IsExtension(value)) || (inst->Is(kBitcast) && value->Is(kBitcast))) {
    return Current(value->inputs[0]);
  }
  if (inst->Is(kConvert) && value->Is(kSignExtend)) inst->inputs[0] = Current(value->inputs[0]);
  return inst;
}

// Of a Compare, Select or Branch: compares what a truth value or an extension came from.
void SimplifyComparison(Graph& graph, Inst* inst) {
  Few<Inst*>& inputs = inst->inputs;
  if (inputs[0]->IsConstant()) {
    std::swap(inputs[0], inputs[1]);
    inst->condition = inst->condition.Mirrored();
  }
  const Inst* left = inputs[0];
  const Inst* right = inputs[1];
  if (left->Is(kCompare) && right->IsConstant(0)) {
    const bool negates = inst->condition == kEqual && !IsFloat(left->inputs[0]->rep);
    if (inst->condition != kNotEqual && !negates) return;
    inst->condition = negates ? left->condition.Negated() : left->condition;
    inputs[0] = Current(left->inputs[0]);
    inputs[1] = Current(left->inputs[1]);
  } else if (left->Is(kSignExtend) &&
             (right->Is(kSignExtend) ||
              (right->IsConstant() && std::in_range<int32_t>(right->number)))) {
    inputs[0] = Current(left->inputs[0]);
    inputs[1] = right->IsConstant() ? graph.Int(right->number) : Current(right->inputs[0]);
  }
}

// Moves constant parts of an address into its offset.
Inst* FoldAccess(Graph& graph, Inst* inst) {
  const auto add_offset = [&](int64_t more) {
    const bool fits = std::in_range<int32_t>(more) && std::abs(inst->number + more) < (1 << 30);
    if (fits) inst->number += more;
    return fits;
  };
  if (const Inst* index = inst->index(); index != nullptr && index->IsConstant() &&
                                         std::in_range<int32_t>(index->number) &&
                                         add_offset(index->number * (1 << inst->scale))) {
    inst->inputs.pop_back();
    inst->scale = 0;
  }
  if (const Inst* base = inst->base();
      base->Is(kAddress) && base->index() == nullptr && add_offset(base->number)) {
    inst->inputs[inst->base_position()] = Current(base->base());
  }
  if (inst->index() != nullptr) return inst;
  if (inst->Is(kAddress) && inst->base()->IsConstant())
    return graph.Word(inst->base()->number + inst->number);
  // After a bounds check that always fails, an element of any kind may seem to lie on the header.
  const bool is_header = inst->Is(kLoad) && inst->number == 0 && inst->rep == Rep::kI64;
  return is_header && inst->base()->Is(kAllocate) ? graph.Pointer(inst->base()->layout) : inst;
}

}  // namespace

std::optional<bool> Decide(Condition condition, const Inst* left, const Inst* right) {
  const Comparison comparison = condition.comparison;
  if (left->IsConstant() && right->IsConstant()) {
    if (IsFloat(left->rep)) return Holds(comparison, FloatValue(left), FloatValue(right));
    return condition.is_unsigned
               ? Holds<uint64_t, uint64_t>(comparison, left->number, right->number)
               : Holds(comparison, left->number, right->number);
  }
  if (IsFloat(left->rep)) return std::nullopt;
  if (left == right) return Holds(comparison, 0, 0);
  if (left->is_never_null && right->IsConstant(0) && comparison <= Comparison::kNotEqual)
    return Holds(comparison, 1, 0);
  return std::nullopt;
}

Inst* Fold(Graph& graph, Inst* inst) {
  if (inst->op >= kAdd && inst->op <= kShiftRightUnsigned) return FoldArithmetic(graph, inst);
  if (inst->op >= kExtendByte && inst->op <= kBitcast) return FoldConversion(graph, inst);
  if (inst->Is(kLoad) || inst->Is(kStore) || inst->Is(kAddress)) return FoldAccess(graph, inst);
  if (!inst->Is(kCompare) && !inst->Is(kSelect) && !inst->Is(kBranch)) return inst;
  SimplifyComparison(graph, inst);
  const std::optional<bool> holds = Decide(inst->condition, inst->inputs[0], inst->inputs[1]);
  if (inst->Is(kSelect) && (holds || inst->inputs[2] == inst->inputs[3]))
    return inst->inputs[holds.value_or(true) ? 2 : 3];
  if (inst->Is(kSelect) && inst->rep == Rep::kI32 && !IsFloat(inst->inputs[0]->rep)) {
    const bool is_inverse = inst->inputs[2]->IsConstant(0) && inst->inputs[3]->IsConstant(1);
    if (is_inverse || (inst->inputs[2]->IsConstant(1) && inst->inputs[3]->IsConstant(0))) {
      if (is_inverse) inst->condition = inst->condition.Negated();
      Rewrite(inst, kCompare, inst->inputs[0], inst->inputs[1]);
    }
  }
  return holds && inst->Is(kCompare) ? graph.Int(*holds ? 1 : 0) : inst;
}

Inst* AppendFolded(Graph& graph, Block* block, Inst* inst) {
  Inst* folded = Fold(graph, inst);
  if (folded == inst) Graph::Append(block, inst);
  return folded;
}

}  // namespace fw::jit
