// Rewrites pairs of instructions of which the first has no other use.
//
// Reassociation makes the operand that is ready last go in last, which shortens the chain that each
// iteration of a loop must wait for. It takes wrapping sums, bitwise operations, minima and maxima.
//
//     last = min(min(a, last + 1), b)   =>   last = min(min(a, b), last + 1)
//
// And a byte that is loaded only to be masked is loaded as unsigned.

#include <algorithm>

#include "runtime/jit/associative.h"
#include "runtime/jit/counter.h"
#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

void ReplaceOperand(Inst* inst, Inst* old, Inst* replacement) {
  std::ranges::replace(inst->inputs, old, replacement);
}

// A counter runs ahead of everything else, and what another phi held is an iteration older.
bool IsReadyEarly(Inst* phi) {
  const Inst* next = phi->inputs[1];
  return Counter::Of(phi) || (next->Is(kPhi) && next->block == phi->block);
}

class Combiner {
 public:
  explicit Combiner(Graph& graph)
      : graph_(graph), uses_(graph.CountUses()), delays_(graph.value_count()) {}

  bool Run() {
    bool has_changed = false;
    for (Block* block : graph_.blocks) {
      for (Inst* phi : block->phis) {
        if (block->IsLoopHeader()) {
          delays_[phi->id] = IsReadyEarly(phi) ? 0 : 1;
        } else {
          NoteDelay(phi);
        }
      }
      for (size_t position = 0; position < block->insts.size(); ++position) {
        Inst* inst = block->insts[position];
        has_changed |= NarrowLoad(inst);
        if (block->loop != nullptr) Reassociate(inst, position);
        NoteDelay(inst);
      }
    }
    return has_changed;
  }

 private:
  // How many steps after the start of an iteration it is ready, or 0 if it need not wait for the
  // iteration before.
  [[nodiscard]] int DelayOf(const Inst* value, const Block* user) const {
    return user->loop == nullptr || IsInvariant(value, user->loop) ? 0 : delays_[value->id];
  }

  void NoteDelay(const Inst* inst) {
    int latest = 0;
    for (const Inst* input : inst->inputs) latest = std::max(latest, DelayOf(input, inst->block));
    delays_[inst->id] = latest > 0 ? latest + 1 : 0;
  }

  bool NarrowLoad(Inst* mask) {
    if (!mask->Is(kAnd) || !mask->inputs[1]->IsConstant(UINT8_MAX)) return false;
    Inst* load = mask->inputs[0];
    if (!load->Is(kLoad) || load->width != Width::kSignedByte || uses_[load->id] > 1) return false;
    load->width = Width::kUnsignedByte;
    mask->replacement = load;
    return true;
  }

  void Reassociate(Inst* outer, size_t position) {
    const Operator operation = OperatorOf(outer);
    if (operation == Operator::kNone) return;
    Block* block = outer->block;
    const auto later_of = [&](const Inst* inst) {
      return DelayOf(inst->inputs[0], block) >= DelayOf(inst->inputs[1], block) ? 0 : 1;
    };
    Inst* inner = outer->inputs[later_of(outer)];
    Inst* early = outer->inputs[1 - later_of(outer)];
    if (inner->block != block || inner->replacement != nullptr || OperatorOf(inner) != operation ||
        uses_[inner->id] != std::ranges::count(outer->inputs, inner) || early->IsConstant())
      return;
    Inst* late = inner->inputs[later_of(inner)];
    const Inst* other = inner->inputs[1 - later_of(inner)];
    if (DelayOf(late, block) <= DelayOf(early, block) || other == early || other == late) return;
    ReplaceOperand(inner, late, early);
    ReplaceOperand(outer, early, late);
    const auto end = block->insts.begin() + static_cast<ptrdiff_t>(position);
    const auto from = std::find(block->insts.begin(), end, inner);
    std::rotate(from, from + 1, end);
    Reassociate(inner, position - 1);
    NoteDelay(inner);
  }

  Graph& graph_;
  std::vector<uint32_t> uses_;  // These two are by value.
  std::vector<int> delays_;
};

}  // namespace

bool Combine(Graph& graph) { return Combiner(graph).Run(); }

}  // namespace fw::jit
