// Keeps in a register the element that one iteration stores and the next one loads, so that a
// recurrence does not wait for memory.
//
//     loop { a[i] = a[i - 1] + b[i] }   =>   loop { last = last + b[i];  a[i] = last }
//
// The first value comes from the peeled iteration. It gives up if anything else in the loop may
// change such an element.

#include <algorithm>
#include <ranges>
#include <span>

#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

// Where an access is, with the constant part of its index moved into the offset.
struct Element {
  Element(const Inst* access, const Inst* from_index, int64_t steps = 0)
      : base(access->base()), index(from_index), scale(access->scale) {
    for (; index != nullptr && index->Is(kAdd) && index->inputs[1]->IsConstant();
         index = index->inputs[0])
      steps += static_cast<int32_t>(index->inputs[1]->number);
    if (index != nullptr && index->IsConstant()) steps += std::exchange(index, nullptr)->number;
    offset = access->number + steps * (1 << scale);
    if (index == nullptr) scale = 0;
  }
  explicit Element(const Inst* access) : Element(access, access->index()) {}
  bool operator==(const Element&) const = default;

  const Inst* base;
  const Inst* index;
  uint8_t scale;
  int64_t offset;
};

class Recurrence {
 public:
  Recurrence(Graph& graph, Block* header, Inst* load)
      : graph_(graph), header_(header), load_(load) {}

  void Carry() {
    const Element element(load_);
    const Inst* counter = element.index;
    if (counter == nullptr || !counter->Is(kPhi) || counter->block != header_ ||
        counter->rep != Rep::kI32 ||
        (element.base->block != nullptr && element.base->block->index >= header_->index))
      return;
    const int64_t steps = (element.offset - load_->number) >> load_->scale;
    const Element next(load_, counter->inputs[1], steps);
    if (next.index != counter || next == element || !IsOnlyChangeInLoop(next)) return;
    Inst* first = ValueAtEnd(header_->predecessors[0], {load_, counter->inputs[0], steps});
    Inst* later = first != nullptr ? ValueAtEnd(header_->predecessors[1], next) : nullptr;
    if (later == nullptr) return;
    load_->replacement = graph_.NewPhi(header_, load_->rep);
    load_->replacement->inputs = {first, later};
  }

 private:
  [[nodiscard]] bool MayChange(const Inst* inst) const {
    return (inst->Is(kStore) || inst->Is(kCall)) &&
           ChangesOf(inst)[static_cast<size_t>(load_->region)];
  }

  [[nodiscard]] bool Stores(const Inst* inst, const Element& element) const {
    return inst->Is(kStore) && inst->region == load_->region && Element(inst) == element;
  }

  [[nodiscard]] bool IsOnlyChangeInLoop(const Element& element) const {
    return std::ranges::all_of(graph_.BlocksOfLoop(header_), [&](const Block* block) {
      return std::ranges::all_of(block->insts, [&](const Inst* inst) {
        return !MayChange(inst) || Stores(inst, element);
      });
    });
  }

  // What every path to there has last stored in `element`, or null.
  Inst* ValueAtEnd(Block* block, const Element& element) {
    for (const Inst* inst : std::views::reverse(block->insts)) {
      if (MayChange(inst)) return Stores(inst, element) ? inst->inputs[0] : nullptr;
    }
    if (--blocks_left_ < 0 || block->predecessors.empty() || block->IsLoopHeader()) return nullptr;
    Few<Inst*> values;
    for (Block* from : block->predecessors) {
      if (values.emplace_back(ValueAtEnd(from, element)) == nullptr) return nullptr;
    }
    if (values.size() == 1) return values[0];
    Inst* phi = graph_.NewPhi(block, load_->rep);
    phi->inputs = values;
    return phi;
  }

  Graph& graph_;
  Block* header_;
  Inst* load_;
  int blocks_left_ = 32;  // To search.
};

}  // namespace

bool CarryRecurrences(Graph& graph) {
  const size_t values = graph.value_count();
  for (const Block* block : graph.blocks) {
    if (block->loop == nullptr || block->is_cold) continue;
    for (Inst* inst : block->insts) {
      if (inst->Is(kLoad) && inst->index() != nullptr && inst->region != Region::kStringBytes)
        Recurrence(graph, block->loop, inst).Carry();
    }
  }
  return graph.value_count() > values;
}

}  // namespace fw::jit
