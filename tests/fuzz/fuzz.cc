// Usage: fuzz TARGET [LIBFUZZER_OPTIONS...] FOLDER...
//
// kTargets names the targets. A script is one too: it brings `fuzz`, and gives `fuzz::run` a
// function of the input. A run-time error in that is a finding.

#include <fcntl.h>
#include <re2/re2.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <sstream>
#include <vector>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/libraries/lock.h"
#include "runtime/bytecode/verifier.h"
#include "runtime/codegen/codegen.h"
#include "runtime/frontend/analyzer.h"
#include "runtime/frontend/rename.h"
#include "runtime/io/lifetime.h"
#include "runtime/jit/jit.h"
#include "runtime/sched/scheduler.h"
#include "runtime/sema/linter.h"
#include "runtime/syntax/format.h"
#include "runtime/syntax/lexer.h"
#include "runtime/vm/machine.h"
#include "stdlib/modules.h"
#include "tests/fuzz/driver.h"

namespace fw::fuzz {
namespace {

const re2::LazyRE2 kWayOut = {R"(["`]/|\.\.|file:|%2|\\u00[2-7]|\\/)", RE2::Latin1};

constexpr const char* kInputPath = "/nonexistent/input.fw";

std::span<char*> driver_arguments;

void Drive(const std::function<void(std::string_view)>& target) {
  fuzz::Drive(static_cast<int>(driver_arguments.size()), driver_arguments.data(), target);
}

// So that a `bring` reads none of this machine's files.
bool MayReachOutside(std::string_view text) {
  return RE2::PartialMatch({text.data(), text.size()}, *kWayOut);
}

// Whatever the text, it is refused with diagnostics, or else gets its warnings and compiles to
// sound bytecode and on to machine code.
void CompileSource(std::string_view text) {
  if (MayReachOutside(text)) return;
  TypeTable types;
  frontend::Analyzer analyzer(types, stdlib::Modules(), frontend::StandardCode::kUsed);
  Diagnostics diagnostics;
  sema::Unit& unit = analyzer.Parse({kInputPath, std::string(text)});
  sema::Linter linter(unit);
  analyzer.Check(unit, diagnostics);
  const typed::Program typed = analyzer.Finish(unit);
  if (!diagnostics.Render(false).empty()) return;
  const Diagnostics warnings = linter.Finish([](const Source& /*source*/) { return false; });
  if (warnings.Render(false).empty() != (warnings.count() == 0)) Found("a warning is not shown");
  vm::Machine machine(types, {});
  jit::Jit jit({});
  codegen::Linker(machine.program(), {.hot_threshold = 1}).Generate(typed);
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

std::string ErrorsIn(frontend::Overlay& files) {
  frontend::Analysis analysis(files, stdlib::Modules());
  analysis.Check(kInputPath);
  return analysis.errors.Render(false);
}

// A rename checks only the code that it may affect, so here all of it is checked again.
void RenameAt(const Source& source, uint32_t offset) {
  frontend::Overlay files;
  files.Put(kInputPath, std::string(source.text()));
  frontend::Search search(files, stdlib::Modules(), kInputPath, offset);
  try {
    frontend::TryRename(search, "renamed", files);
  } catch (const frontend::RenameRefused&) {
    return;
  }
  if (search.analysis().errors.count() > 0) return;
  if (const std::string errors = ErrorsIn(files); !errors.empty()) Found(errors);
}

void RenameSomeNames(std::string_view text) {
  constexpr size_t kTries = 6;
  if (MayReachOutside(text)) return;
  const Source source(kInputPath, std::string(text));
  Diagnostics ignored;
  std::vector<syntax::Token> names = syntax::Lex(source, {}, ignored).tokens;
  std::erase_if(names, [](auto token) { return token.kind != syntax::TokenKind::kIdentifier; });
  for (size_t i = 0; i < names.size(); i += 1 + names.size() / kTries)
    RenameAt(source, names[i].span.begin);
}

void RewriteLock(std::string_view text) {
  using cmd::libraries::LockText;
  using cmd::libraries::ParseLock;
  std::string written;
  try {
    written = LockText(ParseLock({"input.lock", std::string(text)}));
  } catch (const std::runtime_error& error) {
    if (!std::string_view(error.what()).starts_with("input.lock: ")) Found(error.what());
    return;
  }
  if (LockText(ParseLock({"written.lock", written})) != written) Found("a lock is not stable");
}

// Each line is a message, and is framed unless it has a header of its own.
void ServeEditor(std::string_view lines) {
  if (MayReachOutside(lines)) return;
  std::string input = "Content-Length: 2\r\n\r\n{}";
  std::istringstream stream{std::string(lines)};
  for (std::string line; std::getline(stream, line);) {
    input += line.starts_with("Content")
                 ? line
                 : fmt::format("Content-Length: {}\r\n\r\n{}", line.size(), line);
  }
  stdin = fmemopen(input.data(), input.size(), "r");
  try {
    cmd::ServeLanguage();
  } catch (const cmd::UsageError&) {  // NOLINT(bugprone-empty-catch): bad framing ends a session.
  }
  std::fclose(stdin);
}

const std::map<std::string_view, void (*)(std::string_view)> kTargets = {
    {"source", CompileSource},
    {"format", FormatTwice},
    {"rename", RenameSomeNames},
    {"lock", RewriteLock},
    {"lsp", ServeEditor}};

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
  frontend::Analyzer analyzer(types, modules);
  vm::Machine machine(types, {});
  Diagnostics diagnostics;
  const typed::Program typed = analyzer.Analyze(ReadSource(path), diagnostics);
  if (diagnostics.count() > 0) Found(diagnostics.Render(false));
  machine.Run(codegen::Linker(machine.program(), {}).Generate(typed));
  Found("the script ended");
}

}  // namespace
}  // namespace fw::fuzz

// libFuzzer exits from inside a task, where the leak check cannot see the thread's own stack.
extern "C" int __lsan_is_turned_off() { return fw::sched::Current() != nullptr ? 1 : 0; }

int main(int argc, char** argv) {
  using namespace fw::fuzz;  // NOLINT(google-build-using-namespace): it is this file's own.
  if (argc < 3) Found("usage: fuzz TARGET FOLDER...");
  fw::io::StartProcess();
  driver_arguments = {argv + 1, argv + argc};
  const std::string_view target = argv[1];
  if (target.ends_with(".fw")) RunScript(argv[1]);
  if (!kTargets.contains(target)) Found("there is no such target");
  if (target == "lsp") dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  Drive(kTargets.at(target));
}
