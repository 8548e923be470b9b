// One instruction, and the slots that it reads and writes.

#pragma once

#include <bit>
#include <cstdint>
#include <functional>

#include "runtime/bytecode/ops.h"
#include "runtime/object/type.h"

namespace fw::bytecode {

// An operand's type profile: the kinds of value that the interpreter has seen in it, as a set.
struct Seen {
  static constexpr uint8_t kInteger = 1;
  static constexpr uint8_t kDeci = 2;
  static constexpr uint8_t kDeci32 = 4;
  static constexpr uint8_t kOther = 8;
  static constexpr uint8_t kNegativeDividend = 16;
};

// A branch profile: how often the interpreter has gone each way from a jump.
struct [[gnu::may_alias]] Outcomes {
  uint16_t jumped;
  uint16_t went_on;
};

struct Instruction {
  static constexpr int kCodeCount = kOpCount * kKindCount * 2;

  static constexpr uint16_t Code(Op op, Kind kind, bool variant) {
    return (static_cast<uint32_t>(op) * kKindCount + static_cast<uint32_t>(kind)) * 2 +
           (variant ? 1 : 0);
  }

  [[nodiscard]] constexpr Op op() const { return static_cast<Op>(code / 2 / kKindCount); }
  [[nodiscard]] constexpr Kind kind() const { return static_cast<Kind>(code / 2 % kKindCount); }
  [[nodiscard]] constexpr bool variant() const { return code % 2 != 0; }
  [[nodiscard]] constexpr const OpInfo& info() const { return InfoOf(op()); }

  template <class T = Slot>
  [[nodiscard]] T wide() const {
    return Read<T>(reinterpret_cast<const char*>(this) + offsetof(Instruction, d));
  }

  template <class T>
  void set_wide(T value) {
    const auto bits = std::bit_cast<Slot>(value);
    d = static_cast<int32_t>(bits);
    e = static_cast<int32_t>(bits >> 32);
  }

  [[nodiscard]] int32_t operand(int index) const { return this->*kOperands[index]; }
  int32_t& operand(int index) { return this->*kOperands[index]; }
  // Of a slot operand.
  [[nodiscard]] Kind OperandKind(int index) const;
  // The table's role, but kUnused for an operand that the wide one stands in for.
  [[nodiscard]] Role OperandRole(int index) const;

  void NoteSeen(uint8_t left, uint8_t right) const {
    // A store each time would slow the interpreter.
    if (const uint16_t both = left | right << 8; (seen & both) != both) [[unlikely]]
      seen |= both;
  }
  [[nodiscard]] uint8_t seen_left() const { return seen & 0xFF; }
  [[nodiscard]] uint8_t seen_right() const { return seen >> 8; }

  // A conditional jump keeps its profile in the operand that it has no use for.
  [[nodiscard]] Outcomes& outcomes(bool is_variant) const {
    return *reinterpret_cast<Outcomes*>(const_cast<int32_t*>(is_variant ? &c : &e));
  }

  uint16_t code;
  mutable uint16_t seen = 0;  // Of a call: how often it has run.
  int32_t a = 0;
  int32_t b = 0;
  int32_t c = 0;
  int32_t d = 0;
  int32_t e = 0;

  static constexpr int32_t Instruction::* kOperands[] = {&Instruction::a, &Instruction::b,
                                                         &Instruction::c, &Instruction::d};
};

// A value that an instruction reads or writes.
struct Access {
  int operand;
  int32_t slot;
  Kind kind;
  bool is_write;
};

// Gives the reads first. `results` are those of the function that the instruction is in.
void ForEachAccess(const Instruction& instruction, std::span<const Type* const> results,
                   const std::function<void(const Access&)>& visit);

}  // namespace fw::bytecode
