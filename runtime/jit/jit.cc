#include "runtime/jit/jit.h"

#include <fcntl.h>
#include <unistd.h>

#include "runtime/jit/backend.h"
#include "runtime/jit/builder.h"
#include "runtime/jit/passes.h"
#include "runtime/jit/runtime.h"
#include "runtime/vm/state.h"

namespace fw::jit {

#ifndef __x86_64__
std::unique_ptr<Backend> Backend::Create(bool /*is_for_perf*/) { return nullptr; }
#endif

struct Jit::Pipeline {
  std::optional<MachineCode> Translate(const Unit& unit, int32_t threshold, std::string* listing) {
    if (backend == nullptr) return std::nullopt;
    const std::unique_ptr<Graph> graph =
        Build(unit, {backend->target(), code_arena, effects, threshold});
    if (graph == nullptr) return std::nullopt;
    Optimize(*graph);
    if (listing != nullptr) *listing += "SSA:\n" + graph->Describe() + "machine code:\n";
    return backend->Generate(*graph, unit.loop == nullptr ? &unit.function : nullptr, listing);
  }

  std::unique_ptr<Backend> backend;
  Clock::time_point start = Clock::now();
  Clock::duration spent{};
  Arena code_arena;
  EffectAnalysis effects;
};

namespace {

void AddToPerfMap(const MachineCode& code, const Function& function, const HotSpot& spot) {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file < 0) return;
  WriteAll(file, fmt::format("{:x} {:x} {}{} {}\n", reinterpret_cast<uintptr_t>(code.bytes.data()),
                             code.bytes.size(), function.name, spot.is_loop() ? " loop" : "",
                             function.source->Place(function.places[spot.start])));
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

void Jit::Compile(Function& function, HotSpot& spot, const Slot* frame) try {
  // A script with much code that is only just hot must not spend its time compiling.
  constexpr auto kFreeTime = std::chrono::microseconds(1500);
  Pipeline& stages = pipeline();  // Before reading the clock, which must not precede its start.
  const Clock::time_point now = Clock::now();
  if (!options_.is_eager && stages.spent > kFreeTime + (now - stages.start) / 4) {
    spot.countdown = options_.threshold() - 1;
    return;
  }
  const std::optional<MachineCode> code = stages.Translate(
      {function, spot.is_loop() ? &spot : nullptr, frame}, options_.threshold(), nullptr);
  stages.spent += Clock::now() - now;
  if (!code) return;
  spot.code = code->from_interpreter;
  if (!spot.is_loop()) function.machine_code = code->from_compiled;
  if (options_.writes_perf_map) AddToPerfMap(*code, function, spot);
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the interpreter goes on.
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
  std::string listing;
  return pipeline().Translate({function, nullptr, nullptr}, 0, &listing) ? listing
                                                                         : "not compiled\n";
}

}  // namespace fw::jit
