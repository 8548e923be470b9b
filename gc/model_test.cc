// Mutates a random graph between steps of the collector, and compares it with a model.

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

#include "gc/testing.h"

namespace fw::gc {
namespace {

enum class Omit : uint8_t { kNothing, kCard, kLog, kRangeCards, kRangeLog };

class Graph {
 public:
  Graph(Options options, uint32_t seed, Omit omit = Omit::kNothing)
      : random_(seed), omit_(omit), heap_(options) {
    heap_.roots.resize(root_ids_.size());
  }

  // False as soon as the heap and the model disagree.
  bool Play(int moves) {
    for (int move = 0; move < moves; ++move) {
      Mutate();
      if (Below(4) == 0) StepCollector();
      if (!Agrees()) return false;
    }
    Collect();
    return Agrees() && Reachable().size() == CountUndead();
  }

 private:
  using Id = size_t;  // 0 is null.

  struct Vertex {
    Cell* cell = nullptr;
    const bool* dead = nullptr;
    std::vector<Id> edges;
  };

  size_t Below(size_t bound) { return random_() % bound; }

  // Any of the forms that a reference can take.
  Word ReferenceTo(Id id) {
    if (id == 0) return Below(2) == 0 ? 0 : ~Word{0} << Below(64);
    const Vertex& vertex = vertices_[id];
    if (Below(2) == 0)
      return Pack(vertex.cell) | (kLeafBelow + Below((size_t{1} << kPackedShift) - kLeafBelow));
    return AddressOf(vertex.cell) + Below(sizeof(Cell) + vertex.edges.size() * sizeof(Word));
  }

  Id Wander() {
    Id id = root_ids_[Below(root_ids_.size())];
    for (size_t steps = Below(6); id != 0 && steps > 0; --steps) {
      const Id next = vertices_[id].edges[PickSlot(id)];
      if (next != 0) id = next;
    }
    return id;
  }

  // A few slots, spread over the cell, so that walks find what was stored.
  size_t PickSlot(Id id) { return (vertices_[id].edges.size() - 1) * Below(4) / 3; }

  Id NewVertex() {
    const size_t slots = Below(40) != 0 ? 2 + Below(6) : 60 + Below(2500);
    Cell* cell = Allocate(&kReferences, sizeof(Cell) + slots * sizeof(Word));
    vertices_.push_back({cell, &heap_.Watch(cell), std::vector<Id>(slots)});
    return vertices_.size() - 1;
  }

  void SetRoot(Id id) { SetRoot(Below(root_ids_.size()), id); }

  void SetRoot(size_t index, Id id) {
    root_ids_[index] = id;
    heap_.roots[index] = ReferenceTo(id);
  }

  void SetEdge(Id from, size_t index, Id to) {
    Word* slot = SlotsOf(vertices_[from].cell) + index;
    Barrier(Omit::kCard, Omit::kLog, {slot, 1}, [&] { WillWrite(slot); });
    *slot = ReferenceTo(to);
    vertices_[from].edges[index] = to;
  }

  void CopyEdges(Id from, Id to) {
    const size_t count = std::min(vertices_[from].edges.size(), vertices_[to].edges.size());
    Word* slots = SlotsOf(vertices_[to].cell);
    Barrier(Omit::kRangeCards, Omit::kRangeLog, {slots, count},
            [&] { WillWrite(slots, count * sizeof(Word)); });
    std::memcpy(slots, SlotsOf(vertices_[from].cell), count * sizeof(Word));
    std::copy_n(vertices_[from].edges.begin(), count, vertices_[to].edges.begin());
  }

  // Runs a barrier, less the half that this graph omits.
  void Barrier(Omit cards, Omit log, std::span<const Word> slots, auto barrier) {
    if (omit_ == cards) return ScanBeforeChange(slots);
    const bool marking = fast.marking;
    if (omit_ == log) fast.marking = false;
    barrier();
    fast.marking = marking;
  }

  void Mutate() {
    const Id subject = Wander();
    if (subject == 0) return SetRoot(NewVertex());
    const size_t slot = PickSlot(subject);
    const Id other = Wander();
    switch (Below(20)) {
      case 0: return SetRoot(subject);
      case 1: return SetEdge(subject, slot, other);
      case 2:
        if (vertices_[subject].edges[slot] != 0) SetRoot(vertices_[subject].edges[slot]);
        return SetEdge(subject, slot, 0);
      case 3:
        if (other == 0 || other == subject) return;
        SetRoot(vertices_[subject].edges[slot]);
        return CopyEdges(other, subject);
      case 4: return InsertByCopy(subject);
      default: return Insert(subject, slot);
    }
  }

