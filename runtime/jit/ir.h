// The JIT's SSA form. It knows machine values and memory, but no machine.
//
// Invariant: blocks are in an order in which only a loop's last block jumps backwards, to its
// header. Each successor of a branch or a switch has no other predecessor, so the moves for a phi
// can always go at the end of a block.

#pragma once

#include <boost/container/deque.hpp>
#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/jit/effects.h"
#include "runtime/jit/target.h"
#include "runtime/object/arithmetic.h"
#include "runtime/object/fault.h"

// clang-format off
#define FW_OPCODES(X)                                                                              \
  X(Constant) X(Parameter) X(Result) X(Phi) X(Cell)                                                \
  /* Pure, unless checked for overflow. The first eleven are in the order of Arithmetic, and a    \
     divisor is never zero. */                                                                     \
  X(Add) X(Subtract) X(Multiply) X(Divide) X(Quotient) X(Remainder) X(And) X(Or) X(Xor)            \
  X(ShiftLeft) X(ShiftRight) X(ShiftRightUnsigned) X(RotateRight)                                  \
  X(Negate) X(Sqrt) X(Abs) X(Floor) X(Ceil)                                                        \
  X(Copy) X(ExtendByte) X(SignExtend) X(ZeroExtend) X(Truncate) X(Convert) X(Bitcast)              \
  X(Compare) X(Select) X(Address) X(StringBytes)                                                   \
  /* They read memory or make it, and may go if nothing uses them. */                              \
  X(Load) X(Allocate)                                                                              \
  X(Store) X(Check) X(Poll) X(Prefetch) X(Call)                                                    \
  X(Jump) X(Branch) X(Switch) X(Return)
// clang-format on

namespace fw::jit {

template <class T, size_t kInline = 4>
using Few = boost::container::small_vector<T, kInline>;

#define FW_ENUM(name) k##name,
enum class Opcode : uint8_t { FW_OPCODES(FW_ENUM) };
#undef FW_ENUM

// Passes convert to and from Arithmetic, and test for a group by comparing with its ends.
static_assert([] {
  using enum Opcode;
  using bytecode::InSequence;
  return InSequence(-1, kConstant, kParameter, kResult, kPhi, kCell, FW_OPERATORS(k), FW_BITWISE(k),
                    kShiftRightUnsigned) &&
         InSequence(kExtendByte, kSignExtend, kZeroExtend, kTruncate, kConvert, kBitcast) &&
         InSequence(kLoad, kAllocate, kStore, kCheck, kPoll, kPrefetch, kCall, kJump, kBranch,
                    kSwitch, kReturn);
}());

// A machine representation. A back end zero-extends a kI32, so that it can serve as an index.
enum class Rep : uint8_t { kNone, kI32, kI64, kF32, kF64 };
constexpr bool IsFloat(Rep rep) { return rep == Rep::kF32 || rep == Rep::kF64; }
constexpr int BytesOf(Rep rep) { return rep == Rep::kI32 || rep == Rep::kF32 ? 4 : 8; }

// Of either half, for a dyn.
constexpr Rep RepOf(Kind kind) {
  return kind <= Kind::kI32   ? Rep::kI32
         : kind == Kind::kF32 ? Rep::kF32
         : kind == Kind::kF64 ? Rep::kF64
                              : Rep::kI64;
}

struct Condition {
  Comparison comparison = Comparison::kEqual;
  bool is_unsigned = false;

  bool operator==(const Condition&) const = default;
  [[nodiscard]] Condition Mirrored() const { return {fw::Mirrored(comparison), is_unsigned}; }
  // Only for integers.
  [[nodiscard]] Condition Negated() const { return {fw::Negated(comparison), is_unsigned}; }
};

inline constexpr Condition kEqual{Comparison::kEqual};
inline constexpr Condition kNotEqual{Comparison::kNotEqual};
inline constexpr Condition kLess{Comparison::kLess};
inline constexpr Condition kLessEqual{Comparison::kLessEqual};
inline constexpr Condition kGreater{Comparison::kGreater};
inline constexpr Condition kGreaterEqual{Comparison::kGreaterEqual};
inline constexpr Condition kBelow{Comparison::kLess, true};
inline constexpr Condition kBelowEqual{Comparison::kLessEqual, true};

enum class Width : uint8_t { kFull, kSignedByte, kUnsignedByte };

// What to raise when a Check fails. Bounds and overflow errors show the two inputs.
enum class Failure : uint8_t {
  kAlreadyRaised,
  kNullObject,
  kUnsetFunction,
  kArrayBounds,
  kListBounds,
  kStringBounds,
  kQuotientByZero,
  kRemainderByZero,
  kOverflow,
  kSubtractionOverflow,  // Apart, because subtracting a constant becomes adding its negation.
};

// Where in the bytecode something may fail, and the calls that were inlined to get there. It lasts
// as long as the machine code.
struct Site {
  CallSite place;
  const Site* caller;
  Failure failure = Failure::kAlreadyRaised;
};

// A loop over whole vectors. Its inputs are the address of each stream's first vector, the offset
// in bytes at which to stop, then the values of its kParameter and kPhi steps. Its results are the
// offset that it reached, and the reduction. It stops early at a checked step that may overflow.
struct Kernel {
  struct Step {
    Opcode op;
    Rep rep;
    Few<int> inputs;     // Earlier steps.
    int64_t number = 0;  // Which stream or input, or a shift's count.
    Condition condition;
    bool is_checked = false;
    int place = 0;  // Its register, which is none of its inputs'.
  };

