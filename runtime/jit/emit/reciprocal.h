// Division by a constant, as multiplication.

#pragma once

#include <bit>

#include "runtime/jit/ir.h"

namespace fw::jit::emit {

inline bool CanUseReciprocal(const Inst* division) {
  const Inst* divisor = division->inputs[1];
  return divisor->IsConstant() && divisor->number >= 2 && !division->inputs[0]->IsConstant();
}

// 2^(bits - 1 + log) / divisor, rounded up, where 2^log is the least power of two above the
// divisor.
inline uint64_t Reciprocal(uint64_t divisor, int bits) {
  return static_cast<uint64_t>((__uint128_t{1} << (bits - 1 + std::bit_width(divisor))) / divisor) +
         1;
}

}  // namespace fw::jit::emit
