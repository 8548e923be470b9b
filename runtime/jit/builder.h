// Translates bytecode to SSA in one forward pass that tracks the SSA value of each slot. On the way
// it inlines calls, folds constants, unrolls short loops and peels an iteration off inner loops.
//
//     Add.i32 r2 r0 r1            v2 = Add.i32 v0 v1 checked
//     Move.i32 r3 r2        =>    (r3 now names v2 too)
//     Return.i32 r3               Return v2
//
// It needs structured loops, each marked by a Hot instruction, and gives up on a very large unit.
// An instruction that no build_*.cc translates becomes a call of the interpreter's code for it.

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <tuple>

#include "runtime/base/arena.h"
#include "runtime/jit/ir.h"
#include "runtime/object/dyn.h"

namespace fw::jit {

using bytecode::Instruction;
using bytecode::Op;
using bytecode::Seen;

// What to compile: a function, or one of its loops for on-stack replacement. A loop takes the
// interpreter's frame, and returns what HotSpot::code does.
struct Unit {
  Function& function;
  const HotSpot* loop;  // Null for the whole function.
  const Slot* frame;    // The loop's, as it is now.
};

struct BuildContext {
  const TargetInfo& target;
  Arena& code_arena;  // For what the machine code points to.
  EffectAnalysis& effects;
  bool has_profile;  // Without one, every function is taken to have run.
};

// The counter of its calls, if it has one.
inline HotSpot* EntryOf(const Function& function) {
  const bool counts = !function.code.empty() && function.code[0].op() == Op::kHot &&
                      !function.code[0].wide<HotSpot*>()->is_loop();
  return counts ? function.code[0].wide<HotSpot*>() : nullptr;
}

// Null if the unit is too large to be worth it.
std::unique_ptr<Graph> Build(const Unit& unit, const BuildContext& context);

// The tags that each loop-carried dyn is assumed to have, by inlining path, loop, whether it is the
// speculative copy, and slot. If a back edge brings another, the set widens and the build restarts.
using TagAssumptions = std::map<std::tuple<uint64_t, int32_t, bool, int32_t>, uint16_t>;

class Builder {
 public:
  Builder(const Unit& unit, const BuildContext& context, Graph& graph, TagAssumptions& assumptions)
      : unit_(unit), context_(context), graph_(graph), assumptions_(assumptions) {}

  enum class Outcome : uint8_t { kBuilt, kAssumptionsWidened, kInfeasible };
  Outcome Run(bool may_assume);

 private:
  using Slots = std::vector<Inst*>;  // Null for one that holds nothing.

  // A forward jump target: the edges into it, each with the slots' values at its source.
  struct Label {
    struct Edge {
      Block* from;
      Slots slots;
    };
    std::vector<Edge> edges;
  };

  // The function being translated, which may be inlined in others.
  struct Frame {
    Function* function;
    Frame* caller = nullptr;
    const Site* call = nullptr;
    uint64_t path = 0;
    int depth = 0;
    int32_t at = 0;
    const HotSpot* spot = nullptr;  // Of the innermost loop around `at`, or else the function.
    double rate = 1;                // CallRate, of the call that it was inlined for.
    std::map<int32_t, Label> labels;
    std::map<int32_t, Label>* side_exits = nullptr;  // Where failed guards go, while speculating.
    std::map<int32_t, Inst*> cells;
    Label returned;
  };

  // A loop-carried slot, and its phi in the header.
  struct Carried {
    int32_t slot;
    Inst* phi;
    uint16_t* assumed = nullptr;  // If it is a tag.
  };

  struct DynValue {
    Inst* tag;
    Inst* bits;
  };

  // An address, and what lies there.
  struct Place {
    Region region;
    Inst* base;
    int64_t offset = 0;
    Inst* index = nullptr;  // Counts values of the kind that is loaded or stored.
  };

  // Is given the plain comparison that decides a test, once for each case that can occur.
  using TestUse = std::function<void(Condition, Inst*, Inst*)>;

  enum class Likely : uint8_t { kEither, kTrue, kFalse };