  std::vector<Step> steps;  // The stores come last, so that stopping early leaves a vector undone.
  // It ends each iteration, and its result replaces the kPhi, which is one of its two operands.
  std::optional<Step> reduction;
  int lane_bytes = 0;
  int stream_count = 0;
  bool descends = false;
};

// What a Call calls, and how. Its results are the Result instructions right after it.
struct Callee {
  enum class Convention : uint8_t {
    kScript,   // `function`, or if that is null the Function that the last input points to.
    kSlots,    // `address(context, slots, instruction)`, with the inputs in the first slots.
    kForeign,  // The C function of a `decl`, whose inputs all fit in registers.
    kC,        // `address(inputs...)`, which gives one word and cannot fail.
    kCOrFail,  // The same, but null is failure.
    kKernel,   // `kernel`, inline, with its inputs and results in slots.
  };

  Convention convention;
  Function* function = nullptr;
  const Type* signature = nullptr;
  const void* address = nullptr;
  const bytecode::Instruction* instruction = nullptr;
  Kernel kernel;
  Regions changes;
  bool is_removable = false;  // It changes nothing, and depends only on its inputs and `region`.
  const void* answers = nullptr;  // A removable callee that would give the same result just after.
};

struct Block;

// An instruction, and the value that it defines. The inputs are: Load and Address (base, index?),
// Store (value, base, index?), Select (left, right, if true, if false), Check and Branch (left,
// right). Constants and Cells, which are addresses in the native frame, belong to no block.
struct Inst {
  [[nodiscard]] bool Is(Opcode other) const { return op == other; }
  [[nodiscard]] bool IsConstant() const { return op == Opcode::kConstant; }
  [[nodiscard]] bool IsConstant(int64_t value) const { return IsConstant() && number == value; }
  [[nodiscard]] bool IsObject() const { return Is(Opcode::kAllocate) || Is(Opcode::kCell); }
  [[nodiscard]] bool IsPure() const { return op >= Opcode::kAdd && op < Opcode::kLoad; }
  // Integer arithmetic that fails at `site` if it overflows. It stays even if nothing uses it.
  [[nodiscard]] bool IsChecked() const { return IsPure() && site != nullptr; }
  // It fails only if its third and fourth inputs meet its `condition`.
  [[nodiscard]] bool IsPredicated() const { return IsChecked() && inputs.size() > 2; }

  // Of a Load, Store or Address.
  [[nodiscard]] size_t base_position() const { return Is(Opcode::kStore) ? 1 : 0; }
  [[nodiscard]] Rep access_rep() const { return Is(Opcode::kStore) ? inputs[0]->rep : rep; }
  [[nodiscard]] Inst* base() const { return inputs[base_position()]; }
  [[nodiscard]] Inst* index() const {
    return inputs.size() > base_position() + 1 ? inputs.back() : nullptr;
  }
  [[nodiscard]] bool IsSamePlace(const Inst* other) const {
    return base() == other->base() && index() == other->index() && number == other->number &&
           scale == other->scale && width == other->width && access_rep() == other->access_rep();
  }
  Inst* SetAccess(Region in, int64_t offset, uint8_t shift, Width size) {
    std::tie(region, number, scale, width) = std::tuple(in, offset, shift, size);
    return this;
  }

