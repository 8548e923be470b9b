// Usage: fuzz source|format|SCRIPT [LIBFUZZER_OPTIONS...] FOLDER...
//
// A script is a target too: it brings `fuzz`, and gives `fuzz::run` a function of the input. A
// run-time error in that is a finding.

#include <vector>

#include "runtime/bytecode/verifier.h"
#include "runtime/codegen/codegen.h"
#include "runtime/io/lifetime.h"
#include "runtime/jit/jit.h"
#include "runtime/sched/scheduler.h"
#include "runtime/sema/analyzer.h"
#include "runtime/syntax/format.h"
#include "runtime/vm/machine.h"
#include "stdlib/modules.h"
#include "tests/fuzz/driver.h"

namespace fw::fuzz {
namespace {

std::span<char*> driver_arguments;

void Drive(const std::function<void(std::string_view)>& target) {
  fuzz::Drive(static_cast<int>(driver_arguments.size()), driver_arguments.data(), target);
}

// Whatever the text, it is refused with diagnostics, or else compiles to sound bytecode and on to
// machine code.
void CompileSource(std::string_view text) {
  // So that a `bring` reads none of this machine's files.
  if (text.find("\"/") != std::string_view::npos || text.find("..") != std::string_view::npos)
    return;
  const Source source("/nonexistent/input.fw", std::string(text));
  TypeTable types;
  sema::Analyzer analyzer(types, stdlib::Modules());
  Diagnostics diagnostics;
  const typed::Program typed = analyzer.Analyze(source, diagnostics, sema::StandardCode::kUsed);
  if (!diagnostics.Render(false).empty()) return;
  vm::Machine machine(types, {});
  jit::Jit jit({});
  codegen::Generate(typed, machine.program(), {.hot_threshold = 1});
  for (Function& function : machine.program().functions) {
    if (const std::optional<std::string> flaw = bytecode::Verify(function)) Found(*flaw);
    if (!function.source->is_standard()) jit.Describe(function);
  }
}

void FormatTwice(std::string_view text) {
  Diagnostics diagnostics;
  const Source source("input.fw", std::string(text));
  const std::optional<std::string> once = syntax::Format(source, diagnostics);
  if (once && syntax::Format({"input.fw", *once}, diagnostics) != once)
    Found("formatting is not stable");
}

void RunFromScript(Context& cx, Callback<void(Str)> target) {
  Drive([&](std::string_view input) {
    if (Result<> ran = target(cx, Str::From(input)); !ran.ok()) {
      cx.Report(*ran.TakeFault());
      Found("the script failed");
    }
  });
  cx.Exit(0);
}

[[noreturn]] void RunScript(const char* path) {
  std::vector<StandardModule> modules(stdlib::Modules().begin(), stdlib::Modules().end());
  modules.push_back({"fuzz", [] { return std::string_view("module [fuzz]\n"); },
                     [](Module& m) { m.Def<RunFromScript>("run", {"target"}); }});
  TypeTable types;
  sema::Analyzer analyzer(types, modules);
  vm::Machine machine(types, {});
  Diagnostics diagnostics;
  const typed::Program typed = analyzer.Analyze(ReadSource(path), diagnostics);
  if (diagnostics.count() > 0) Found(diagnostics.Render(false));
  machine.Run(codegen::Generate(typed, machine.program(), {}));
  Found("the script ended");
}

}  // namespace
}  // namespace fw::fuzz

// libFuzzer exits from inside a task, where the leak check cannot see the thread's own stack.
extern "C" int __lsan_is_turned_off() { return fw::sched::Current() != nullptr ? 1 : 0; }

int main(int argc, char** argv) {
  using namespace fw::fuzz;  // NOLINT(google-build-using-namespace): it is this file's own.
  if (argc < 3) Found("usage: fuzz source|format|SCRIPT FOLDER...");
  fw::io::StartProcess();
  driver_arguments = {argv + 1, argv + argc};
  const std::string_view target = argv[1];
  if (target != "source" && target != "format") RunScript(argv[1]);
  Drive(target == "source" ? CompileSource : FormatTwice);
}
