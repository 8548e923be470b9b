// `flowwing repl`. The prompt is the main task: it reads an entry, compiles it and runs it.

#include <re2/re2.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/completion.h"
#include "cmd/flowwing/doc/pages.h"
#include "cmd/flowwing/repl/input.h"
#include "cmd/flowwing/session.h"
#include "cmd/flowwing/task_log.h"
#include "runtime/frontend/entries.h"
#include "runtime/io/loop.h"
#include "runtime/sched/interrupts.h"
#include "runtime/syntax/parser.h"

namespace fw::cmd {
namespace {

constexpr std::string_view kHelp =
    R"(Type FlowWing code. An expression's value is printed, and any name can be declared again.
  :type EXPRESSION  Show its type, without running it
  :doc NAME         Show its signature and comment, or what a module holds
  :time CODE        Run it, and show how long that took
  :load FILE        Run a script, and keep what it declares
  :tasks            List the tasks in the background
  :help             Show this
  :quit             Leave, as Ctrl-D does
Tab completes, Ctrl-R searches the history, and Ctrl-C stops what is running.
)";

constexpr std::string_view kCommands[] = {":doc",   ":help", ":load", ":quit",
                                          ":tasks", ":time", ":type"};

// A command and what follows it, or no command and all the text.
std::pair<std::string, std::string> SplitCommand(const std::string& text) {
  static const RE2 kCommand(R"((?s)\s*(:\w*)\s*(.*))", RE2::Latin1);
  std::pair<std::string, std::string> parts;
  if (!RE2::FullMatch(text, kCommand, &parts.first, &parts.second)) parts.second = text;
  return parts;
}

std::string Trimmed(const std::string& text) {
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

// Whether the next line belongs to this entry.
bool IsUnfinished(const std::string& entry) {
  static const RE2 kGoesOn(R"(\s*(else\b|or\s+if\b|\.\w))", RE2::Latin1);
  const auto [command, code] = SplitCommand(entry);
  if (!command.empty() && command != ":time" && command != ":type") return false;
  Arena arena;
  Diagnostics ignored;
  const std::string_view typed_ahead = repl::PendingInput();
  re2::StringPiece pending(typed_ahead.data(), typed_ahead.size());
  return syntax::Parse({"", code}, arena, ignored).ends_early || RE2::Consume(&pending, kGoesOn);
}

constinit volatile std::sig_atomic_t is_interrupted = 0;  // By Ctrl-C.

class Repl {
 public:
  explicit Repl(const RunOptions& options)
      : session_(HeapOptions(options), {.is_interactive = true}, JitOptions(options)) {
    current_ = this;
    session_.UseLibraries(options.libraries);
    machine_.is_interactive = true;
    machine_.arguments = {"<repl>"};
    machine_.script_directory = std::filesystem::current_path();
    if (fw_uv_loop() == nullptr) throw UsageError("too many open files");
    input_ = is_terminal_
                 ? repl::OpenTerminal([this](std::string_view line) { return Choose(line); })
                 : repl::OpenPipe();
  }

  [[noreturn]] void Run() {
    if (is_terminal_) {
      Say("FlowWing. Type :help for help, and Ctrl-D to leave.\n");
      std::signal(SIGINT, [](int /*signal*/) {
        is_interrupted = 1;
        sched::is_poll_due = 1;
        fw_uv_wake();
      });
    }
    machine_.AddInterruptHandler(InterruptRunningCode);
    sched::AddIdleHook(DeliverInterrupt);
    sched::SetDeadlockHook(BreakDeadlock);
    if (sched::Run([] { current_->Prompt(); }, {}) == sched::Outcome::kOutOfMemory) {
      Report(*Fail("Out of memory.\nThere is no room for another task."));
    }
    machine_.Exit(has_failed_ && !is_terminal_ ? kScriptError : machine_.exit_status);
  }

 private:
  // Even if it is in deferred code.
  static void CancelEntry() {
    sched::SetShielded(current_->task_, false);
    sched::Cancel(current_->task_);
  }

  static Result<> InterruptRunningCode() {
    if (is_interrupted == 0) return {};
    is_interrupted = 0;
    return Fail("Interrupted.");
  }

  // When no code runs, the prompt's task is waiting.
  static bool DeliverInterrupt() {
    if (is_interrupted != 0 && current_->task_ != nullptr) {
      is_interrupted = 0;
      CancelEntry();
    }
    return false;
  }

  // Only the entry is ended: a later one may yet wake the other tasks.
  static void BreakDeadlock() {
    current_->is_deadlocked_ = true;
    CancelEntry();
    sched::SetDeadlockHook(BreakDeadlock);
  }

  // After piped input, the other tasks run to their end, as they do after a script.
  void Prompt() {
    task_ = sched::Current();
    sched::ReleaseTasks();
    while (!has_quit_) {
      const std::optional<std::string> entry = ReadEntry();
      if (!entry) break;
      try {
        Obey(*entry);
      } catch (const std::exception& error) {
        Refuse(error.what());
      }
    }
    task_ = nullptr;
    sched::SetDeadlockHook(nullptr);
    if (is_terminal_ || has_quit_) sched::Stop();
  }

  // Nothing at the end of the input. Ctrl-C drops what has been typed.
  std::optional<std::string> ReadEntry() {
    for (unfinished_.clear();;) {
      sched::Yield();  // Tasks that the last entry spawned start before the next one.
      is_interrupted = 0;
      sched::ClearCancellation();
      machine_.output.FlushQuietly();
      io::Expected<std::string> line = input_->ReadLine(unfinished_.empty() ? "fw> " : "... ");
      if (line.status() == io::kCancelled) {
        unfinished_.clear();
      } else if (!line.ok()) {
        if (line.status() != io::kEndOfInput)
          Refuse(fmt::format("cannot read the input: {}", line.status().reason()));
        return unfinished_.empty() ? std::nullopt : std::optional(unfinished_);
      } else if (!IsUnfinished(unfinished_.append(line.value()).append("\n"))) {
        return unfinished_;
      }
    }
  }

  void Obey(const std::string& entry) {
    const auto [command, rest] = SplitCommand(entry);
    if (command.empty()) {
      Enter(rest);
    } else if (command == ":doc") {
      ShowDocument(Trimmed(rest));
    } else if (command == ":help") {
      Say(kHelp);
    } else if (command == ":quit") {
      has_quit_ = true;
    } else if (command == ":tasks") {
      Say(tasks_.List());
    } else if (std::ranges::count(kCommands, command) == 0) {
      Refuse(fmt::format("there is no command {}; :help lists them", command));
    } else if (rest.empty()) {
      Refuse(fmt::format("{} needs something after it; see :help", command));
    } else if (command == ":load") {
      Load(Trimmed(rest));
    } else if (command == ":type") {
      ShowType(rest);
    } else {
      const int64_t start = sched::Now();
      if (Evaluate(NewEntry(rest), /*echoes=*/true))
        Say(fmt::format("{:.3f} ms\n", (sched::Now() - start) / 1e6));
    }
  }

  // A comment waits for the next entry, which it may describe.
  void Enter(const std::string& code) {
    static const RE2 kComment(R"([ \t]*/;.*\n)", RE2::Latin1);
    if (RE2::FullMatch(code, kComment)) return static_cast<void>(comment_ += code);
    const std::string comment = std::exchange(comment_, "");
    if (!Trimmed(code).empty()) Evaluate(NewEntry(comment + code), /*echoes=*/true);
  }

  // What the entries know by that name comes first.
  void ShowDocument(const std::string& name) {
    static const RE2 kName(R"([\w:.]+)", RE2::Latin1);
    const std::optional<frontend::Insight> insight =
        RE2::FullMatch(name, kName)
            ? Inspect(session_.analyzer(), {"<entry>", name}, name.size(), entries_.kept())
            : std::nullopt;
    Say(insight && !insight->meanings.empty() ? doc::PageOn(insight->meanings) : doc::PageOn(name));
  }

  Source NewEntry(std::string code) {
    return {fmt::format("<entry {}>", ++entry_count_), std::move(code)};
  }

  void Load(std::string path) {
    if (path.size() > 2 && path.starts_with('"') && path.ends_with('"'))
      path = path.substr(1, path.size() - 2);
    Evaluate(ReadSource(path == "-" ? "./-" : path), /*echoes=*/false);
  }

  // Whether it ran to its end.
  bool Evaluate(Source source, bool echoes) {
    Diagnostics diagnostics;
    const typed::Program typed = entries_.Analyze(std::move(source), echoes, diagnostics);
    const std::optional<std::vector<Function*>> top_levels = session_.Generate(typed, diagnostics);
    for (const typed::Function* code : typed.top_levels) {
      if (code->source->is_standard()) unready_modules_.push_back(session_.code().Require(code));
    }
    has_failed_ |= !top_levels;
    if (!top_levels) return false;
    session_.PrepareWorkers(*top_levels);
    FaultPtr fault = SetUpModules();
    for (Function* code : *top_levels) {
      if (fault == nullptr && !code->source->is_standard())
        fault = machine_.Call(&code->value, {}).TakeFault();
    }
    entries_.Keep([&](typed::Id id) { return session_.code().HasBeenDeclared(id); });
    if (fault != nullptr) Report(*fault);
    return fault == nullptr;
  }

  // A standard module is brought only once, so it is set up whatever becomes of that entry.
  FaultPtr SetUpModules() {
    for (; !unready_modules_.empty(); unready_modules_.erase(unready_modules_.begin())) {
      if (Result<> run = machine_.Call(&unready_modules_[0]->value, {}); !run.ok())
        return run.TakeFault();
    }
    return nullptr;
  }

  void ShowType(const std::string& code) {
    Diagnostics diagnostics;
    const std::string type = entries_.TypeOf(NewEntry(code), diagnostics);
    if (diagnostics.count() > 0) {
      has_failed_ = true;
      return Complain(diagnostics.Render(UsesColour(STDERR_FILENO)));
    }
    type.empty() ? Refuse(":type needs an expression") : Say(type + "\n");
  }

  repl::Choices Choose(std::string_view line) {
    const std::string entry = unfinished_ + std::string(line);
    const auto [command, code] = SplitCommand(entry);
    repl::Choices choices{command.size()};
    if (command == entry) {
      for (const std::string_view name : kCommands) {
        if (name.starts_with(command)) choices.words.emplace_back(name);
      }
      return choices;
    }
    const Completions found =
        Complete(session_.analyzer(), {"<entry>", code}, code.size(), entries_.kept());
    choices = {found.typed, {found.keywords.begin(), found.keywords.end()}};
    for (const frontend::Candidate& each : found.names) {
      const bool needs_member = each.kind == frontend::Candidate::Kind::kModule &&
                                each.source != nullptr && !code.starts_with("bring");
      choices.words.push_back(std::string(each.name) + (needs_member ? "::" : ""));
    }
    std::ranges::sort(choices.words);
    return choices;
  }

  void Report(Fault& fault) {
    if (fault.cause == Fault::Cause::kCancelled) {
      fault.message = std::exchange(is_deadlocked_, false) ? "Deadlock.\nNothing can end this wait."
                                                           : "Interrupted.";
    }
    if (is_terminal_ && fault.message == "Interrupted.") Say("\n");  // After the ^C.
    machine_.Report(fault);
    has_quit_ |= fault.cause == Fault::Cause::kOutputClosed;
    has_failed_ |= fault.cause != Fault::Cause::kOutputClosed;
  }

  void Say(std::string_view text) {
    const FaultPtr failure = machine_.output.Write(text).TakeFault();
    if (failure == nullptr) return;
    Report(*failure);
    has_quit_ = true;
  }

  void Refuse(std::string_view reason) {
    has_failed_ = true;
    machine_.output.FlushQuietly();
    Complain(fmt::format("flowwing: {}\n", reason));
  }

  static inline Repl* current_ = nullptr;

  const bool is_terminal_ = isatty(STDIN_FILENO) == 1 && isatty(STDOUT_FILENO) == 1;
  Session session_;
  vm::Machine& machine_ = session_.machine();
  frontend::Entries entries_{session_.analyzer()};
  TaskLog tasks_;
  std::unique_ptr<repl::Input> input_;
  sched::Task* task_ = nullptr;
  std::string unfinished_;  // The lines so far of the entry being typed.
  std::string comment_;
  std::vector<Function*> unready_modules_;
  size_t entry_count_ = 0;
  bool is_deadlocked_ = false;
  bool has_failed_ = false;
  bool has_quit_ = false;
};

}  // namespace

int RunRepl(const RunOptions& options) { Repl(options).Run(); }

}  // namespace fw::cmd
