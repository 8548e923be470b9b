// Loop vectorisation. It puts a Kernel, planned by vector_plan.cc, before each simple counting
// loop. The kernel runs the iterations that fill whole vectors and cannot fail. The scalar loop
// runs the rest, and so raises any error at the right iteration.
//
//     for var i := 0 to 99 { a[i] = b[i] + 1 }
//
// With 8 lanes the kernel does 0 to 95, and the loop 96 to 99. The kernel does fewer if a list is
// too short or a lane overflows, and none if `a` and `b` lie less than a vector apart.

#include <bit>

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
  Rewriter(Graph& graph, const VectorPlan& loop) : graph_(graph), loop_(loop) {}

  void Run(Block* header, std::vector<Block*>& order) {
    Block* entry = block_ = header->predecessors[0];
    CountTrips();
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
    Inst* reached = Result(0, Rep::kI64);
    if (loop_.carried != nullptr) Resume(join, loop_.carried, Result(1, loop_.carried->rep));
    Inst* done = Emit(kTruncate, {Emit(kShiftRight, {reached, lane_shift_})}, Rep::kI32);
    Resume(join, counter_.phi, Emit(kAdd, {counter_.start(), done}, Rep::kI32));
    counter_.ExpectIterations(lanes_ / 2);
  }

 private:
  Inst* Emit(Opcode op, std::initializer_list<Inst*> inputs, Rep rep = Rep::kI64,
             Condition condition = {}) {
    Inst* inst = graph_.New(op, rep, inputs);
    inst->condition = condition;
    return AppendFolded(graph_, block_, inst);
  }

  Inst* Result(int64_t position, Rep rep) {
    Inst* result = graph_.New(kResult, rep);
    result->number = position;
    Graph::Append(block_, result);
    return result;
  }

  void Resume(Block* join, Inst* phi, Inst* after_kernel) {
    Inst* joined = graph_.NewPhi(join, phi->rep);
    joined->inputs = {after_kernel, phi->inputs[0]};
    phi->inputs[0] = joined;
  }

  // What an invariant or the shifted counter is in the first iteration, as an int64.
  Inst* First(Inst* value) {
    if (value == counter_.phi) return First(counter_.start());
    if (IsInvariant(value, counter_.phi->block)) return Emit(kSignExtend, {value});
    return Emit(value->op, {First(value->inputs[0]), First(value->inputs[1])});
  }

  // It leaves out the last iteration, since the scalar loop always runs once.
  void CountTrips() {
    const Test bound = *counter_.bound;
    Inst* first = First(counter_.phi);
    Inst* end = First(bound.right);
    Inst* span = counter_.rises() ? Emit(kSubtract, {end, first}) : Emit(kSubtract, {first, end});
    trip_count_ = Emit(kAdd, {span, graph_.Word(Holds(bound.condition.comparison, 0, 0) ? 0 : -1)});
  }

  void SetTripCountIf(Condition condition, Inst* left, Inst* right, Inst* replacement) {
    trip_count_ = Emit(kSelect, {left, right, replacement, trip_count_}, Rep::kI64, condition);
  }

  void KeepWithinLimits() {
    Inst* zero = graph_.Word(0);
    for (const auto [index, end] : loop_.limits) {
      Inst* first = First(index);
      Inst* last = First(end);
      Inst* room =
          counter_.rises() ? Emit(kSubtract, {last, first}) : Emit(kAdd, {first, graph_.Word(1)});
      SetTripCountIf(kLess, room, trip_count_, room);
      counter_.rises() ? SetTripCountIf(kLess, first, zero, zero)
                       : SetTripCountIf(kGreaterEqual, first, last, zero);
    }
    SetTripCountIf(kLess, trip_count_, zero, zero);
  }

  // A store must be to the very element that another access is to, or a whole vector away.
  void GuardAgainstOverlap(const Few<Inst*>& addresses) {
    for (size_t i = 0; i < addresses.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        const Inst* a = loop_.streams[i];
        const Inst* b = loop_.streams[j];
        if (a->IsSamePlace(b) || (!a->Is(kStore) && !b->Is(kStore))) continue;
        Inst* distance = Emit(kSubtract, {addresses[i], addresses[j]});
        SetTripCountIf(kBelow, Emit(kAdd, {distance, graph_.Word(vector_bytes_ - 1)}),
                       graph_.Word(2 * vector_bytes_ - 1), graph_.Word(0));
      }
    }
  }

  void CallKernel() {
    KeepWithinLimits();
    const int64_t to_lowest_lane = counter_.rises() ? 0 : loop_.kernel.lane_bytes - vector_bytes_;
    Few<Inst*> inputs;
    for (const Inst* stream : loop_.streams) {
      Inst* offset = Emit(kAdd, {Emit(kShiftLeft, {First(stream->index()), lane_shift_}),
                                 graph_.Word(stream->number + to_lowest_lane)});
      inputs.push_back(Emit(kAdd, {stream->base(), offset}));
    }
    GuardAgainstOverlap(inputs);
    inputs.push_back(Emit(kMultiply, {Emit(kAnd, {trip_count_, graph_.Word(-lanes_)}),
                                      graph_.Word(counter_.step * loop_.kernel.lane_bytes)}));
    inputs.insert(inputs.end(), loop_.invariants.begin(), loop_.invariants.end());
    Inst* call = Emit(kCall, {}, Rep::kNone);
    call->inputs = inputs;
    call->number = std::ssize(inputs);
    call->callee = graph_.Keep({.convention = Callee::Convention::kKernel, .kernel = loop_.kernel});
  }

  Graph& graph_;
  const VectorPlan& loop_;
  const Counter& counter_ = loop_.counter;
  const int64_t vector_bytes_ = graph_.target.vector_bytes;
  const int lanes_ = static_cast<int>(vector_bytes_) / loop_.kernel.lane_bytes;
  Inst* lane_shift_ = graph_.Word(std::countr_zero<uint32_t>(loop_.kernel.lane_bytes));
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