  // builder.cc: values and blocks.
  void Set(int32_t slot, Inst* value) { slots_[slot] = value; }
  Inst* Emit(Inst* inst);
  Inst* Emit(Opcode op, Rep rep, std::initializer_list<Inst*> inputs) {
    return Emit(graph_.New(op, rep, inputs));
  }
  Inst* Binary(Opcode op, Inst* left, Inst* right) { return Emit(op, left->rep, {left, right}); }
  Inst* Binary(Opcode op, Inst* left, int64_t right) {
    return Binary(op, left, graph_.Constant(left->rep, right));
  }
  Inst* Compare(Condition condition, Inst* left, Inst* right);
  Inst* Select(Condition condition, Inst* left, Inst* right, Inst* if_true, Inst* if_false);
  void Check(Condition condition, Inst* left, Inst* right, Failure failure);
  const Site* Here(Failure failure = Failure::kAlreadyRaised);
  void Start(Block* block);
  void Terminate(Inst* last);
  void Goto(Label& label);
  void GotoIf(Condition condition, Inst* left, Inst* right, Label& label,
              Likely likely = Likely::kEither) {
    Fork(condition, left, right, true, label, likely);
  }
  void GotoUnless(Condition condition, Inst* left, Inst* right, Label& label,
                  Likely likely = Likely::kEither) {
    Fork(condition, left, right, false, label, likely);
  }
  void Fork(Condition condition, Inst* left, Inst* right, bool when, Label& label, Likely likely,
            float chance = 0);
  void Bind(Label& label);
  Inst* Merge(const Label& label, size_t slot);
  Inst* Choose(const std::function<void(Label&)>& test, const std::function<Inst*()>& if_true,
               const std::function<Inst*()>& otherwise);
  [[nodiscard]] bool reachable() const { return block_ != nullptr; }

  // build_control.cc
  void BuildFunction();
  void BuildLoop();
  [[nodiscard]] Place InterpreterSlot(int32_t slot) const;
  void ReenterAfterMajorCycle(const HotSpot& loop);
  Inst* CountMajorCycles();
  void GuardOnEntry(int32_t slot, Label& guard_failed);
  void Translate(int32_t begin, int32_t end);
  void Translate(const Instruction& i);
  Label& Target(const Instruction& i) { return frame_->labels[frame_->at + i.a]; }
  void Switch(const Instruction& i);
  void Return(const Instruction& i);
  void Fail(const Instruction& i);
  void PollAfter(int32_t start);

  // build_loops.cc
  std::map<int32_t, Kind> OuterSlots(const HotSpot& loop, bool only_written);
  [[nodiscard]] std::span<const Instruction> CodeOf(const HotSpot& loop) const;
  bool IsWorthPeeling(const HotSpot& loop);
  int64_t IterationsToUnroll(const HotSpot& loop);
  [[nodiscard]] int64_t SizeWithCallees(const HotSpot& loop) const;
  void TranslateIteration(const HotSpot& loop);
  void TranslateLoop(const HotSpot& loop);
  void TranslateSpeculatively(const HotSpot& loop);
  void Repeat(const HotSpot& loop, const std::function<void()>& iteration);
  std::vector<Carried> OpenLoop(const HotSpot& loop);
  void CloseLoop(Block* header, const std::vector<Carried>& carried);
  void Step(const Instruction& i);

  // build_calls.cc
  Inst* EmitCall(const Callee& callee, const Few<Inst*>& inputs);
  Inst* EmitResult(Rep rep, int64_t position);
  void SetResults(const Instruction& i);
  Inst* CallC(const void* address, Rep result, std::initializer_list<Inst*> inputs, Region reads);
  void Perform(const Instruction& i);
  void PerformAt(Label& slow, Label& done, const Instruction& i);
  Few<Inst*> Arguments(const Instruction& i);
  [[nodiscard]] double CallRate(const Instruction& i) const;
  bool ShouldInline(const Instruction& i, const Function& callee);
  void Inline(const Instruction& i, Function& callee, const Few<Inst*>& arguments);
  void CallScript(const Instruction& i, Function* callee, const Few<Inst*>& arguments);
  void CallKnown(const Instruction& i, Function& callee, Few<Inst*> arguments);
  void CallDynamic(const Instruction& i);
  void CallNative(const Instruction& i);
  void CallForeign(const Instruction& i);

  // build_numbers.cc
  Inst* Right(const Instruction& i);
  Inst* Calculate(const Instruction& i, Arithmetic operation, Inst* left, Inst* right);
  void Calculate(const Instruction& i, Arithmetic operation);
  void Invert(const Instruction& i);
  void Test(const Instruction& i, Comparison comparison, const TestUse& use);
  void JumpIf(const Instruction& i, Comparison comparison, bool when, Label& target);
  void Materialize(const Instruction& i);
  Inst* Convert(Inst* value, Rep rep);
  void ConvertNumber(const Instruction& i);

