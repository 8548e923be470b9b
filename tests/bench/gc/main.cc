// The collector's speed and pauses with no VM in the way. Give it the name of one workload.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <random>
#include <string_view>

#include "gc/collector.h"
#include "gc/heap.h"

namespace fw::gc {
namespace {

using Clock = std::chrono::steady_clock;

struct Tree : Cell {
  int64_t value;
  Tree* left;
  Tree* right;
};
constexpr std::array kTreeRuns{Run{.offset = sizeof(int64_t), .count = 2}};
constexpr Layout kTree{.element_size = sizeof(Tree) - sizeof(Cell), .runs = kTreeRuns};
constexpr std::array kArrayRuns{Run{}};
constexpr Layout kArray{.runs = kArrayRuns};

class NativeStack final : public RootSource {
 public:
  explicit NativeStack(const void* end) : end_(static_cast<const Word*>(end)) {}
  void ReportRoots(Tracer& tracer) override { tracer.Scan({tracer.stack_pointer(), end_}); }

 private:
  const Word* end_;
};

double Milliseconds(Clock::duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

Tree* NewTree(int64_t value, Tree* left, Tree* right) {
  auto* tree = static_cast<Tree*>(Allocate(&kTree, sizeof(Tree)));
  tree->value = value;
  tree->left = left;
  tree->right = right;
  return tree;
}

Tree* Build(int depth, int64_t value) {
  if (depth == 0) return NewTree(value, nullptr, nullptr);
  return NewTree(value, Build(depth - 1, value + 1), Build(depth - 1, value + 2));
}

int64_t Sum(const Tree* tree) {
  return tree->value + (tree->left == nullptr ? 0 : Sum(tree->left) + Sum(tree->right));
}

// Short-lived trees beside a long-lived one.
void Trees() {
  const Tree* long_lived = Build(16, 1);
  int64_t total = 0;
  for (int depth = 4, trees = 1 << 19; depth <= 16; depth += 4, trees /= 16) {
    for (int i = 0; i < trees; ++i) total += Sum(Build(depth, i));
  }
  fmt::print("sum {}\n", total + Sum(long_lived));
}

// Ten million live cells, replaced at random.
void Replace() {
  constexpr size_t kCells = 10'000'000;
  auto** cells = reinterpret_cast<Tree**>(Allocate(&kArray, (kCells + 1) * sizeof(Word)) + 1);
  for (size_t i = 0; i < kCells; ++i) Store(&cells[i], Build(0, 0));
  std::minstd_rand random;
  Clock::duration longest{};
  for (size_t batch = 0; batch < 2 * kCells / 100; ++batch) {
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < 100; ++i) Store(&cells[random() % kCells], Build(0, 0));
    longest = std::max(longest, Clock::now() - start);
  }
  fmt::print("longest stall {:.3f} ms\n", Milliseconds(longest));
}

// Cells that die at once.
void Garbage() {
  for (int i = 0; i < 200'000'000; ++i) NewTree(i, nullptr, nullptr);
}

void Start() {
  for (size_t bytes = kGranule; bytes <= 4 * kGranule; bytes += kGranule) Allocate(&kArray, bytes);
}

struct Workload {
  std::string_view name;
  void (*run)();
};
constexpr std::array kWorkloads{
    Workload{.name = "start", .run = Start},
    Workload{.name = "garbage", .run = Garbage},
    Workload{.name = "trees", .run = Trees},
    Workload{.name = "replace", .run = Replace},
};

void Measure(const Workload& workload) {
  const Clock::time_point start = Clock::now();
  Heap heap({});
  NativeStack stack(__builtin_frame_address(0));
  heap.AddRoots(&stack);
  workload.run();
  const Clock::duration time = Clock::now() - start;

  const Statistics s = GetStatistics();
  fmt::print("{:.3f} ms, {:.1f} of them in {} minor and {} major cycles\n", Milliseconds(time),
             Milliseconds(s.total_pause), s.minor_cycles, s.major_cycles);
  fmt::print("pauses: median {:.3f} ms, 99% {:.3f} ms, longest {:.3f} ms\n",
             Milliseconds(s.median_pause), Milliseconds(s.p99_pause),
             Milliseconds(s.longest_pause));
  fmt::print("allocated {} MiB, peak heap {} MiB\n", s.allocated_bytes >> 20,
             s.peak_heap_bytes >> 20);
}

}  // namespace
}  // namespace fw::gc

int main(int argc, char** argv) {
  for (const auto& workload : fw::gc::kWorkloads) {
    if (argc != 2 || workload.name != argv[1]) continue;
    fw::gc::Measure(workload);
    return 0;
  }
  fmt::print(stderr, "usage: gc start|garbage|trees|replace\n");
  return 2;
}
