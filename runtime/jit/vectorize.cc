// Puts a Kernel before each simple counting loop. It does all the turns that fill whole vectors and
// could not fail; the loop itself then does the rest, and so still raises any error.

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "runtime/jit/fold.h"
#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

// Fewer turns than this do not repay the setting up.
constexpr int64_t kMinTurns = 24;

int BytesOf(Rep rep) { return rep == Rep::kI32 || rep == Rep::kF32 ? 4 : 8; }

// What a loop of one block does, if that is the same to each element of some arrays.
class Analysis {
 public:
  // An index that is the counter plus something that the loop does not change.
  struct Stream {
    const Inst* access;
    Inst* offset;  // Null for none.
  };

  explicit Analysis(Block* header) : header_(header) {}

  bool Run() {
    const Block* latch = header_->predecessors[1];
    if (latch->predecessors.size() != 1 || latch->predecessors[0] != header_ || header_->is_cold ||
        !header_->last()->Is(kBranch) || !FindCounter(latch)) {
      return false;
    }
    for (Inst* phi : header_->phis) {
      if (phi != counter && (std::exchange(sum, phi) != nullptr || IsFloat(phi->rep))) return false;
    }
    const auto is_only_a_step = [&](const Inst* inst) {
      return inst->Is(kJump) || inst == counter->inputs[1];
    };
    return std::ranges::all_of(latch->insts, is_only_a_step) &&
           std::ranges::all_of(header_->insts, [&](Inst* inst) { return Admit(inst); }) &&
           !streams.empty() && (sum == nullptr || is_summed_) &&
           streams.size() <= Kernel::kMaxStreams && kernel.steps.size() <= Kernel::kMaxSteps;
  }

  Inst* counter = nullptr;
  Inst* bound = nullptr;
  int64_t bound_slack = 0;  // The last turn's counter is the bound less this.
  Inst* sum = nullptr;
  Few<Stream> checks;
  Few<Stream> streams;
  Few<Inst*> invariants;
  Kernel kernel;

 private:
  [[nodiscard]] bool IsInvariant(const Inst* value) const {
    return value->block == nullptr || value->block->index < header_->index;
  }

  bool FindCounter(const Block* latch) {
    const Inst* branch = header_->last();
    const Condition goes_on =
        header_->successors[0] == latch ? branch->condition : branch->condition.Negated();
    Inst* tested = branch->inputs[0];
    bound = branch->inputs[1];
    counter = tested->Is(kAdd) ? tested->inputs[0] : tested;
    if (!counter->Is(kPhi) || counter->block != header_ || counter->rep != Rep::kI32 ||
        !IsInvariant(bound))
      return false;
    const Inst* next = counter->inputs[1];
    if (!next->Is(kAdd) || next->inputs[0] != counter || !next->inputs[1]->IsConstant(1))
      return false;
    bound_slack = tested == next && goes_on == kLess ? 1 : 0;
    return tested == counter ? goes_on == kLess
                             : tested == next && (goes_on == kLess || goes_on == kLessEqual);
  }

  [[nodiscard]] std::optional<Inst*> OffsetFromCounter(const Inst* index) const {
    if (index == counter) return nullptr;
    for (size_t side = 0; index != nullptr && index->Is(kAdd) && side < 2; ++side) {
      if (index->inputs[side] == counter && IsInvariant(index->inputs[1 - side]))
        return index->inputs[1 - side];
    }
    return std::nullopt;
  }

  // Every lane is of one size. Bytes are only loaded and stored.
  bool Fits(int bytes) {
    return (kernel.lane_bytes = kernel.lane_bytes == 0 ? bytes : kernel.lane_bytes) == bytes;
  }

  int AddStep(const Inst* value, const Kernel::Step& step) {
    kernel.steps.push_back(step);
    return steps_[value] = static_cast<int>(kernel.steps.size()) - 1;
  }

  // The step that gives `value`, or -1.
  int StepOf(Inst* value) {
    if (const auto known = steps_.find(value); known != steps_.end()) return known->second;
    if (!IsInvariant(value)) return -1;
    invariants.push_back(value);
    return AddStep(value,
                   {.op = kParameter, .rep = value->rep, .number = std::ssize(invariants) - 1});
  }

