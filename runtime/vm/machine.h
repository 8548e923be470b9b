// A running program: its heap, its code, and the tasks that run it.

#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "gc/collector.h"
#include "runtime/bytecode/program.h"
#include "runtime/io/lifetime.h"
#include "runtime/object/context.h"
#include "runtime/vm/task_roots.h"

namespace fw::vm {

class Machine final : public Context, private gc::RootSource, private io::PendingOutput {
 public:
  Machine(TypeTable& types, gc::Options heap_options);
  ~Machine();

  Program& program() { return program_; }
  gc::Heap& heap() { return heap_; }
  // Whether every task is being cancelled because none could go on.
  [[nodiscard]] bool is_deadlocked() const { return is_deadlocked_; }

  // Runs each file's top-level code as the main task, then the other tasks. Gives the exit status.
  int Run(std::span<Function* const> top_levels);

  // Makes this, in a forked process, a machine that runs jobs for the process that it came from.
  void BecomeWorker();
  // Runs `job` as the main task, then the tasks that it starts. Gives the first error in any.
  FaultPtr RunJob(const std::function<Result<>()>& job);

  Result<> Call(Closure* closure, std::span<Slot> slots) override;
  void Report(const Fault& reported) override;
  std::string StackOf(const Fault& raised) override;
  [[noreturn]] void Exit(int status) noexcept override;

  // Called just before the process ends.
  void (*at_exit)() = nullptr;
  bool is_interactive = false;  // An error in a spawned task ends only that task.
  bool requires_jit = false;    // Exit aborts if nothing was compiled.

 private:
  friend Result<> SpawnTask(std::span<const Slot> words);
  static Machine& Current() { return static_cast<Machine&>(Context::Current()); }
  static void RunMainTask();
  static void RunSpawnedTask();
  void EndTaskWithFault();
  void StopIfFatal();
  [[nodiscard]] FaultPtr DeadlockFault() const;
  FaultPtr RunTasks(sched::Entry main);

  bool FlushAtExit() override;
  void Salvage() override { output.FlushQuietly(); }

  void ReportRoots(gc::Tracer& tracer) override;
  void BeginDeferredRoots(gc::Scope scope) override;
  bool ReportDeferredRoots(gc::Tracer& tracer) override;

  Program program_;
  gc::Heap heap_;
  TaskRoots task_roots_{heap_};
  size_t constants_scanned_ = 0;
  std::span<Function* const> top_levels_;
  const std::function<Result<>()>* job_ = nullptr;
  FaultPtr job_fault_;
  bool is_deadlocked_ = false;
  std::map<std::string, size_t> deadlocked_at_;  // How many tasks wait at each place.
};

}  // namespace fw::vm
