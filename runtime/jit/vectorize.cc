// Loop vectorisation. It puts a Kernel, planned by vector_plan.cc, before each simple counting
// loop. The kernel runs the iterations that fill whole vectors and cannot fail. The scalar loop
// runs the rest, and so raises any error at the right iteration.
//
//     for var i := 0 to 99 { a[i] = b[i] ^ 1 }
//
// With 8 lanes the kernel does 0 to 95, and the loop 96 to 99. The kernel does fewer if a list is
// too short, and none if `a` and `b` lie less than a vector apart.

#include "runtime/jit/passes.h"
#include "runtime/jit/vector_plan.h"

namespace fw::jit {
namespace {

using enum Opcode;

// Fewer iterations than this do not repay the setting up.
constexpr int64_t kMinIterations = 24;

// Turns `entry -> header` into a test of the trip count, the kernel on one side, and a join.
class Rewriter {
 public:
  Rewriter(Graph& graph, const VectorPlan& loop)
      : graph_(graph), loop_(loop), start_(loop.counter->inputs[0]) {}

  void Run(Block* header, std::vector<Block*>& order) {
    Block* entry = block_ = header->predecessors[0];
    trip_count_ = Emit(kAdd, {Emit(kSubtract, {Wide(loop_.bound), Wide(start_)}),
                              graph_.Word(-loop_.bound_slack)});
    Inst* branch = entry->last();
    branch->op = kBranch;
    branch->condition = kGreaterEqual;
    branch->inputs = {trip_count_, graph_.Word(kMinIterations)};
    entry->successors.clear();
    Block* sides[] = {graph_.NewJumpBlock(order), graph_.NewJumpBlock(order)};
    Block* join = header->predecessors[0] = graph_.NewJumpBlock(order);
    join->successors = {header};
    for (Block* side : sides) {
      Graph::Link(entry, side);
      Graph::Link(side, join);
    }
    block_ = sides[0];
    CallKernel();
    Inst* resumed = Emit(kAdd, {start_, Emit(kTruncate, {trip_count_}, Rep::kI32)}, Rep::kI32);
    Inst* joined = loop_.counter->inputs[0] = graph_.NewPhi(join, Rep::kI32);
    joined->inputs = {resumed, start_};
    // Only a few iterations are left to it.
    for (Block* next : header->successors) next->chance = next->loop == header ? 0.75 : 0.25;
  }

 private:
  Inst* Emit(Opcode op, std::initializer_list<Inst*> inputs, Rep rep = Rep::kI64,
             Condition condition = {}) {
    Inst* inst = graph_.New(op, rep, inputs);
    inst->condition = condition;
    return AppendFolded(graph_, block_, inst);
  }

  Inst* Wide(Inst* value) { return Emit(kSignExtend, {value}); }

  Inst* FirstIndex(Inst* offset) {
    return offset != nullptr ? Emit(kAdd, {Wide(start_), Wide(offset)}) : Wide(start_);
  }

  void SetTripCountIf(Condition condition, Inst* left, Inst* right, Inst* replacement) {
    trip_count_ = Emit(kSelect, {left, right, replacement, trip_count_}, Rep::kI64, condition);
  }

  // A store must be to the very element that another access is to, or a whole vector away.
  void GuardAgainstOverlap(const Few<Inst*>& addresses) {
    for (size_t i = 0; i < addresses.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        const VectorPlan::Stream& a = loop_.streams[i];
        const VectorPlan::Stream& b = loop_.streams[j];
        if (a.IsSame(b) || (!a.access->Is(kStore) && !b.access->Is(kStore))) continue;
        Inst* distance = Emit(kSubtract, {addresses[i], addresses[j]});
        SetTripCountIf(kBelow, Emit(kAdd, {distance, graph_.Word(vector_bytes_ - 1)}),
                       graph_.Word(2 * vector_bytes_ - 1), graph_.Word(0));
      }
    }
  }

  void CallKernel() {
    Inst* zero = graph_.Word(0);
    for (const auto [offset, end] : loop_.limits) {
      Inst* first = FirstIndex(offset);
      Inst* room = Emit(kSubtract, {Wide(end), first});
      SetTripCountIf(kLess, room, trip_count_, room);
      SetTripCountIf(kLess, first, zero, zero);
    }
    SetTripCountIf(kLess, trip_count_, zero, zero);
    Inst* lane_bytes = graph_.Word(loop_.kernel.lane_bytes);
    Few<Inst*> inputs;
    for (const VectorPlan::Stream& stream : loop_.streams) {
      Inst* offset = Emit(kAdd, {Emit(kMultiply, {FirstIndex(stream.offset), lane_bytes}),
                                 graph_.Word(stream.access->number)});
      inputs.push_back(Emit(kAdd, {stream.access->base(), offset}));
    }
    GuardAgainstOverlap(inputs);
    trip_count_ = Emit(kAnd, {trip_count_, graph_.Word(-vector_bytes_ / loop_.kernel.lane_bytes)});
    inputs.push_back(Emit(kMultiply, {trip_count_, lane_bytes}));
    inputs.insert(inputs.end(), loop_.invariants.begin(), loop_.invariants.end());
    Inst* call = Emit(kCall, {}, Rep::kNone);
    call->inputs = inputs;
    call->number = std::ssize(inputs);
    call->callee = graph_.Keep({.convention = Callee::Convention::kKernel, .kernel = loop_.kernel});
  }

  Graph& graph_;
  const VectorPlan& loop_;
  const int64_t vector_bytes_ = graph_.target.vector_bytes;
  Inst* start_;
  Block* block_ = nullptr;
  Inst* trip_count_ = nullptr;  // For the kernel, as an int64.
};

}  // namespace

bool Vectorize(Graph& graph) {
  std::vector<Block*> order;
  for (Block* block : graph.blocks) {
    if (block->IsLoopHeader() && graph.target.vector_bytes > 0) {
      if (const std::optional<VectorPlan> plan = PlanVectors(graph, block))
        Rewriter(graph, *plan).Run(block, order);
    }
    order.push_back(block);
  }
  return std::exchange(graph.blocks, order) != order;
}

}  // namespace fw::jit