  bool Admit(Inst* inst) {
    if (inst == header_->last() || OffsetFromCounter(inst)) return true;
    if (inst->Is(kCheck)) {
      const std::optional<Inst*> offset = OffsetFromCounter(inst->inputs[0]);
      if (offset) checks.push_back({inst, *offset});
      return offset && inst->condition == kBelow && IsInvariant(inst->inputs[1]);
    }
    if (inst->Is(kLoad) || inst->Is(kStore)) return AdmitAccess(inst);
    if (!Kernel::Has(inst) || !Fits(BytesOf(inst->rep))) return false;
    if (sum != nullptr && inst == sum->inputs[1] && inst->Is(kAdd) &&
        std::ranges::count(inst->inputs, sum) == 1) {
      const int term = StepOf(inst->inputs[inst->inputs[0] == sum ? 1 : 0]);
      kernel.steps.push_back({.op = kPhi, .rep = inst->rep, .left = term});
      return is_summed_ = term >= 0;
    }
    const bool is_shift = inst->Is(kShiftLeft) || inst->Is(kShiftRight);
    const int left = StepOf(inst->inputs[0]);
    const int right = is_shift ? left : StepOf(inst->inputs.back());
    AddStep(inst, {inst->op, inst->rep, left, right, is_shift ? inst->inputs[1]->number : 0});
    return left >= 0 && right >= 0;
  }

  bool AdmitAccess(Inst* access) {
    const std::optional<Inst*> offset = OffsetFromCounter(access->index());
    const Rep rep = access->Is(kStore) ? access->inputs[0]->rep : access->rep;
    const int bytes = access->width == Width::kFull ? BytesOf(rep) : 1;
    if (!offset || !IsInvariant(access->base()) || access->needs_barrier ||
        bytes != 1 << access->scale || !Fits(bytes))
      return false;
    const int stored = access->Is(kStore) ? StepOf(access->inputs[0]) : 0;
    AddStep(access, {.op = access->op, .rep = rep, .left = stored, .number = std::ssize(streams)});
    streams.push_back({access, *offset});
    return stored >= 0;
  }

  Block* header_;
  std::unordered_map<const Inst*, int> steps_;
  bool is_summed_ = false;
};

// Turns `entry -> header` into a test of the number of turns, the kernel on one side, and a join.
class Rewriter {
 public:
  Rewriter(Graph& graph, Analysis& loop)
      : graph_(graph), loop_(loop), start_(loop.counter->inputs[0]) {}

  void Run(Block* header, std::vector<Block*>& order) {
    Block* entry = block_ = header->predecessors[0];
    turns_ = Emit(kAdd, {Emit(kSubtract, {Wide(loop_.bound), Wide(start_)}),
                         graph_.Word(-loop_.bound_slack)});
    Inst* branch = entry->last();
    branch->op = kBranch;
    branch->condition = kGreaterEqual;
    branch->inputs = {turns_, graph_.Word(kMinTurns)};
    entry->successors.clear();
    Block* sides[] = {NewBlock(order), NewBlock(order)};
    Block* join = header->predecessors[0] = NewBlock(order);
    join->successors = {header};
    for (Block* side : sides) {
      Graph::Link(entry, side);
      Graph::Link(side, join);
    }
    block_ = sides[0];
    Inst* total = CallKernel();
    const auto advance = [&](Inst* phi, Inst* amount) {
      Inst* joined = graph_.NewPhi(join, phi->rep);
      joined->inputs = {Emit(kAdd, {phi->inputs[0], amount}, phi->rep), phi->inputs[0]};
      phi->inputs[0] = joined;
    };
    advance(loop_.counter, Emit(kTruncate, {turns_}, Rep::kI32));
    if (loop_.sum != nullptr) advance(loop_.sum, total);
  }

 private:
  Block* NewBlock(std::vector<Block*>& order) {
    Block* block = order.emplace_back(graph_.NewBlock());
    block->insts.emplace_back(graph_.New(kJump, Rep::kNone))->block = block;
    return block;
  }

  Inst* Emit(Opcode op, std::initializer_list<Inst*> inputs, Rep rep = Rep::kI64,
             Condition condition = {}) {
    Inst* inst = graph_.New(op, rep, inputs);
    inst->condition = condition;
    Inst* folded = Fold(graph_, inst);
    if (folded == inst) Graph::Append(block_, inst);
    return folded;
  }

