// What a native function can ask of the running program.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/object/closure.h"
#include "runtime/object/fault.h"
#include "runtime/object/output.h"
#include "runtime/object/type_table.h"

namespace fw {

// How an instruction or a native ended. After kFailed, the Context holds the fault.
enum class Status : uint8_t { kOk, kFailed };

class Context {
 public:
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // Calls a function value on the running task. `slots` holds its arguments, and gets its results.
  virtual Result<> Call(Closure* closure, std::span<Slot> slots) = 0;

  // Writes `fault` to standard error, with its place and call stack, after flushing output.
  virtual void Report(const Fault& fault) = 0;

  // The lines of that report which give the place and the call stack.
  virtual std::string StackOf(const Fault& fault) = 0;

  // Flushes all that is buffered and ends the process. A failed flush turns a status of 0 into 1.
  [[noreturn]] virtual void Exit(int status) = 0;

  // Running code calls it on finding sched::is_poll_due set, and ends with the fault if it gives
  // one. It may neither wait nor make objects. Adding one twice adds it once.
  using InterruptHandler = Result<> (*)();
  void AddInterruptHandler(InterruptHandler handler);

  [[gnu::cold]] Status Raise(FaultPtr raised);

  // The context of the program that is running, for code that starts with none, such as a task.
  static Context& Current() { return *current_; }

  TypeTable& types;
  Output output;
  std::vector<std::string> arguments;  // The script's name comes first.
  std::string script_directory;
  int exit_status = 0;          // For when the program ends by itself.
  bool shares_success = false;  // No script assigns to the fields of an Err::Result.
  bool has_changed_environment = false;
  bool is_worker = false;  // It runs parallel functions for another process.
  FaultPtr fault;
  std::vector<InterruptHandler> interrupt_handlers;
  std::vector<const Type**> type_caches;  // TypeOf's, which end with this program.

 protected:
  explicit Context(TypeTable& types);
  ~Context();

 private:
  static Context* current_;
};

}  // namespace fw
