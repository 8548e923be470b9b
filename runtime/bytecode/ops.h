// The instruction set. The interpreter, the verifier, the disassembler and the JIT all read this
// one table, and a row without a handler does not compile.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "runtime/object/arithmetic.h"
#include "runtime/object/slot.h"

// An instruction is an operation, the Kind that it works on, and one variant bit. Each row gives
// the kinds, the operands a to d, what the wide operand is (it shares its bits with d and e), and
// the effects. Operands are slots of the frame unless they are numbers or targets.
// clang-format off
#define FW_OPS(X)                                                                                  \
  X(Constant, kAll, (kOut, kNumber), kBits, kPure)        /* b is a dyn's tag */                   \
  X(Move, kAll, (kOut, kIn), kNone, kPure)                                                         \
  /* In the order of Arithmetic, then of Comparison. An integer result that overflows fails. */    \
  X(Add, kNumbers | kDyn, (kOut, kIn, kInOrBits), kNone, kAllocates)                               \
  X(Subtract, kNumbers | kDyn, (kOut, kIn, kInOrBits), kNone, kPure)                               \
  X(Multiply, kNumbers | kDyn, (kOut, kIn, kInOrBits), kNone, kPure)                               \
  X(Divide, kDecimals | kDyn, (kOut, kIn, kInOrBits), kNone, kPure)                                \
  X(Quotient, kIntegers | kDyn, (kOut, kIn, kInOrBits), kNone, kPure)                              \
  X(Remainder, kIntegers | kDyn, (kOut, kIn, kInOrBits), kNone, kPure)                             \
  X(And, kIntegers | kDyn, (kOut, kIn, kInOrBits), kNone, kPure)                                   \
  X(Or, kIntegers | kDyn, (kOut, kIn, kInOrBits), kNone, kPure)                                    \
  X(Xor, kIntegers | kDyn, (kOut, kIn, kInOrBits), kNone, kPure)                                   \
  X(ShiftLeft, kIntegers | kDyn, (kOut, kIn, kInOrBits), kNone, kPure)                             \
  X(ShiftRight, kIntegers | kDyn, (kOut, kIn, kInOrBits), kNone, kPure)                            \
  X(Equal, kOrdered, (kOutInt, kIn, kInOrBits), kNone, kPure)                                      \
  X(NotEqual, kOrdered, (kOutInt, kIn, kInOrBits), kNone, kPure)                                   \
  X(Less, kOrdered, (kOutInt, kIn, kInOrBits), kNone, kPure)                                       \
  X(LessEqual, kOrdered, (kOutInt, kIn, kInOrBits), kNone, kPure)                                  \
  X(Greater, kOrdered, (kOutInt, kIn, kInOrBits), kNone, kPure)                                    \
  X(GreaterEqual, kOrdered, (kOutInt, kIn, kInOrBits), kNone, kPure)                               \
  X(JumpIfEqual, kOrdered, (kTarget, kIn, kInOrBits), kNone, kPure)                                \
  X(JumpIfNotEqual, kOrdered, (kTarget, kIn, kInOrBits), kNone, kPure)                             \
  X(JumpIfLess, kOrdered, (kTarget, kIn, kInOrBits), kNone, kPure)                                 \
  X(JumpIfLessEqual, kOrdered, (kTarget, kIn, kInOrBits), kNone, kPure)                            \
  X(JumpIfGreater, kOrdered, (kTarget, kIn, kInOrBits), kNone, kPure)                              \
  X(JumpIfGreaterEqual, kOrdered, (kTarget, kIn, kInOrBits), kNone, kPure)                         \
  /* Where an operand may be NaN, these are not the opposite comparisons. */                       \
  X(JumpUnlessLess, kDecimals | kDyn, (kTarget, kIn, kInOrBits), kNone, kPure)                     \
  X(JumpUnlessLessEqual, kDecimals | kDyn, (kTarget, kIn, kInOrBits), kNone, kPure)                \
  X(JumpUnlessGreater, kDecimals | kDyn, (kTarget, kIn, kInOrBits), kNone, kPure)                  \
  X(JumpUnlessGreaterEqual, kDecimals | kDyn, (kTarget, kIn, kInOrBits), kNone, kPure)             \
  /* In the order of Arithmetic too. */                                                            \
  X(WrappingAdd, kIntegers | kDyn, (kOut, kIn, kInOrBits), kNone, kAllocates)                      \
  X(WrappingSubtract, kIntegers | kDyn, (kOut, kIn, kInOrBits), kNone, kPure)                      \
  X(WrappingMultiply, kIntegers | kDyn, (kOut, kIn, kInOrBits), kNone, kPure)                      \
  X(Negate, kNumbers | kI8 | kDyn, (kOut, kIn), kNone, kPure)                                      \
  X(Complement, kIntegers | kDyn, (kOut, kIn), kNone, kPure)                                       \
  X(UnaryPlus, kDyn, (kOut, kIn), kNone, kPure)                                                    \
  /* Conversions from their kind; the first five in the order of Kind. */                          \
  X(ToInt8, kNumbers, (kOutInt, kIn), kNone, kPure)                                                \
  X(ToInt, kNumbers, (kOutInt, kIn), kNone, kPure)                                                 \
  X(ToInt64, kNumbers, (kOutInt64, kIn), kNone, kPure)                                             \
  X(ToDeci32, kNumbers, (kOutDeci32, kIn), kNone, kPure)                                           \
  X(ToDeci, kNumbers, (kOutDeci, kIn), kNone, kPure)                                               \
  X(ToChar, kIntegers, (kOutInt, kIn), kNone, kPure)                                               \
  X(ToDyn, kAll, (kOutDyn, kIn), kType, kPure)                                                     \
  X(ToStr, kAll, (kOutStr, kIn), kType, kAllocates)                                                \
  X(FromDyn, kAll, (kOut, kInDyn), kType, kAllocates | kHasVariant)  /* may lose bits */           \
  X(FromText, kNumbers | kI8, (kOut, kInStr), kType, kPure)                                        \
  X(Is, kDyn, (kOutInt, kIn), kType, kAllocates | kHasVariant)  /* fails if it is not */           \
  X(CaseOf, kRef, (kOutInt, kIn), kNone, kPure)  /* of a variant */                                \
  X(EncodeKey, kRef, (kOutStr, kIn), kType, kAllocates)                                            \
  X(DecodeKey, kRef, (kOut, kInStr), kType, kAllocates)                                            \
  /* Strings. */                                                                                   \
  X(Concat, kStr, (kOut, kFirstOfMany, kCount), kNone, kAllocates | kHasVariant)  /* in place */   \
  X(Share, kStr | kDyn, (kUnused, kIn), kNone, kPure)                                              \
  X(Lend, kStr, (kOut, kIn), kNone, kPure)  /* to a call; a is to be reclaimed after it */         \
  X(Reclaim, kStr, (kUnused, kIn), kNone, kPure)                                                   \
  X(StrInDyn, kStr, (kOut, kInDyn), kNone, kPure)                                                  \
  X(LoadByte, kStr, (kOutInt, kIn, kInIndex), kNone, kPure)                                        \
  X(WithByte, kStr, (kOut, kIn, kInIndex, kInInt), kNone, kAllocates | kWrites)                    \
  X(NextChar, kStr, (kOutInt, kIn, kInOutInt), kNone, kPure)  /* c is the offset */                \
  X(Length, kStr | kRef, (kOutInt, kIn), kNone, kPure | kHasVariant)  /* of a map, not a list */   \
  /* Memory. Load and Store use a field, with offset c and name hash d; their variant, any          \
     address. Elements have the length d, and the stride e. */                                     \
  X(Load, kAll, (kOut, kInRef, kNumber, kNumber), kNone, kPure | kHasVariant)                      \
  X(Store, kAll, (kIn, kInRef, kNumber, kNumber), kNone, kWrites | kHasVariant)                    \
  X(FieldAddress, kRef, (kOut, kIn, kNumber), kNone, kPure)                                        \
  X(CheckNull, kRef, (kUnused, kIn), kNone, kPure)                                                 \
  X(LoadElement, kAll, (kOut, kInRef, kInIndex, kNumber), kNone, kPure)                            \
  X(StoreElement, kAll, (kIn, kInRef, kInIndex, kNumber), kNone, kWrites)                          \
  X(ElementAddress, kRef, (kOut, kIn, kInIndex, kNumber), kNone, kPure)                            \
  X(LoadGlobal, kAll, (kOut), kGlobal, kPure)                                                      \
  X(StoreGlobal, kAll, (kIn), kGlobal, kWrites | kHasVariant)  /* its declaration */               \
  X(GlobalAddress, kRef, (kOut), kGlobal, kPure)                                                   \
  X(SlotAddress, kAll, (kOutRef, kIn), kNone, kPure)  /* just before a call */                     \
  X(Reload, kAll, (kInOut), kNone, kPure)  /* just after it */                                     \
  X(New, kRef, (kOut, kNumber, kNumber), kLayout, kAllocates)  /* b bytes; gives offset c */       \
  X(SetDefaults, kRef, (kUnused, kIn), kType, kAllocates | kWrites)                             \
  X(Overwrite, kRef, (kIn, kIn), kTypePair, kAllocates | kWrites | kHasVariant)  /* padded */      \
  X(Clone, kRef, (kOut, kIn), kTypePair, kAllocates)                                               \
  X(SameContents, kRef, (kOutInt, kIn, kIn), kTypePair, kAllocates)                                \
  /* Lists and maps, of elements or values of their kind. */                                       \
  X(NewList, kRef, (kOut, kInInt64), kType, kAllocates)  /* with room for b */                     \
  X(FillList, kAll, (kIn, kInRef, kInInt64), kNone, kWrites)  /* a new one, c times */             \
  X(LoadItem, kAll, (kOut, kInRef, kInIndex), kNone, kPure)                                        \
  X(StoreItem, kAll, (kIn, kInRef, kInIndex), kNone, kWrites)                                      \
  X(Push, kAll, (kIn, kInRef, kNumber), kNone, kAllocates | kWrites)  /* c if it is a literal */   \
  X(Pop, kAll, (kOut, kInRef), kNone, kWrites)                                                     \
  X(NewMap, kRef, (kOut), kType, kAllocates)                                                       \
  X(MapGet, kAll, (kOut, kInRef, kInKey), kNone, kPure)                                            \
  X(MapGetOr, kAll, (kOut, kInRef, kInKey, kIn), kNone, kPure)                                     \
  X(MapSet, kAll, (kIn, kInRef, kInKey), kNone, kAllocates | kWrites)                              \
  X(MapHas, kRef, (kOutInt, kIn, kInKey), kNone, kPure)                                            \
  X(MapRemove, kRef, (kOutInt, kIn, kInKey), kNone, kAllocates | kWrites)                          \
  X(MapNext, kRef, (kOut, kIn, kInOutDyn), kNone, kPure)  /* an entry or null; c is the cursor */  \
  /* In their variant, these two may call the `toString` of an instance. */                        \
  X(Print, kAll, (kUnused, kIn), kType, kAllocates | kWrites | kHasVariant)                        \
  X(Interpolate, kRef | kDyn, (kOutStr, kIn), kType, kAllocates | kWrites | kHasVariant)           \
  /* Control. A call's arguments start at b, and its results go to a: c slots for a native. */ \
  X(Jump, kRef, (kTarget), kNone, kEnds)                                                           \
  X(Step, kIntegers, (kTarget, kInOut, kIn, kNumber), kNone, kPure)  /* by d, while within c */    \
  X(Switch, kI32, (kUnused, kIn, kNumber, kNumber), kNone, kControl)  /* d + 1 Jumps follow */     \
  X(Call, kRef, (kResults, kArguments), kFunction, kControl | kWrites)                             \
  X(CallMethod, kRef, (kResults, kArguments, kNumber), kCallProfile, kControl | kWrites)           \
  X(CallValue, kRef, (kResults, kArguments, kInRef), kCallProfile, kControl | kWrites)             \
  X(CallNative, kRef, (kResults, kArguments, kNumber), kFunction, kControl | kWrites)              \
  X(CallForeign, kRef, (kResults, kArguments), kFunction, kAllocates | kWrites)                    \
  X(Spawn, kRef, (kUnused, kArguments, kInRef), kCallProfile, kAllocates)                          \
  X(Defer, kRef, (kUnused, kIn), kNone, kAllocates | kWrites)                                      \
  X(RunDeferred, kRef, (kUnused, kNumber), kNone, kAllocates | kWrites)  /* the last b */          \
  X(Return, kAll, (kUnused, kIn), kNone, kControl | kEnds)                                         \
  X(ReturnMany, kRef, (kUnused, kFirstOfMany, kCount), kNone, kControl | kEnds)                    \
  X(Fail, kRef, (kNumber), kNone, kEnds)  /* a is a Fault::Cause */                                \
  X(Hot, kRef, (), kHotSpot, kControl)  /* counts, then enters compiled code */                    \
  X(Poll, kRef, (), kNone, kPure)  /* for an interrupt */                                          \
  X(Probe, kRef, (kNumber), kBits, kAllocates | kWrites)  /* for a tool: see codegen/probes.h */   \
  X(Leave, kRef, (), kNone, kControl | kEnds)  /* the interpreter */