  Inst* Wide(Inst* value) { return Emit(kSignExtend, {value}); }

  Inst* FirstIndex(const Analysis::Stream& stream) {
    return stream.offset != nullptr ? Emit(kAdd, {Wide(start_), Wide(stream.offset)})
                                    : Wide(start_);
  }

  void ReplaceTurnsIf(Condition condition, Inst* left, Inst* right, Inst* replacement) {
    turns_ = Emit(kSelect, {left, right, replacement, turns_}, Rep::kI64, condition);
  }

  // A store must be to the very element that another access is to, or a whole vector away.
  void GuardAgainstOverlap(const Few<Inst*>& addresses) {
    for (size_t i = 0; i < addresses.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        const Analysis::Stream& a = loop_.streams[i];
        const Analysis::Stream& b = loop_.streams[j];
        const bool is_same = a.access->base() == b.access->base() && a.offset == b.offset &&
                             a.access->number == b.access->number;
        if (is_same || (a.access->Is(kLoad) && b.access->Is(kLoad))) continue;
        Inst* distance = Emit(kSubtract, {addresses[i], addresses[j]});
        ReplaceTurnsIf(kBelow, Emit(kAdd, {distance, graph_.Word(Kernel::kBytes - 1)}),
                       graph_.Word(2 * Kernel::kBytes - 1), graph_.Word(0));
      }
    }
  }

  // Gives the sum, if there is one.
  Inst* CallKernel() {
    Inst* zero = graph_.Word(0);
    for (const Analysis::Stream& check : loop_.checks) {
      Inst* first = FirstIndex(check);
      Inst* room = Emit(kSubtract, {Wide(check.access->inputs[1]), first});
      ReplaceTurnsIf(kLess, room, turns_, room);
      ReplaceTurnsIf(kLess, first, zero, zero);
    }
    ReplaceTurnsIf(kLess, turns_, zero, zero);
    Inst* lane_bytes = graph_.Word(loop_.kernel.lane_bytes);
    Few<Inst*> inputs;
    for (const Analysis::Stream& stream : loop_.streams) {
      Inst* offset = Emit(kAdd, {Emit(kMultiply, {FirstIndex(stream), lane_bytes}),
                                 graph_.Word(stream.access->number)});
      inputs.push_back(Emit(kAdd, {stream.access->base(), offset}));
    }
    GuardAgainstOverlap(inputs);
    turns_ = Emit(kAnd, {turns_, graph_.Word(-Kernel::kBytes / loop_.kernel.lane_bytes)});
    loop_.kernel.stream_count = static_cast<int>(inputs.size());
    inputs.push_back(Emit(kMultiply, {turns_, lane_bytes}));
    inputs.insert(inputs.end(), loop_.invariants.begin(), loop_.invariants.end());
    Inst* call = Emit(kCall, {}, Rep::kNone);
    call->inputs = inputs;
    call->number = std::ssize(inputs);
    call->callee = graph_.Keep({.way = Callee::Way::kKernel, .kernel = loop_.kernel});
    return loop_.sum != nullptr ? Emit(kResult, {}, loop_.sum->rep) : nullptr;
  }

  Graph& graph_;
  Analysis& loop_;
  Inst* start_;
  Block* block_ = nullptr;
  Inst* turns_ = nullptr;  // For the kernel, as an int64.
};

}  // namespace

bool Kernel::Has(const Inst* inst) {
  switch (inst->op) {
    case kMultiply: return inst->rep != Rep::kI64;
    case kShiftLeft:
    case kShiftRight: return inst->rep == Rep::kI32 && inst->inputs[1]->IsConstant();
    case kAdd:
    case kSubtract:
    case kDivide:
    case kAnd:
    case kOr:
    case kXor:
    case kMinimum:
    case kMaximum:
    case kSqrt: return true;
    default: return false;
  }
}

void Vectorize(Graph& graph) {
  std::vector<Block*> order;
  for (Block* block : graph.blocks) {
    if (block->IsLoopHeader()) {
      if (Analysis loop(block); loop.Run()) Rewriter(graph, loop).Run(block, order);
    }
    order.push_back(block);
  }
  graph.blocks = std::move(order);
}

}  // namespace fw::jit
