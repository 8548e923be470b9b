#include "runtime/jit/jit.h"

#include <fcntl.h>
#include <unistd.h>

#include "runtime/jit/backend.h"
#include "runtime/jit/builder.h"
#include "runtime/jit/passes.h"
#include "runtime/jit/runtime.h"
#include "runtime/vm/state.h"

namespace fw::jit {

#if !defined(__x86_64__) && !defined(__aarch64__)
std::unique_ptr<Backend> Backend::Create(bool /*is_for_perf*/) { return nullptr; }
#endif

struct Jit::Pipeline {
  std::unique_ptr<Graph> Optimized(const Unit& unit, bool has_profile) {
    if (backend == nullptr) return nullptr;
    std::unique_ptr<Graph> graph =
        Build(unit, {backend->target(), code_arena, effects, has_profile});
    if (graph != nullptr) Optimize(*graph);
    return graph;
  }

  std::unique_ptr<Backend> backend;
  Clock::time_point start = Clock::now();
  Clock::duration spent{};
  Arena code_arena;
  EffectAnalysis effects;
};

namespace {

std::vector<Function*> CalleesOf(const Graph& graph) {
  std::vector<Function*> callees;
  for (const Block* block : graph.blocks) {
    for (const Inst* inst : block->insts) {
      if (inst->Is(Opcode::kCall) && inst->callee->convention == Callee::Convention::kScript &&
          inst->callee->function != nullptr)
        callees.push_back(inst->callee->function);
    }
  }
  return callees;
}

void AddToPerfMap(const MachineCode& code, const Function& function, const HotSpot& spot) {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file < 0) return;
  for (const std::span<const std::byte> part : {code.bytes.usual, code.bytes.cold}) {
    WriteAll(file, fmt::format("{:x} {:x} {}{} {}\n", reinterpret_cast<uintptr_t>(part.data()),
                               part.size(), function.name, spot.is_loop() ? " loop" : "",
                               function.source->Place(function.places[spot.start])));
  }
  close(file);
}

}  // namespace

Jit::Jit(Options options) : options_(options) { vm::state.compiler = this; }

Jit::~Jit() { vm::state.compiler = nullptr; }

Jit::Pipeline& Jit::pipeline() {
  if (pipeline_ == nullptr)
    pipeline_ = std::make_unique<Pipeline>(Backend::Create(options_.writes_perf_map));
  return *pipeline_;
}

// Once too many functions are waiting, none waits any longer.
bool Jit::HasPatienceFor(HotSpot& entry) {
  constexpr size_t kMaxWaiting = 100;
  if (has_lost_patience_) return false;
  waiting_.push_back(&entry);
  has_lost_patience_ = waiting_.size() > kMaxWaiting;
  if (!has_lost_patience_) return true;
  for (HotSpot* each : waiting_) each->countdown = std::min(each->countdown, 1);
  return false;
}

// Compiling a function costs about as much as interpreting its first calls, so it is due then. A
// fuller profile gives better code, and is worth the wait unless there are many such functions.
int32_t Jit::RunsToWait(HotSpot& spot) {
  constexpr int32_t kFullProfile = 1500;
  if (options_.is_eager) return 0;
  if (spot.runs < kFullProfile - 1 && (spot.is_loop() || HasPatienceFor(spot)))
    return kFullProfile - static_cast<int32_t>(spot.runs);
  // A script with much code that is only just hot must not spend all its time compiling.
  constexpr int32_t kRunsBetweenTries = 20;
  constexpr auto kFreeTime = std::chrono::microseconds(1500);
  const Pipeline& stages = pipeline();
  const Clock::duration budget = kFreeTime + (Clock::now() - stages.start) * 7 / 8;
  return stages.spent > budget ? kRunsBetweenTries : 0;
}

void Jit::Compile(Function& function, HotSpot& spot, const Slot* frame) try {
  spot.countdown = RunsToWait(spot);
  if (spot.countdown > 0) return;
  const Clock::time_point start = Clock::now();
  Install(function, spot, frame, 0);
  pipeline().spent += Clock::now() - start;
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the interpreter goes on.
}

void Jit::Install(Function& function, HotSpot& spot, const Slot* frame, int depth) {
  constexpr int kMaxDepth = 4;
  spot.countdown = 0;
  const std::unique_ptr<Graph> graph =
      pipeline().Optimized({function, spot.is_loop() ? &spot : nullptr, frame}, true);
  if (graph == nullptr) return;
  // Callees that are as hot go first, so that they can be called directly.
  for (Function* callee : depth < kMaxDepth ? CalleesOf(*graph) : std::vector<Function*>()) {
    HotSpot* entry = EntryOf(*callee);
    if (entry != nullptr && entry->countdown > 0 && entry->runs > spot.runs / 2)
      Install(*callee, *entry, nullptr, depth + 1);
  }
  const std::optional<MachineCode> code =
      pipeline().backend->Generate(*graph, spot.is_loop() ? nullptr : &function, nullptr);
  if (!code) return;
  spot.code = code->from_interpreter;
  if (!spot.is_loop()) function.machine_code = code->from_compiled;
  if (options_.writes_perf_map) AddToPerfMap(*code, function, spot);
}

void Jit::Forget(Program& program) {
  if (pipeline_ == nullptr) return;
  [[maybe_unused]] static Pipeline* inherited;  // Freeing it would wipe the parent's code.
  inherited = pipeline_.release();
  for (Function& function : program.functions) {
    function.machine_code = 0;
    for (const bytecode::Instruction& instruction : function.code) {
      if (instruction.op() != bytecode::Op::kHot) continue;
      instruction.wide<HotSpot*>()->code = nullptr;
      instruction.wide<HotSpot*>()->countdown = 1;
    }
  }
}

std::string Jit::Describe(Function& function) {
  const std::unique_ptr<Graph> graph = pipeline().Optimized({function, nullptr, nullptr}, false);
  std::string listing = graph != nullptr ? "SSA:\n" + graph->Describe() + "machine code:\n" : "";
  return graph != nullptr && pipeline().backend->Generate(*graph, &function, &listing)
             ? listing
             : "not compiled\n";
}

}  // namespace fw::jit
