#include "cmd/flowwing/session.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/bytecode/verifier.h"
#include "runtime/parallel/parallel.h"
#include "stdlib/modules.h"

namespace fw::cmd {
namespace {

// Whether there were any.
bool ComplainOf(const Diagnostics& diagnostics) {
  if (diagnostics.count() > 0) Complain(diagnostics.Render(UsesColour(STDERR_FILENO)));
  return diagnostics.count() > 0;
}

}  // namespace

Session::Session(heap::Options heap, codegen::Options code, std::optional<jit::Options> jit)
    : analyzer_(types_, stdlib::Modules(),
                IsSwitchedOn("FW_VERIFY") || code.may_grow() ? frontend::StandardCode::kAll
                                                             : frontend::StandardCode::kUsed),
      machine_(types_, heap),
      code_(machine_.program(),
            {jit ? jit->threshold() : 0, code.is_interactive, code.is_profiled, code.probing}),
      is_interactive_(code.is_interactive) {
  if (jit) jit_.emplace(*jit);
  if (code.probing != codegen::Probing::kNone) analyzer_.checker().PlaceProbes();
}

std::optional<std::vector<Function*>> Session::Compile(Source source) {
  Diagnostics diagnostics;
  return Generate(analyzer_.Analyze(std::move(source), diagnostics), diagnostics);
}

std::optional<std::vector<Function*>> Session::Generate(const typed::Program& typed,
                                                        const Diagnostics& diagnostics) {
  if (ComplainOf(diagnostics)) return std::nullopt;
  machine_.shares_success = !typed.writes_results && !is_interactive_;
  needs_workers_ = typed.needs_workers;
  std::vector<Function*> top_levels = code_.Generate(typed);
  Diagnostics unlinked;
  linker_.Link(machine_.program(), unlinked);
  if (ComplainOf(unlinked)) return std::nullopt;
  if (!IsSwitchedOn("FW_VERIFY")) return top_levels;
  for (const Function& function : machine_.program().functions) {
    if (const std::optional<std::string> flaw = bytecode::Verify(function)) {
      Complain("flowwing: bad bytecode in " + *flaw + "\n");
      std::abort();
    }
  }
  return top_levels;
}

bool Session::ReadsArguments(const typed::Program& typed, const Diagnostics& diagnostics) {
  constexpr std::string_view kReaders[] = {"sys::args", "sys::getArg", "sys::getArgCount",
                                           "cli::_arguments"};
  if (diagnostics.count() > 0) return false;
  code_.Generate(typed);
  return std::ranges::any_of(machine_.program().functions, [&](const Function& function) {
    return function.native != nullptr && std::ranges::count(kReaders, function.name) > 0;
  });
}

void Session::PrepareWorkers(std::span<Function* const> top_levels) {
  if (needs_workers_) parallel::Prepare(machine_, top_levels);
}

heap::Options HeapOptions(const RunOptions& options) {
  return {.max_bytes = options.max_heap_mib << 20,
          .stress = IsSwitchedOn("FW_GC_STRESS"),
          .verify = IsSwitchedOn("FW_VERIFY")};
}

std::optional<jit::Options> JitOptions(const RunOptions& options) {
  if (options.no_jit || !options.profile.empty()) return std::nullopt;
  return jit::Options{options.jit_eager, options.perf_map};
}

bool IsSwitchedOn(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && std::string_view(value) == "1";
}

void Complain(std::string_view text) { WriteAll(STDERR_FILENO, text); }

}  // namespace fw::cmd
