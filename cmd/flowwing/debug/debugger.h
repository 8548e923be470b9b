// Decides where the program stops, and serves the client there and on the way.
//
// Invariant: once the program has started, requests are served on some task's stack, at a point
// where the collector may run. While it is stopped, no other task runs.

#pragma once

#include "cmd/flowwing/debug/breakpoints.h"
#include "cmd/flowwing/debug/channel.h"
#include "cmd/flowwing/debug/inspector.h"
#include "runtime/vm/interpreter.h"

namespace fw::cmd::debug {

// There is one at most, and it lasts until the process ends.
class Debugger final : vm::Watcher {
 public:
  Debugger(Session& session, Channel& channel, Numbering numbering);

  // Serves the client until it has set its first breakpoints.
  void Configure(bool stops_on_entry);

 private:
  struct Step {
    enum class Kind : uint8_t { kIn, kOver, kOut } kind;
    ThreadId thread;
    ptrdiff_t height;  // Of the frame that it starts from.
  };

  Result<> OnProbe(Slot* frame, const bytecode::Instruction& probe) override;
  void OnFault(Slot* frame, const bytecode::Instruction& pc) override;
  static bool ServeWhileIdle();
  void ServeAsTask();

  json::array BreakpointsHit(const codegen::Site& site, const Frame& frame);
  [[nodiscard]] bool EndsStep(ptrdiff_t height, bool starts_line) const;
  [[nodiscard]] ThreadId FirstThreadInScript() const;
  void Stop(ThreadId thread, std::string_view reason, json::object details = {});

  void ServeWaiting();
  void Serve(const Request& request);
  json::object Answer(const Request& request);
  json::object ListThreads();
  json::object Resume(std::optional<Step::Kind> step, const Arguments& arguments);
  Inspector& inspector();

  static inline Debugger* instance_ = nullptr;

  Session& session_;
  Channel& channel_;
  Numbering numbering_;
  Threads threads_;
  Evaluator evaluator_{session_};
  Breakpoints breakpoints_{session_.code(), evaluator_, numbering_};
  std::optional<Inspector> inspector_;  // While the program is stopped.
  ThreadId stopped_thread_ = 0;
  std::optional<Step> step_;
  std::string_view due_stop_;  // The reason to stop as soon as can be, if there is one.
  std::string error_;          // That it has stopped at, if any.
  bool is_configured_ = false;
  bool stops_at_errors_ = true;
  bool has_shown_deadlock_ = false;
  bool has_task_ = false;
};

}  // namespace fw::cmd::debug
