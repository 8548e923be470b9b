// What the collector's tests share: a few layouts, exact roots, and a way to see cells die.

#pragma once

#include <gtest/gtest.h>

#include <array>
#include <deque>
#include <vector>

#include "gc/collector.h"
#include "gc/heap.h"
#include "gc/page.h"

namespace fw::gc {

inline constexpr Layout kBytes;
inline constexpr std::array kOneReference{Run{}};
inline constexpr Layout kReferences{.runs = kOneReference};

struct Node : Cell {
  Word value;
  Node* left;
  Node* right;
};
inline constexpr std::array kNodeRuns{Run{.offset = sizeof(Word), .count = 2}};
inline constexpr Layout kNode{.element_size = sizeof(Node) - sizeof(Cell), .runs = kNodeRuns};

inline Node* NewNode(Word value = 0) {
  auto* node = static_cast<Node*>(Allocate(&kNode, sizeof(Node)));
  node->value = value;
  return node;
}

inline Word AddressOf(const void* pointer) { return reinterpret_cast<Word>(pointer); }
inline Word* SlotsOf(Cell* cell) { return reinterpret_cast<Word*>(cell + 1); }

inline void CollectYoung() {
  StartCollection(Scope::kYoung);
  ContinueCollection(SIZE_MAX);
}

// A heap whose only roots are `roots`. The stack is not scanned, so what dies is certain.
class TestHeap final : private RootSource {
 public:
  explicit TestHeap(Options options = {}) : heap_(options) { heap_.AddRoots(this); }

  template <class T>
  T* Keep(T* cell) {
    roots.push_back(AddressOf(cell));
    return cell;
  }

  // The result becomes true when `cell` dies.
  const bool& Watch(const Cell* cell) {
    bool& dead = deaths_.emplace_back(false);
    AddFinalizer(cell, [](void* flag) { *static_cast<bool*>(flag) = true; }, &dead);
    return dead;
  }

  Heap& heap() { return heap_; }

  std::vector<Word> roots;

 private:
  void ReportRoots(Tracer& tracer) override { tracer.Scan(roots); }

  std::deque<bool> deaths_;
  Heap heap_;
};

}  // namespace fw::gc