  Opcode op;
  Rep rep = Rep::kNone;
  Condition condition;
  Width width = Width::kFull;
  uint8_t scale = 0;  // The index is shifted left by it.
  Region region = Region::kConstant;
  bool needs_barrier = false;
  bool never_wraps = false;
  bool is_never_null = false;
  // Of a dividend, or of what is extended.
  enum class Sign : uint8_t { kAny, kRarelyNegative, kNeverNegative } sign = Sign::kAny;
  uint16_t tags = UINT16_MAX;  // If it is a dyn's tag: a bit for each that it may be.
  uint32_t id = 0;
  // A constant's bits (an integer's are extended), an offset, a size, or which parameter or result.
  int64_t number = 0;
  Few<Inst*> inputs;
  Block* block = nullptr;
  Inst* replacement = nullptr;
  const Site* site = nullptr;
  const Callee* callee = nullptr;
  const gc::Layout* layout = nullptr;  // Of an Allocate, which gives the cell's own address.
};

// Follows replacements.
inline Inst* Current(Inst* value) {
  while (value->replacement != nullptr) value = value->replacement;
  return value;
}

inline void UpdateInputs(Inst* inst) {
  for (Inst*& input : inst->inputs) input = Current(input);
}

// A basic block: its phis, then instructions of which only the last transfers control.
struct Block {
  [[nodiscard]] Inst* last() const { return insts.back(); }
  [[nodiscard]] bool IsLoopHeader() const {
    return predecessors.size() == 2 && predecessors[1]->index >= index;
  }
  [[nodiscard]] bool IsEntered() const;  // From an earlier block.
  [[nodiscard]] size_t PositionOf(const Block* predecessor) const;
  [[nodiscard]] bool Dominates(const Block* other) const;

  uint32_t index = 0;
  bool is_cold = false;  // It is expected to run rarely.
  float chance = 0;  // That the branch before it comes here, if the interpreter has seen enough.
  std::vector<Inst*> phis;
  std::vector<Inst*> insts;
  Few<Block*, 2> predecessors;
  Few<Block*, 2> successors;  // A Branch's: if true, then if false. A Switch's last is its default.

  template <class Visit>
  void ForEachInst(Visit visit) const {
    for (Inst* phi : phis) visit(phi);
    for (Inst* inst : insts) visit(inst);
  }

  // Set by Graph::Analyze.
  Block* dominator = nullptr;
  uint32_t tree_start = 0;  // It dominates the blocks whose start is within its start and size.
  uint32_t tree_size = 0;
  Block* loop = nullptr;  // The header of the innermost loop that it lies within.
  double frequency = 0;
};

// Owns one unit's instructions and blocks. Constants are interned, so equal ones are one pointer.
class Graph {
 public:
  explicit Graph(const TargetInfo& info) : target(info) {}

  Inst* New(Opcode op, Rep rep, std::initializer_list<Inst*> inputs = {});
  Inst* Clone(const Inst* inst);
  Inst* Constant(Rep rep, int64_t bits);
  Inst* Int(int64_t value) { return Constant(Rep::kI32, value); }
  Inst* Word(int64_t value) { return Constant(Rep::kI64, value); }
  Inst* Pointer(const void* address) { return Word(reinterpret_cast<intptr_t>(address)); }
  Inst* Float(Rep rep, double value);
  const Callee* Keep(const Callee& callee) { return &callees_.emplace_back(callee); }

  // The caller puts it in `blocks`.
  Block* NewBlock() { return &all_blocks_.emplace_back(); }
  // Appends to `order` a block that holds only a Jump.
  Block* NewJumpBlock(std::vector<Block*>& order);
  Inst* NewPhi(Block* block, Rep rep);
  static void Link(Block* from, Block* to);
  // Drops the phis' inputs too.
  static void Unlink(Block* from, Block* to);
  // Before the block's terminator.
  static void Append(Block* block, Inst* inst);
  // Makes a Branch or a Switch always go to one successor.
  static void AlwaysGoTo(Block* block, size_t successor);

  // Moves into `block` each one that only it jumps to, and leaves that one empty. The blocks must
  // be numbered.
  void Absorb(Block* block);

  void NumberBlocks();
  // Numbers the blocks, and finds dominators, loops and frequencies.
  void Analyze();

  // From its header to its last block. Some of its exits may lie between them.
  [[nodiscard]] std::span<Block* const> BlocksOfLoop(const Block* header) const;

  [[nodiscard]] std::vector<uint32_t> CountUses() const;  // By value.
  [[nodiscard]] size_t value_count() const { return insts_.size(); }
  [[nodiscard]] std::string Describe() const;

  const TargetInfo& target;
  std::vector<Block*> blocks;

 private:
  template <class T>
  using Pool =
      boost::container::deque<T, void,
                              boost::container::deque_options_t<boost::container::block_size<64>>>;

  Pool<Inst> insts_;
  Pool<Block> all_blocks_;
  std::deque<Callee> callees_;
  boost::unordered_flat_map<int64_t, Inst*> constants_[5];
};

double FloatValue(const Inst* constant);
// What a Store or a Call may change.
Regions ChangesOf(const Inst* inst);

}  // namespace fw::jit