  // build_dyn.cc
  static uint16_t SeenTags(const Instruction& i);
  void GuardTags(int32_t slot, uint16_t tags, Label& otherwise);
  Label& Speculate(const Instruction& i, bool takes_decimals, Label& slow);
  DynValue GetDyn(int32_t slot) { return {slots_[slot], slots_[slot + 1]}; }
  Inst* TagValue(Tag tag) { return graph_.Word(static_cast<int64_t>(tag)); }
  Inst* BitsOf(Inst* value);
  void SetDyn(int32_t slot, Tag tag, Inst* bits);
  DynValue RightDyn(const Instruction& i);
  void UnlessTagAtMost(Inst* tag, Tag highest, Label& otherwise, Likely likely);
  void UnlessBothAtMost(DynValue a, DynValue b, Tag highest, Label& otherwise, Likely likely);
  Inst* AsDecimal(DynValue value);
  void UnlessIntegerFits(Inst* bits, Rep rep, Label& otherwise);
  void UnlessExactAsDecimal(DynValue value, Label& otherwise);
  void CalculateDyn(const Instruction& i, Arithmetic operation);
  void TestDyn(const Instruction& i, Comparison comparison, const TestUse& use);
  void ToDyn(const Instruction& i);
  void FromDyn(const Instruction& i);

  // build_strings.cc
  Inst* StringLength(Inst* text);
  Inst* StringByte(Inst* text, Inst* index);
  Inst* StringsAreEqual(Inst* a, Inst* b);
  void LoadByte(const Instruction& i);
  void WithByte(const Instruction& i);
  void NextChar(const Instruction& i);
  void Concat(const Instruction& i);
  void ToStr(const Instruction& i);
  void Share(const Instruction& i);
  Inst* BufferBytes(Inst* text);
  void UnlessFlagged(Inst* text, int flag, Label& otherwise, Likely likely);

  // build_memory.cc
  Inst* Load(Rep rep, const Place& place, uint8_t scale = 0, Width width = Width::kFull);
  void Store(Inst* value, const Place& place, uint8_t scale = 0, Width width = Width::kFull,
             bool needs_barrier = false);
  Inst* Address(Inst* base, int64_t offset, Inst* index = nullptr, int64_t stride = 1);
  Place PartsOf(Kind kind, Place place);
  void LoadSlot(int32_t slot, Kind kind, Place place);
  void StoreSlot(int32_t slot, Kind kind, Place place, bool is_in_heap = true);
  Inst* CheckedIndex(const Instruction& i, Inst* length, Failure failure);
  Inst* NotNull(Inst* object);
  Inst* ListField(Inst* list, int64_t offset);
  void Length(const Instruction& i);
  void CaseOf(const Instruction& i);
  Place Locate(const Instruction& i);
  void LoadGlobal(const Instruction& i);
  void SlotAddress(const Instruction& i);
  Inst* Allocate(const gc::Layout* layout, int64_t bytes);
  void New(const Instruction& i);
  void NewList(const Instruction& i);
  void Push(const Instruction& i);
  void Pop(const Instruction& i);
  Inst* FindInMap(const Instruction& i);
  void MapGet(const Instruction& i);
  void MapSet(const Instruction& i);

  // build_aggregates.cc
  static Place FieldOf(Inst* record, const Field& field);
  bool CanPassWithoutCopy(const TypePair& types);
  Inst* NewRecord(const Type* type);
  void CopyAggregate(const Instruction& i);
  void EncodeKey(const Instruction& i);

  const Unit& unit_;
  const BuildContext& context_;
  Graph& graph_;
  TagAssumptions& assumptions_;
  bool may_assume_ = true;
  bool assumptions_held_ = true;
  bool is_feasible_ = true;
  Block* block_ = nullptr;  // Null where control cannot reach.
  Slots slots_;
  Frame* frame_ = nullptr;
  Inst* interpreter_frame_ = nullptr;  // These three are for on-stack replacement.
  Inst* major_cycles_on_entry_ = nullptr;
  Label reentry_;
  int loop_depth_ = 0;
  size_t translated_ = 0;  // Instructions so far, which bounds inlining and peeling.
};

// For Block::chance: that of what happened `count` times in `total`, or 0 if those are too few.
float ChanceOf(int count, int total);
float ChanceOfJump(const Instruction& jump);

constexpr Width WidthOf(Kind kind) { return kind == Kind::kI8 ? Width::kSignedByte : Width::kFull; }

// Sets of tags.
constexpr uint16_t TagBit(Tag tag) { return 1 << static_cast<int>(tag); }
constexpr uint16_t TagsUpTo(Tag highest) { return 2 * TagBit(highest) - 1; }
inline constexpr uint16_t kIntegerTags = TagsUpTo(Tag::kBool);
inline constexpr uint16_t kDecimalTags = TagBit(Tag::kDeci) | TagBit(Tag::kDeci32);
inline constexpr uint16_t kAnyTag = UINT16_MAX;

inline bool MayBe(const Inst* tag, uint16_t tags) { return (tag->tags & tags) != 0; }

}  // namespace fw::jit
