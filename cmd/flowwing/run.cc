// `flowwing run`

#include <filesystem>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/run/instrument.h"
#include "cmd/flowwing/run/profile.h"
#include "cmd/flowwing/run/trace.h"
#include "cmd/flowwing/session.h"
#include "cmd/flowwing/watch.h"
#include "runtime/io/workers.h"
#include "runtime/object/heap.h"
#include "runtime/sched/virtual_time.h"

namespace fw::cmd {
namespace {

void PrintCollectorStatistics() {
  const heap::Statistics stats = heap::GetStatistics();
  const auto ms = [](std::chrono::nanoseconds time) {
    return static_cast<double>(time.count()) / 1e6;
  };
  const auto mib = [](size_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
  Complain(
      fmt::format("collections: {} minor, {} major\n"
                  "pauses: {}, total {:.3f} ms, median {:.3f} ms, 99th percentile {:.3f} ms, "
                  "longest {:.3f} ms\n"
                  "heap: {:.1f} MiB allocated in all, {:.1f} MiB live, {:.1f} MiB held, {:.1f} MiB "
                  "at its peak\n",
                  stats.minor_cycles, stats.major_cycles, stats.pauses, ms(stats.total_pause),
                  ms(stats.median_pause), ms(stats.p99_pause), ms(stats.longest_pause),
                  mib(stats.allocated_bytes), mib(stats.live_bytes), mib(stats.heap_bytes),
                  mib(stats.peak_heap_bytes)));
}

// For code that has no file, the working directory.
std::string DirectoryOf(const Source& script) {
  std::error_code ignored;
  return std::filesystem::absolute(script.name(), ignored).lexically_normal().parent_path();
}

int RunOnce(const RunOptions& options) {
  const std::string name = options.script.empty() ? "<code>" : options.script;
  Source source = options.code ? Source(name, *options.code) : ReadSource(name);
  if (options.workers > 0) {
    // Errors are reported once, and each worker then makes a heap and code of its own.
    Session trial;
    trial.UseLibraries(options.libraries);
    if (!trial.Compile(source)) return kScriptError;
  }
  if (options.workers > 0) io::ForkWorkers(options.workers);
  heap::Options heap = HeapOptions(options);
  if (options.virtual_time) sched::UseVirtualTime();
  if (!options.trace.empty()) StartTrace(options.trace, heap);
  Instrument* const instrument = options.instrument;
  Session session(
      heap,
      {.is_profiled = !options.profile.empty(),
       .probing = instrument != nullptr ? instrument->probing() : codegen::Probing::kNone},
      JitOptions(options));
  session.UseLibraries(options.libraries);
  vm::Machine& machine = session.machine();
  machine.script_directory = DirectoryOf(source);
  machine.arguments = options.arguments;
  machine.arguments.insert(machine.arguments.begin(), source.name());
  if (options.gc_stats) machine.at_exit = PrintCollectorStatistics;
  Diagnostics diagnostics;
  const typed::Program typed = session.analyzer().Analyze(std::move(source), diagnostics);
  if (instrument == nullptr) session.analyzer().DropSyntax();
  if (options.must_read_arguments && !session.ReadsArguments(typed, diagnostics))
    return kArgumentsUnread;
  const std::optional<std::vector<Function*>> top_levels = session.Generate(typed, diagnostics);
  if (top_levels) {
    if (instrument != nullptr) instrument->AttachToAllProcesses(session);
    session.PrepareWorkers(*top_levels);
    if (instrument != nullptr) instrument->AttachToMainProcess(session);
  }
  if (!options.profile.empty()) StartProfile(options.profile, machine.arguments[0]);
  machine.requires_jit = top_levels && IsSwitchedOn("FW_REQUIRE_JIT");
  if (machine.requires_jit) unsetenv("FW_REQUIRE_JIT");  // Child processes need not compile.
  const int status = top_levels ? machine.Run(*top_levels) : kScriptError;
  if (options.has_finished != nullptr) *options.has_finished = true;
  machine.Exit(status);
}

}  // namespace

int Run(const RunOptions& options) {
  if (!options.watches) return RunOnce(options);
  if (options.code || options.script == "-") throw UsageError("--watch needs a script in a file");
  ReadSource(options.script);  // A wrong path is reported now, and not waited for.
  return Watch({[&] { return std::vector<std::filesystem::path>{options.script}; }},
               [&] { return RunOnce(options); });
}

}  // namespace fw::cmd