// clang-format on

namespace fw::bytecode {

#define FW_ENUM(op, ...) k##op,
enum class Op : uint8_t { FW_OPS(FW_ENUM) };
#undef FW_ENUM

enum class Role : uint8_t {
  kUnused,
  kNumber,
  kTarget,  // Relative to the instruction.
  kCount,
  kFirstOfMany,  // kCount slots are read from here.
  kArguments,
  kResults,
  kIn,
  kOut,
  kInOut,
};

// Which Kind a slot operand has. The last three depend on the instruction's variant bit.
enum class KindRule : uint8_t {
  kFixed,
  kOwn,
  kOwnOrBits,  // In the variant, it is the wide operand instead. For a dyn, that is an integer.
  kIndex,      // An int; in the variant, an int64.
  kKey,        // An int64; in the variant, a string.
};

struct Operand {
  Role role = Role::kUnused;
  KindRule rule = KindRule::kOwn;
  Kind kind = Kind::kRef;
};

enum class Wide : uint8_t {
  kNone,
  kBits,
  kType,
  kTypePair,
  kLayout,
  kGlobal,
  kFunction,
  kCallProfile,
  kHotSpot,
};

// Any instruction may fail.
enum Traits : uint8_t {
  kPure = 0,
  kAllocates = 1,
  kWrites = 2,   // It may change memory that another instruction reads.
  kControl = 4,  // It has a handler of its own, since it leaves the frame or the sequence.
  kEnds = 8,     // The next instruction does not follow it.
  kHasVariant = 16,
};

struct OpInfo {
  std::string_view name;
  unsigned kinds;
  std::array<Operand, 4> operands;
  Wide wide;
  unsigned traits;

