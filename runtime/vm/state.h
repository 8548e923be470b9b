// All of this package's process-wide state. It is constant-initialised, so start-up pays nothing.

#pragma once

#include "runtime/bytecode/instruction.h"
#include "runtime/sched/scheduler.h"

namespace fw::vm {

class Compiler;
class Watcher;
struct DeferredStacks;

struct State {
  Compiler* compiler = nullptr;  // It must be set before code with hot spots runs.
  size_t compilations = 0;       // How many functions and loops have been given machine code.
  // The profiler, which an interpreted Poll calls when an interrupt is due.
  void (*sampler)(const Slot* frame, const bytecode::Instruction& poll) = nullptr;
  Watcher* watcher = nullptr;
  DeferredStacks* deferred = nullptr;  // Made by the first `defer`.
  sched::WaitList deadlocked;          // Nothing wakes these tasks.
  size_t max_heap_bytes = 0;           // 0 if none was given.
  uint64_t task_switches_when_idle = 0;
};

[[clang::no_destroy]] inline constinit State state;

}  // namespace fw::vm
