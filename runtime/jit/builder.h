// The graph builder's own interface. It runs through the bytecode in order, keeping the SSA value
// of each slot. Each build_*.cc translates one family of instructions.
//
// Invariant: whatever is not translated in line is done by the interpreter's own code for it.

#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <tuple>

#include "runtime/jit/build.h"
#include "runtime/object/dyn.h"

namespace fw::jit {

using bytecode::Instruction;
using bytecode::Op;
using bytecode::Seen;

// The tags that a loop's dyn variables have been found to take, by inlining path, loop, whether it
// is the speculative copy, and slot.
using TagGuesses = std::map<std::tuple<uint64_t, int32_t, bool, int32_t>, uint16_t>;

class Builder {
 public:
  Builder(const Unit& unit, const BuildContext& context, Graph& graph, TagGuesses& guesses);

  enum class Outcome : uint8_t { kBuilt, kGuessesWidened, kInfeasible };
  Outcome Run(bool may_guess);

 private:
  using Slots = std::vector<Inst*>;  // Null for one that holds nothing.

  // The ways into a point that has not been reached yet.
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
    std::map<int32_t, Label> labels;
    std::map<int32_t, Label>* side_exits = nullptr;  // During a speculative turn.
    std::map<int32_t, Inst*> cells;
    Label returned;
  };

  // A slot that a loop changes.
  struct Carried {
    int32_t slot;
    Inst* phi;
    uint16_t* guess = nullptr;  // If it is a tag.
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
              Likely likely = Likely::kEither);
  void GotoUnless(Condition condition, Inst* left, Inst* right, Label& label,
                  Likely likely = Likely::kEither);
  void Fork(Condition condition, Inst* left, Inst* right, bool when, Label& label, Likely likely);
  void Bind(Label& label);
  Inst* Merge(const Label& label, size_t slot);
  Inst* Choose(const std::function<void(Label&)>& test, const std::function<Inst*()>& if_true,
               const std::function<Inst*()>& otherwise);
  [[nodiscard]] bool reachable() const { return block_ != nullptr; }

  // build_control.cc
  void BuildFunction();
  void BuildLoop();
  void AssumeTag(int32_t slot, Label& misfit);
  void Translate(int32_t begin, int32_t end);
  void Translate(const Instruction& i);
  Label& Target(const Instruction& i) { return frame_->labels[frame_->at + i.a]; }
  void Switch(const Instruction& i);
  void Return(const Instruction& i);
  void NoResult(const Instruction& i);
  void PollAfter(int32_t start);

  // build_loops.cc
  std::map<int32_t, Kind> OuterSlots(const HotSpot& loop, bool only_written);
  [[nodiscard]] std::span<const Instruction> CodeOf(const HotSpot& loop) const;
  bool IsWorthPeeling(const HotSpot& loop);
  int64_t TurnsToUnroll(const HotSpot& loop);
  [[nodiscard]] int64_t SizeWithCallees(const HotSpot& loop) const;
  void TranslateTurn(const HotSpot& loop);
  void TranslateLoop(const HotSpot& loop);
  void SpeculateThenTurn(const HotSpot& loop);
  void Repeat(const HotSpot& loop, const std::function<void()>& turn);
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
  bool ShouldInline(const Function& callee);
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
  std::tuple<Condition, Inst*, Inst*> TestOf(const Instruction& i, Comparison comparison);
  void Test(const Instruction& i, Comparison comparison, const TestUse& use);
  void JumpIf(const Instruction& i, Comparison comparison, bool when, Label& target);
  void Materialize(const Instruction& i);
  Inst* Convert(Inst* value, Rep rep);
  void ConvertNumber(const Instruction& i);
  void ToChar(const Instruction& i);

  // build_speculation.cc
  static uint16_t SeenTags(const Instruction& i);
  void Narrow(int32_t slot, uint16_t tags, Label& otherwise);
  Label& Speculate(const Instruction& i, bool takes_decimals, Label& slow);
  void AwaitDecimal(const Instruction& i, Label& otherwise);

  // build_dyn.cc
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
  void CopyAggregate(const Instruction& i);
  void SameContents(const Instruction& i);

  const Unit& unit_;
  const BuildContext& context_;
  Graph& graph_;
  TagGuesses& guesses_;
  bool may_guess_ = true;
  bool guesses_held_ = true;
  bool is_feasible_ = true;
  Block* block_ = nullptr;  // Null where control cannot reach.
  Slots slots_;
  Frame* frame_ = nullptr;
  Inst* interpreter_frame_ = nullptr;  // For a loop.
  int loop_depth_ = 0;
  size_t translated_ = 0;  // Instructions so far, which bounds inlining and peeling.
};

constexpr Width WidthOf(Kind kind) { return kind == Kind::kI8 ? Width::kSignedByte : Width::kFull; }

// Sets of tags.
constexpr uint16_t TagBit(Tag tag) { return 1 << static_cast<int>(tag); }
constexpr uint16_t TagsUpTo(Tag highest) { return 2 * TagBit(highest) - 1; }
inline constexpr uint16_t kWholeTags = TagsUpTo(Tag::kBool);
inline constexpr uint16_t kDecimalTags = TagBit(Tag::kDeci) | TagBit(Tag::kDeci32);
inline constexpr uint16_t kAnyTag = UINT16_MAX;

inline bool MayBe(const Inst* tag, uint16_t tags) { return (tag->tags & tags) != 0; }

}  // namespace fw::jit
