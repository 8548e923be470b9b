// Escape analysis, with scalar replacement and allocation sinking. An object that is filled in once
// is kept as the values of its fields, through phis too. It is made only where it escapes.
//
//     sum = {x: 0};  loop { sum = {x: sum.x + 1} };  return sum
//     =>   x = 0;  loop { x = x + 1 };  return {x: x}
//
// Any use but reading a field is an escape, even a later store. Nothing may use the object after
// that, since only the copy would see a change. Objects that meet in a phi must be of one type.

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "runtime/jit/passes.h"

namespace fw::jit {
namespace {

using enum Opcode;

// A pointer into one of the objects of a web.
struct Pointer {
  const Inst* allocation = nullptr;  // Any of them.
  int64_t offset = 0;

  [[nodiscard]] bool IsLike(const Pointer& other) const {
    return other.allocation != nullptr && offset == other.offset &&
           allocation->layout == other.allocation->layout &&
           allocation->number == other.allocation->number;
  }
};

struct Use {
  Inst* user;
  size_t input;
  Block* block;     // For a phi, the predecessor.
  size_t position;  // In that block.

  [[nodiscard]] Inst*& value() const { return user->inputs[input]; }
};

// Allocations that phis join, and all that is done with them.
struct Web {
  std::vector<Use> uses;
  std::vector<Use> loads;
  std::vector<Use> escapes;
  std::map<int64_t, const Inst*> fields;  // By offset, some store to it.
  double saving = 0;                      // In allocations.
  bool is_regular = true;                 // All accesses at an offset are of one kind.
};

bool IsOfOneKind(const Inst* a, const Inst* b) {
  return a->access_rep() == b->access_rep() && a->width == b->width;
}

class Escapes {
 public:
  explicit Escapes(Graph& graph)
      : graph_(graph),
        pointers_(graph.value_count()),
        leaders_(graph.value_count()),
        positions_(graph.value_count()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  bool Run() {
    FindPointers();
    for (Block* block : graph_.blocks) FindUses(block);
    bool has_changed = false;
    for (const auto& [leader, web] : webs_) {
      if (!CanReplace(web)) continue;
      for (const Use& load : web.loads)
        load.user->replacement = FieldOf(load.value(), OffsetOf(load.user), load.user->rep);
      for (const Use& escape : web.escapes) Materialize(web, escape);
      has_changed = true;
    }
    return has_changed;
  }

 private:
  [[nodiscard]] bool IsPointer(const Inst* value) const {
    return value->id < pointers_.size() && pointers_[value->id].allocation != nullptr;
  }

  [[nodiscard]] int64_t OffsetOf(const Inst* access) const {
    return pointers_[access->base()->id].offset + access->number;
  }

  uint32_t LeaderOf(uint32_t id) {
    while (leaders_[id] != id) id = leaders_[id] = leaders_[leaders_[id]];
    return id;
  }

  // A phi is taken to be like its first input, until another shows that it is not.
  void FindPointers() {
    std::vector<const Inst*> derived;
    for (const Block* block : graph_.blocks) {
      block->ForEachInst([&](const Inst* inst) {
        if (inst->Is(kAllocate)) pointers_[inst->id] = {inst};
        if ((!inst->Is(kPhi) && (!inst->Is(kAddress) || inst->index() != nullptr)) ||
            !IsPointer(inst->inputs[0]))
          return;
        pointers_[inst->id] = pointers_[inst->inputs[0]->id];
        if (inst->Is(kAddress)) pointers_[inst->id].offset += inst->number;
        derived.push_back(inst);
      });
    }
    const auto is_refuted = [&](const Inst* inst) {
      const bool holds = std::ranges::all_of(inst->inputs, [&](const Inst* input) {
        return inst->Is(kPhi) ? pointers_[inst->id].IsLike(pointers_[input->id]) : IsPointer(input);
      });
      if (!holds) pointers_[inst->id] = {};
      return !holds;
    };
    while (std::erase_if(derived, is_refuted) > 0) {
    }
    for (const Inst* inst : derived) {
      for (const Inst* input : inst->inputs) leaders_[LeaderOf(input->id)] = LeaderOf(inst->id);
    }
  }

  void FindUses(Block* block) {
    std::vector<const Inst*>
        unfinished;  // Objects that nothing has done anything with but fill in.
    for (size_t position = 0; position < block->insts.size(); ++position) {
      Inst* inst = block->insts[position];
      positions_[inst->id] = position + 1;
      if (inst->Is(kAllocate)) {
        unfinished.push_back(inst);
        webs_[LeaderOf(inst->id)].saving += block->frequency;
      }
      for (size_t input = 0; input < inst->inputs.size(); ++input) {
        if (IsPointer(inst->inputs[input])) NoteUse({inst, input, block, position + 1}, unfinished);
      }
    }
    for (const Block* next : block->successors) {
      for (Inst* phi : next->phis) {
        const Use use{phi, next->PositionOf(block), block, block->insts.size()};
        if (IsPointer(use.value())) NoteUse(use, unfinished);
      }
    }
  }

  void NoteUse(const Use& use, std::vector<const Inst*>& unfinished) {
    const Inst* user = use.user;
    const uint32_t leader = LeaderOf(use.value()->id);
    Web& web = webs_[leader];
    const bool compares = user->Is(kCheck) || user->Is(kBranch) || user->Is(kCompare);
    if (compares && user->inputs[1]->IsConstant(0)) {
      use.value() = graph_.Word(1);  // It is never null.
      return;
    }
    const bool is_field = (user->Is(kLoad) || user->Is(kStore)) &&
                          use.input == user->base_position() && user->index() == nullptr;
    if (is_field && user->Is(kStore) && std::ranges::count(unfinished, use.value()) > 0) {
      web.is_regular &= IsOfOneKind(web.fields.emplace(user->number, user).first->second, user);
      initial_stores_[{use.value(), user->number}] = user;
      return;
    }
    web.uses.push_back(use);
    if (IsPointer(user)) return;
    std::erase_if(unfinished, [&](const Inst* object) { return LeaderOf(object->id) == leader; });
    if (is_field && user->Is(kLoad)) return web.loads.push_back(use);
    constexpr double kMargin = 1.25;  // Frequencies are estimates, and each copy takes code.
    web.saving -= kMargin * use.block->frequency;
    web.escapes.push_back(use);
  }

  [[nodiscard]] bool CanReplace(const Web& web) const {
    constexpr size_t kMaxCopiedFields = 48;
    const auto matches_store = [&](const Use& load) {
      const auto field = web.fields.find(OffsetOf(load.user));
      return field == web.fields.end() || IsOfOneKind(field->second, load.user);
    };
    return web.is_regular && web.saving > 0 && !(web.loads.empty() && web.escapes.empty()) &&
           web.escapes.size() * (web.fields.size() + 1) <= kMaxCopiedFields &&
           std::ranges::all_of(web.loads, matches_store) &&
           (web.escapes.empty() || std::ranges::none_of(web.uses, [&](const Use& use) {
              return MayFollowEscape(web, use);
            }));
  }

  // Walks back from the use to where its pointer was defined.
  [[nodiscard]] bool MayFollowEscape(const Web& web, const Use& use) const {
    const Inst* value = use.value();
    std::vector<bool> is_visited(graph_.blocks.size());
    Few<std::pair<const Block*, size_t>> pending = {{use.block, use.position}};
    for (bool is_first = true; !pending.empty(); is_first = false) {
      const auto [block, end] = pending.back();
      pending.pop_back();
      const size_t start = block == value->block ? positions_[value->id] : 0;
      for (const Use& escape : web.escapes) {
        const bool is_itself = is_first && &escape.value() == &use.value();
        if (escape.block == block && escape.position > start && escape.position <= end &&
            !is_itself)
          return true;
      }
      if (block == value->block) continue;
      for (const Block* from : block->predecessors) {
        if (!is_visited[from->index]) pending.emplace_back(from, SIZE_MAX);
        is_visited[from->index] = true;
      }
    }
    return false;
  }

  Inst* FieldOf(const Inst* pointer, int64_t offset, Rep rep) {
    if (pointer->Is(kAddress)) return FieldOf(pointer->base(), offset, rep);
    if (pointer->Is(kAllocate)) {
      const auto store = initial_stores_.find({pointer, offset});
      if (store != initial_stores_.end()) return store->second->inputs[0];
      return offset == 0 && rep == Rep::kI64 ? graph_.Pointer(pointer->layout)
                                             : graph_.Constant(rep, 0);
    }
    Inst*& phi = field_phis_[{pointer, offset, rep}];
    if (phi == nullptr) {
      phi = graph_.NewPhi(pointer->block, rep);
      for (const Inst* input : pointer->inputs) {
        Inst* value = FieldOf(input, offset, rep);
        phi->inputs.push_back(value);
      }
    }
    return phi;
  }

  void Materialize(const Web& web, const Use& escape) {
    std::vector<Inst*>& insts = escape.block->insts;
    const Inst* before = escape.user->Is(kPhi) ? insts.back() : escape.user;
    const auto insert = [&](Inst* inst) {
      inst->block = escape.block;
      return *insts.insert(std::ranges::find(insts, before), inst);
    };
    const auto [allocation, offset] = pointers_[escape.value()->id];
    Inst* copy = insert(graph_.Clone(allocation));
    for (const auto [field, store] : web.fields) {
      insert(graph_.Clone(store))->inputs = {FieldOf(escape.value(), field, store->access_rep()),
                                             copy};
    }
    if (offset != 0) {
      copy = insert(graph_.New(kAddress, Rep::kI64, {copy}));
      copy->number = offset;
      copy->is_never_null = true;
    }
    escape.value() = copy;
  }

  Graph& graph_;
  std::vector<Pointer> pointers_;  // These three are by value.
  std::vector<uint32_t> leaders_;  // A union-find forest of the webs.
  std::vector<size_t> positions_;  // In its block: from 1, or 0 for a phi.
  std::map<uint32_t, Web> webs_;
  std::map<std::pair<const Inst*, int64_t>, const Inst*> initial_stores_;
  std::map<std::tuple<const Inst*, int64_t, Rep>, Inst*> field_phis_;
};

}  // namespace

// Taking an object apart frees those that it held, for the next round.
bool SinkAllocations(Graph& graph) {
  constexpr int kMaxRounds = 3;
  const bool allocates = std::ranges::any_of(graph.blocks, [](const Block* block) {
    return std::ranges::count(block->insts, kAllocate, &Inst::op) > 0;
  });
  for (int round = 0; allocates && round < kMaxRounds && Escapes(graph).Run(); ++round) {
    CleanUp(graph);
    NumberValues(graph);
    CleanUp(graph);
  }
  return allocates;
}

}  // namespace fw::jit
