// Compiles what the interpreter finds hot. Types are static, so there is no deoptimisation.
// Where no code can be made, the interpreter goes on.

#pragma once

#include <chrono>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "runtime/vm/interpreter.h"

namespace fw::jit {

struct Options {
  bool is_eager = false;
  bool writes_perf_map = false;  // /tmp/perf-PID.map, where `perf` looks for names.

  // After how many calls of a function, or iterations of a loop, it is first considered.
  [[nodiscard]] int32_t threshold() const { return is_eager ? 1 : 150; }
};

// It is the interpreter's compiler for as long as it lives, and costs nothing until something is
// hot.
class Jit final : private vm::Compiler {
 public:
  explicit Jit(Options options);
  ~Jit();
  Jit(const Jit&) = delete;
  Jit& operator=(const Jit&) = delete;

  // The SSA form and the machine code that `function` would have, were it hot now.
  std::string Describe(Function& function);

 private:
  struct Pipeline;
  using Clock = std::chrono::steady_clock;

  void Compile(Function& function, HotSpot& spot, const Slot* frame) override;
  void Forget(Program& program) override;
  bool HasPatienceFor(HotSpot& entry);
  int32_t RunsToWait(HotSpot& spot);
  void Install(Function& function, HotSpot& spot, const Slot* frame, int depth);
  Pipeline& pipeline();

  Options options_;
  std::vector<HotSpot*> waiting_;  // The functions that were left to get a fuller profile.
  bool has_lost_patience_ = false;
  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace fw::jit
