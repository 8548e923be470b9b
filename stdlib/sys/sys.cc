#include <unistd.h>

#include <cstdlib>
#include <ratio>

#include "runtime/io/child.h"
#include "runtime/io/signals.h"
#include "runtime/object/heap.h"
#include "runtime/object/native.h"
#include "runtime/sched/interrupts.h"
#include "runtime/sched/scheduler.h"
#include "runtime/sched/virtual_time.h"
#include "stdlib/Err/result.h"
#include "stdlib/sys/processors.h"
#include "stdlib/sys/shell_command.h"

namespace fw::stdlib {
namespace {

int32_t GetArgCount(Context& cx) { return static_cast<int32_t>(cx.arguments.size()); }

std::string_view GetArg(Context& cx, int32_t index) {
  return index >= 0 && index < GetArgCount(cx) ? cx.arguments[index] : std::string_view();
}

List<Str>* Args(Context& cx) {
  List<Str>* arguments = NewList<Str>(cx);
  for (size_t i = 1; i < cx.arguments.size(); ++i) arguments->Push(Str::From(cx.arguments[i]));
  return arguments;
}

std::string_view ScriptDir(Context& cx) { return cx.script_directory; }

void Exit(Context& cx, int32_t code) { cx.Exit(code); }

bool IsMain(bool answer) { return answer; }

std::string_view GetEnv(std::string_view name) {
  const char* value = io::HoldsZeroByte(name) ? nullptr : std::getenv(std::string(name).c_str());
  return value == nullptr ? "" : value;
}

ErrResult* SetEnv(Context& cx, std::string_view name, std::string_view value) {
  if (io::HoldsZeroByte(name) || io::HoldsZeroByte(value) ||
      setenv(std::string(name).c_str(), std::string(value).c_str(), 1) != 0) {
    return ErrResult::Invalid(cx, "Cannot set the environment variable " + Excerpt(name),
                              "a name is not empty and has no '=', and neither has a zero byte");
  }
  cx.has_changed_environment = true;
  return ErrResult::Ok(cx);
}

Result<Str> WorkingDirectory() {
  const std::unique_ptr<char, decltype(&std::free)> path(getcwd(nullptr, 0), std::free);
  if (path != nullptr) return Str::From(path.get());
  return Fail("Cannot find the working directory: {}.", io::Status::FromErrno().reason());
}

int32_t Pid() { return getpid(); }

int64_t Timestamp() { return sched::WallTime() / std::nano::den; }

Result<> Resumed(sched::Wake wake) {
  if (wake == sched::Wake::kCancelled) return Cancelled();
  return {};
}

Result<> Sleep(Context& /*cx*/, int64_t ms) {
  return Resumed(sched::Sleep(sched::FromMilliseconds(ms)));
}

Result<> Yield(Context& /*cx*/) { return Resumed(sched::Yield()); }

io::Expected<io::Outcome> RunInShell(Context& cx, std::string_view command) {
  cx.output.FlushQuietly();  // What the command writes to the terminal comes after ours.
  return io::RunToEnd({.arguments = {"/bin/sh", "-c", std::string(command)}, .pipe_output = true});
}

FaultPtr FaultOfCommand(io::Status failure) {
  if (failure == io::kCancelled) return Cancelled();
  if (failure == io::kTooLong)
    return Fail("Cannot read the command's output: {}.", failure.reason());
  return Fail(
      "Cannot run the command: {}.\nTo handle that, call sys::run, whose status is then -1.",
      failure.reason());
}

Result<std::tuple<int32_t, Str>> Run(Context& cx, std::string_view command) {
  auto outcome = RunInShell(cx, command);
  if (outcome.status() == io::kCancelled || outcome.status() == io::kTooLong)
    return FaultOfCommand(outcome.status());
  if (!outcome.ok()) return std::tuple(-1, Str());
  return std::tuple(outcome.value().termination.status, Str::From(outcome.value().output));
}

Result<Str> Exec(Context& cx, std::string_view command) {
  auto outcome = RunInShell(cx, command);
  if (!outcome.ok()) return FaultOfCommand(outcome.status());
  return Str::From(outcome.value().output);
}

using SignalWatch = Handle<io::SignalWatch, "sys::_SignalWatch">;

int32_t SignalNumber(std::string_view name) { return io::SignalNumber(name).value_or(0); }

// A task that is about to wait is given time to, so that the handler runs for each signal.
Result<> EndIfAskedAgain() {
  constexpr int64_t kGraceMs = 100;
  const int signal = io::RepeatedRequestToEnd();
  if (signal == 0 || sched::BusyTime() < sched::FromMilliseconds(kGraceMs)) return {};
  FaultPtr fault = Fail("Ended by a second SIG{}, while this task kept the others from running.",
                        sigabbrev_np(signal));
  fault->cause = Fault::Cause::kTerminated;
  fault->signal = signal;
  return fault;
}

std::tuple<SignalWatch*, ErrResult*> WatchSignal(Context& cx, const std::string& name) {
  const int number = SignalNumber(name);
  auto watch = number != 0 ? io::SignalWatch::Start(number) : io::kUnknownSignal;
  if (!watch.ok())
    return {nullptr, ErrResult::Invalid(cx, "Cannot handle " + name, watch.status().reason())};
  if (!sched::WatchForBusyTasks())
    return {nullptr, ErrResult::Failed(cx, "Cannot handle " + name, "there is no timer to spare")};
  cx.AddInterruptHandler(EndIfAskedAgain);
  sched::ReleaseTasks();
  return {NewHandle<SignalWatch>(cx, std::move(watch.value())), ErrResult::Ok(cx)};
}

// A handler that is waiting for its signal does not keep the program alive.
void AwaitSignal(Context& /*cx*/, SignalWatch& watch) {
  sched::SetBackground(true);
  watch->Await();
}

int64_t HeapBytes() { return static_cast<int64_t>(heap::LiveBytes()); }

}  // namespace

void DefineSys(Module& m) {
  m.Def<GetArgCount>("getArgCount");
  m.Def<GetArg>("getArg", {"index"});
  m.Def<Args>("args");
  m.Def<ScriptDir>("scriptDir");
  m.Def<Exit>("exit", {"code"}).never_returns = true;
  m.Def<ExitWith>("exit", {"message"}).never_returns = true;
  m.Def<IsMain>("isMain", {"_answer = false"}).asks_if_main = true;
  m.Def<GetEnv>("getEnv", {"name"});
  m.Def<SetEnv>("setEnv", {"name", "value"});
  m.Def<WorkingDirectory>("cwd");
  m.Def<Pid>("pid");
  m.Def<CpuCount>("cpuCount");
  m.Def<Timestamp>("timestamp");
  m.Def<sched::Now>("nanos");
  m.Def<Sleep>("sleep", {"ms"});
  m.Def<Yield>("yield");
  m.Def<Run>("_run", {"cmd"});
  m.Def<Exec>("_exec", {"cmd"});
  m.Def<ShellCommand>("_shellCommand", {"pieces", "values"});
  m.Def<SignalNumber>("_signalNumber", {"name"});
  m.Def<WatchSignal>("_watchSignal", {"name"}).interrupts = true;
  m.Class<SignalWatch>();
  m.Method<AwaitSignal>("await");
  m.Def<heap::Collect>("collect");
  m.Def<HeapBytes>("heapBytes");
}

}  // namespace fw::stdlib