  [[nodiscard]] constexpr bool Takes(Kind kind, bool variant) const {
    bool varies = (traits & kHasVariant) != 0;
    for (const Operand& operand : operands)
      varies |= operand.rule != KindRule::kFixed && operand.rule != KindRule::kOwn;
    return (kinds >> static_cast<int>(kind) & 1) != 0 && (varies || !variant);
  }
};

namespace table {

using enum Wide;

constexpr unsigned Only(Kind kind) { return 1U << static_cast<int>(kind); }
inline constexpr unsigned kI8 = Only(Kind::kI8);
inline constexpr unsigned kI32 = Only(Kind::kI32);
inline constexpr unsigned kRef = Only(Kind::kRef);
inline constexpr unsigned kStr = Only(Kind::kStr);
inline constexpr unsigned kDyn = Only(Kind::kDyn);
inline constexpr unsigned kIntegers = kI32 | Only(Kind::kI64);
inline constexpr unsigned kDecimals = Only(Kind::kF32) | Only(Kind::kF64);
inline constexpr unsigned kNumbers = kIntegers | kDecimals;
inline constexpr unsigned kOrdered = kNumbers | kRef | kStr | kDyn;
inline constexpr unsigned kAll = kOrdered | kI8;

constexpr Operand Fixed(Role role, Kind kind) { return {role, KindRule::kFixed, kind}; }
inline constexpr Operand kUnused{Role::kUnused};
inline constexpr Operand kNumber{Role::kNumber};
inline constexpr Operand kTarget{Role::kTarget};
inline constexpr Operand kCount{Role::kCount};
inline constexpr Operand kFirstOfMany{Role::kFirstOfMany};
inline constexpr Operand kArguments{Role::kArguments};
inline constexpr Operand kResults{Role::kResults};
inline constexpr Operand kIn{Role::kIn};
inline constexpr Operand kOut{Role::kOut};
inline constexpr Operand kInOut{Role::kInOut};
inline constexpr Operand kInOrBits{Role::kIn, KindRule::kOwnOrBits};
inline constexpr Operand kInIndex{Role::kIn, KindRule::kIndex};
inline constexpr Operand kInKey{Role::kIn, KindRule::kKey};
inline constexpr Operand kInInt = Fixed(Role::kIn, Kind::kI32);
inline constexpr Operand kInInt64 = Fixed(Role::kIn, Kind::kI64);
inline constexpr Operand kInRef = Fixed(Role::kIn, Kind::kRef);
inline constexpr Operand kInStr = Fixed(Role::kIn, Kind::kStr);
inline constexpr Operand kInDyn = Fixed(Role::kIn, Kind::kDyn);
inline constexpr Operand kInOutInt = Fixed(Role::kInOut, Kind::kI32);
inline constexpr Operand kInOutDyn = Fixed(Role::kInOut, Kind::kDyn);
inline constexpr Operand kOutInt = Fixed(Role::kOut, Kind::kI32);
inline constexpr Operand kOutInt64 = Fixed(Role::kOut, Kind::kI64);
inline constexpr Operand kOutDeci32 = Fixed(Role::kOut, Kind::kF32);
inline constexpr Operand kOutDeci = Fixed(Role::kOut, Kind::kF64);
inline constexpr Operand kOutRef = Fixed(Role::kOut, Kind::kRef);
inline constexpr Operand kOutStr = Fixed(Role::kOut, Kind::kStr);
inline constexpr Operand kOutDyn = Fixed(Role::kOut, Kind::kDyn);

#define FW_OPERANDS(...) __VA_ARGS__
#define FW_INFO(op, kinds, operands, wide, traits) \
  {#op, kinds, {FW_OPERANDS operands}, wide, traits},
inline constexpr OpInfo kOps[] = {FW_OPS(FW_INFO)};
#undef FW_INFO
#undef FW_OPERANDS

}  // namespace table

inline constexpr int kOpCount = std::size(table::kOps);

constexpr const OpInfo& InfoOf(Op op) { return table::kOps[static_cast<int>(op)]; }

// For the runs of operations that follow the order of another enum.
template <class Enum>
constexpr Op After(Op first, Enum offset) {
  return static_cast<Op>(static_cast<int>(first) + static_cast<int>(offset));
}

template <class Enum>
constexpr Enum Since(Op first, Op op) {
  return static_cast<Enum>(static_cast<int>(op) - static_cast<int>(first));
}

// Whether each enumerator is one more than the one before. A first of -1 pins the next to zero.
constexpr bool InSequence(auto first, auto... rest) {
  int expected = static_cast<int>(first);
  return ((static_cast<int>(rest) == ++expected) && ...);
}

#define FW_BITWISE(k) k##And, k##Or, k##Xor, k##ShiftLeft, k##ShiftRight
#define FW_OPERATORS(k) k##Add, k##Subtract, k##Multiply, k##Divide, k##Quotient, k##Remainder
#define FW_ORDERINGS(k) k##Less, k##LessEqual, k##Greater, k##GreaterEqual
#define FW_RELATIONS(k) k##Equal, k##NotEqual, k##Less, k##LessEqual, k##Greater, k##GreaterEqual
static_assert(InSequence(-1, FW_OPERATORS(Arithmetic::k), FW_BITWISE(Arithmetic::k)));
static_assert(InSequence(-1, FW_RELATIONS(Comparison::k)));
static_assert(InSequence(FW_OPERATORS(Op::k), FW_BITWISE(Op::k), FW_RELATIONS(Op::k),
                         FW_RELATIONS(Op::kJumpIf), FW_ORDERINGS(Op::kJumpUnless)));
static_assert(InSequence(Op::kWrappingAdd, Op::kWrappingSubtract, Op::kWrappingMultiply));
static_assert(InSequence(-1, Kind::kI8, Kind::kI32, Kind::kI64, Kind::kF32, Kind::kF64, Kind::kRef,
                         Kind::kStr, Kind::kDyn, kKindCount));
static_assert(InSequence(Op::kToInt8, Op::kToInt, Op::kToInt64, Op::kToDeci32, Op::kToDeci));

}  // namespace fw::bytecode