  void Insert(Id parent, size_t slot) {
    const Id id = NewVertex();
    const Id child = vertices_[parent].edges[slot];
    vertices_[id].edges[0] = child;
    SlotsOf(vertices_[id].cell)[0] = ReferenceTo(child);  // The newest cell needs no barrier.
    SetEdge(parent, slot, id);
  }

  // Only the bulk move tells the collector that `parent` has a new child.
  void InsertByCopy(Id parent) {
    SetRoot(0, parent);
    const Id scratch = NewVertex();
    SetRoot(1, scratch);
    Insert(scratch, 0);
    CopyEdges(scratch, parent);
    SetRoot(1, parent);
  }

  void StepCollector() {
    if (!ContinueCollection(Below(2) == 0 ? 1 + Below(200) : Below(20'000))) {
      StartCollection(Below(3) == 0 ? Scope::kAll : Scope::kYoung);
    }
  }

  std::vector<Id> Reachable() const {
    std::vector<Id> found;
    std::vector<bool> seen(vertices_.size());
    const auto reach = [&](Id id) {
      if (id != 0 && !seen[id]) found.push_back(id);
      seen[id] = true;
    };
    std::ranges::for_each(root_ids_, reach);
    for (size_t next = 0; next < found.size();) {
      const std::vector<Id>& edges = vertices_[found[next++]].edges;
      for (const Id id : edges) {
        if (id != 0) reach(id);
      }
    }
    return found;
  }

  bool Agrees() {
    const size_t progress = GetStatistics().pauses;
    if (std::exchange(checked_progress_, progress) == progress) return true;
    return std::ranges::all_of(Reachable(), [&](Id id) { return IsIntact(vertices_[id]); });
  }

  bool IsIntact(const Vertex& vertex) const {
    if (*vertex.dead || vertex.cell->layout != &kReferences) return false;
    for (size_t i = 0; i < vertex.edges.size(); ++i) {
      if (vertex.edges[i] == 0) continue;
      const Vertex& target = vertices_[vertex.edges[i]];
      const size_t offset = OffsetOf(SlotsOf(vertex.cell)[i], fast.base);
      const size_t within = AddressOf(fast.base + offset) - AddressOf(target.cell);
      if (within >= sizeof(Cell) + target.edges.size() * sizeof(Word)) return false;
    }
    return true;
  }

  size_t CountUndead() const {
    return std::count_if(vertices_.begin() + 1, vertices_.end(),
                         [](const Vertex& vertex) { return !*vertex.dead; });
  }

  std::mt19937 random_;
  Omit omit_;
  TestHeap heap_;
  std::vector<Vertex> vertices_{1};
  std::array<Id, 32> root_ids_{};
  size_t checked_progress_ = 0;
};

constexpr uint32_t kSeeds = 20;
constexpr int kMoves = 3000;

TEST(Model, HeapAgreesWithIt) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    EXPECT_TRUE(Graph({.verify = true}, seed).Play(kMoves)) << "seed " << seed;
  }
}

TEST(Model, HeapAgreesWithItUnderStress) {
  for (uint32_t seed = 0; seed < kSeeds / 4; ++seed) {
    EXPECT_TRUE(Graph({.stress = true, .verify = true}, seed).Play(kMoves)) << "seed " << seed;
  }
}

bool EverySeedAgrees(Options options, Omit omit) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    if (!Graph(options, seed, omit).Play(kMoves)) return false;
  }
  return true;
}

class MissingBarrier : public testing::TestWithParam<Omit> {};

TEST_P(MissingBarrier, LosesACell) { EXPECT_FALSE(EverySeedAgrees({}, GetParam())); }

TEST_P(MissingBarrier, IsReportedByTheVerifier) {
  EXPECT_DEATH(EverySeedAgrees({.verify = true}, GetParam()), "missed barrier");
}

INSTANTIATE_TEST_SUITE_P(Model, MissingBarrier,
                         testing::Values(Omit::kCard, Omit::kLog, Omit::kRangeCards,
                                         Omit::kRangeLog));

}  // namespace
}  // namespace fw::gc
