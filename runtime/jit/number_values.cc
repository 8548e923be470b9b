// Global value numbering, with redundant-load elimination and store-to-load forwarding. A pure
// instruction is replaced by an equal one that dominates it. A load is replaced by the value last
// loaded from or stored to its address, unless a store or call in between may alias it (effects.h).
//
//     Store v1 p [8]                      Store v1 p [8]
//     v2 = Load p [8]               =>    v3 = Add v1 1
//     v3 = Add v2 1
//
// A peeled iteration dominates its loop, so this also hoists loop invariants, and a field that the
// loop changes is carried in a phi. It never removes or moves a store.

#include <algorithm>
#include <span>
#include <unordered_map>

#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

constexpr size_t kMaxKnown = 48;

// Records that `value` is now at the address of a Load or a Store, or is a removable Call's result.
struct Known {
  const Inst* access;
  Inst* value;
};
using Memory = std::vector<Known>;

bool IsAtFixedOffset(const Inst* access) {
  return !access->Is(kCall) && access->index() == nullptr;
}
bool IsIn(const Inst* access, const Regions& regions) {
  return regions[static_cast<size_t>(access->region)];
}

const void* QuestionOf(const Inst* call) {
  return call->callee->answers != nullptr ? call->callee->answers : call->callee->address;
}

bool SameAccess(const Inst* a, const Inst* b) {
  if (a->Is(kCall) || b->Is(kCall))
    return a->op == b->op && QuestionOf(a) == QuestionOf(b) && a->inputs == b->inputs;
  return a->IsSamePlace(b);
}

// The two accesses are to one region, and so are of the same size.
bool CannotAlias(const Inst* a, const Inst* b) {
  if (a->Is(kCall)) return false;
  const Inst* x = a->base();
  const Inst* y = b->base();
  if (IsAtFixedOffset(a) && IsAtFixedOffset(b)) {
    if (x == y) return a->number != b->number;
    if (x->IsConstant() && y->IsConstant()) return x->number + a->number != y->number + b->number;
  }
  // Nothing that was there before an object was made can point into it.
  const auto is_newer = [](const Inst* object, const Inst* other) {
    return object->Is(kCell) ||
           (object->Is(kAllocate) && (other->IsConstant() || other->id < object->id));
  };
  return x != y && (is_newer(x, y) || is_newer(y, x));
}

Inst* Find(const Memory& memory, const Inst* access) {
  const auto found = std::ranges::find_if(
      memory, [&](const Known& known) { return SameAccess(known.access, access); });
  return found != memory.end() ? found->value : nullptr;
}

void Remember(Memory& memory, Known known) {
  if (memory.size() == kMaxKnown) memory.erase(memory.begin());
  memory.push_back(known);
}

// What a loop may change anywhere, and outside its cold blocks.
struct LoopSummary {
  Regions changes;
  Regions frequent_changes;
  std::vector<const Inst*> stores;
  bool is_simple = true;  // It has no inner loop, and no call in its header.
};

LoopSummary Summarize(const Graph& graph, const Block* header) {
  LoopSummary loop;
  for (const Block* block : graph.BlocksOfLoop(header)) {
    loop.is_simple &= block == header || !block->IsLoopHeader();
    for (const Inst* inst : block->insts) {
      if (!inst->Is(kStore) && !inst->Is(kCall)) continue;
      if (inst->Is(kStore)) loop.stores.push_back(inst);
      loop.changes |= ChangesOf(inst);
      if (block->is_cold) continue;
      loop.frequent_changes |= ChangesOf(inst);
      loop.is_simple &= !inst->Is(kCall) || block != header;
    }
  }
  return loop;
}

class Numbering {
 public:
  explicit Numbering(Graph& graph) : graph_(graph), at_end_(graph.blocks.size()) {}

  void Run() {
    for (Block* block : graph_.blocks) {
      // Branches are folded on the way, so that a path which is never taken makes it forget
      // nothing.
      if (block->index > 0 && !block->IsEntered()) {
        while (!block->successors.empty()) Graph::Unlink(block, block->successors.back());
        continue;
      }
      for (Inst* phi : block->phis) {
        UpdateInputs(phi);
        if (phi->inputs.size() == 1) phi->replacement = phi->inputs[0];
      }
      memory_ = block->IsLoopHeader() ? EnterLoop(block) : Join(block);
      std::erase_if(block->insts, [&](Inst* inst) { return !Simplify(inst); });
      FoldTerminator(graph_, block);
      at_end_[block->index] = std::move(memory_);
    }
    for (const auto& [access, phi] : carried_) {
      if (!phi->block->IsLoopHeader()) continue;
      Block* latch = phi->block->predecessors[1];
      Inst* value = Find(at_end_[latch->index], access);
      phi->inputs[1] = value != nullptr ? value : Reload(latch, access);
    }
  }

 private:
  Inst* Reload(Block* block, const Inst* access) {
    Inst* load = graph_.New(kLoad, access->access_rep(), {access->base(), access->index()});
    Graph::Append(block,
                  load->SetAccess(access->region, access->number, access->scale, access->width));
    return load;
  }

  // What a cold predecessor has lost is reloaded there, so that the hot ones keep it.
  Memory Join(Block* block) {
    const auto& predecessors = block->predecessors;
    if (predecessors.size() <= 1)
      return predecessors.empty() ? Memory() : at_end_[predecessors[0]->index];
    const Block* hot = *std::ranges::min_element(predecessors, {}, &Block::is_cold);
    Memory joined;
    for (const auto [access, value] : at_end_[hot->index]) {
      Few<Inst*> values;
      for (const Block* from : predecessors) {
        values.push_back(from == hot ? value : Find(at_end_[from->index], access));
        const bool can_reload = from->is_cold && !hot->is_cold && !access->Is(kCall) &&
                                IsAvailable(access->base(), block) &&
                                IsAvailable(access->index(), block);
        if (values.back() == nullptr && !can_reload) values.clear();
        if (values.empty()) break;
      }
      if (values.empty()) continue;
      for (size_t i = 0; i < predecessors.size(); ++i) {
        if (values[i] == nullptr) values[i] = Reload(predecessors[i], access);
      }
      const bool are_same = std::ranges::count(values, value) == std::ssize(values);
      joined.push_back({access, are_same ? value : graph_.NewPhi(block, value->rep)});
      if (!are_same) joined.back().value->inputs = values;
    }
    return joined;
  }

  static bool IsAvailable(const Inst* value, const Block* block) {
    return value == nullptr || value->block == nullptr || value->block->Dominates(block);
  }

  // An address that the loop changes only in cold blocks, or by storing to it, gets a phi.
  Memory EnterLoop(Block* header) {
    const LoopSummary loop = Summarize(graph_, header);
    Memory inside;
    for (const auto [access, value] : at_end_[header->predecessors[0]->index]) {
      const auto is_its_store = [&](const Inst* store) {
        return store->region == access->region && store->number == access->number &&
               IsAtFixedOffset(store) &&
               (!Current(store->base())->IsConstant() || Current(store->base()) == access->base());
      };
      if (!IsIn(access, loop.changes)) {
        inside.push_back({access, value});
      } else if (IsAtFixedOffset(access) && loop.is_simple &&
                 (!IsIn(access, loop.frequent_changes) ||
                  std::ranges::any_of(loop.stores, is_its_store))) {
        Inst* phi = graph_.NewPhi(header, value->rep);
        phi->inputs = {value, value};  // The second is set at the end.
        phi->region = access->region;
        carried_.push_back(inside.emplace_back(access, phi));
      }
    }
    return inside;
  }

  // Gives false if `inst` is redundant.
  bool Simplify(Inst* inst) {
    UpdateInputs(inst);
    Inst* same = inst->Is(kCopy) ? inst->inputs[0] : Fold(graph_, inst);
    if (same == inst && inst->IsPure()) same = Number(inst);
    if (same == inst && inst->Is(kLoad) && inst->region != Region::kVolatile)
      same = Recall(inst, inst);
    if (inst->Is(kResult) && reading_call_ != nullptr) same = Recall(reading_call_, inst);
    const bool reads =
        inst->Is(kCall) && (inst->callee->is_removable || inst->callee->answers != nullptr);
    reading_call_ = reads ? inst : nullptr;
    if (inst->Is(kStore) || inst->Is(kCall)) Forget(inst);
    if (inst->Is(kStore)) Remember(memory_, {inst, inst->inputs[0]});
    if (same != inst) inst->replacement = same;
    return same == inst;
  }

  Inst* Recall(const Inst* access, Inst* otherwise) {
    if (Inst* known = Find(memory_, access)) return known;
    Remember(memory_, {access, otherwise});
    return otherwise;
  }

  void Forget(const Inst* writer) {
    const Regions changes = ChangesOf(writer);
    if (changes.none()) return;
    std::erase_if(memory_, [&](const Known& known) {
      return IsIn(known.access, changes) &&
             !(writer->Is(kStore) && CannotAlias(known.access, writer));
    });
  }

  Inst* Number(Inst* inst) {
    uint64_t hash = static_cast<uint64_t>(inst->op) + inst->number * 64;
    for (const Inst* input : inst->inputs) hash = hash * 1'000'003 + input->id;
    const auto [first, last] = pure_.equal_range(hash);
    for (auto each = first; each != last; ++each) {
      const Inst* other = each->second;
      if (other->op == inst->op && other->rep == inst->rep && other->inputs == inst->inputs &&
          other->number == inst->number && other->scale == inst->scale &&
          other->condition == inst->condition && (other->IsChecked() || !inst->IsChecked()) &&
          other->block->Dominates(inst->block)) {
        return each->second;
      }
    }
    return pure_.emplace(hash, inst)->second;
  }

  Graph& graph_;
  std::unordered_multimap<uint64_t, Inst*> pure_;
  Memory memory_;
  std::vector<Memory> at_end_;
  std::vector<Known> carried_;
  const Inst* reading_call_ = nullptr;  // If it is the instruction just before.
};

}  // namespace

bool NumberValues(Graph& graph) {
  Numbering(graph).Run();
  return true;
}

}  // namespace fw::jit
