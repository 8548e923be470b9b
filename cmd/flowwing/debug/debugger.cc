#include "cmd/flowwing/debug/debugger.h"

#include <algorithm>

#include "cmd/flowwing/debug/stopped_clock.h"
#include "runtime/object/native.h"
#include "runtime/vm/fault_report.h"
#include "runtime/vm/state.h"

namespace fw::cmd::debug {
namespace {

using codegen::ProbeKind;

// Each frame that an error leaves adds to its stack. A worker's arrives with the worker's frames.
bool HasJustArisen(const Fault& fault, const bytecode::Instruction& pc) {
  return fault.stack.empty() ||
         (pc.op() == bytecode::Op::kCallNative && pc.wide<Function*>()->native->needs_workers);
}

// Some faults get their message only with their place.
std::string MessageOf(Fault fault, const Function& function, const bytecode::Instruction& pc) {
  vm::AddCallSite(fault, {&function, static_cast<uint32_t>(&pc - function.code.data())});
  return fault.message;
}

}  // namespace

Debugger::Debugger(Session& session, Channel& channel, Numbering numbering)
    : session_(session), channel_(channel), numbering_(numbering) {
  instance_ = this;
  vm::state.watcher = this;
  sched::AddIdleHook(ServeWhileIdle);
  channel_.SignalArrivals();
}

void Debugger::Configure(bool stops_on_entry) {
  if (stops_on_entry) due_stop_ = "entry";
  channel_.Send(Event("initialized"));
  while (!is_configured_) Serve(*channel_.Receive(Channel::Wait::kYes));
}

// ---- Following the program ----

Result<> Debugger::OnProbe(Slot* frame, const bytecode::Instruction& probe) {
  if (evaluator_.is_running()) return evaluator_.Supervise();
  threads_.Mark(frame, probe);
  const ProbeKind kind = codegen::KindOfProbe(probe);
  const codegen::Site* site = codegen::SiteOf(probe);
  const bool starts_line = kind == ProbeKind::kStatement && site->starts_line;
  if (!starts_line && (kind != ProbeKind::kReturned || site->statement == nullptr)) return {};
  session_.machine().output.FlushQuietly();
  if (Channel::has_mail()) ServeWaiting();
  if (starts_line && !breakpoints_.At(*site).empty()) {
    json::array hit = BreakpointsHit(*site, {TaskSlots::OfRunningTask(), frame, probe});
    if (!hit.empty() && due_stop_ != "entry") {
      Stop(threads_.current(), "breakpoint", {{"hitBreakpointIds", std::move(hit)}});
      return {};
    }
  }
  if (!due_stop_.empty()) {
    Stop(threads_.current(), due_stop_);
  } else if (step_ && EndsStep(Threads::HeightOf(frame), starts_line)) {
    Stop(threads_.current(), "step");
  }
  return {};
}

// A condition that fails counts as true, so that the mistake is seen where it is.
json::array Debugger::BreakpointsHit(const codegen::Site& site, const Frame& frame) {
  json::array hit;
  for (const auto& [id, condition] : breakpoints_.At(site)) {
    try {
      if (condition != nullptr && evaluator_.Run(*condition, frame)[0].bits[0] == 0) continue;
    } catch (const Refusal& refusal) {
      channel_.Send(OutputEvent(
          "console", fmt::format("The breakpoint's condition failed: {}\n", refusal.what())));
    }
    hit.push_back(id);
  }
  return hit;
}

// A step that outlasts its task goes on in whichever runs next.
bool Debugger::EndsStep(ptrdiff_t height, bool starts_line) const {
  using enum Step::Kind;
  if (threads_.current() != step_->thread)
    return starts_line && step_->kind != kOut && !threads_.all().contains(step_->thread);
  if (height < step_->height) return true;
  return starts_line && (step_->kind == kIn || (step_->kind == kOver && height == step_->height));
}

void Debugger::OnFault(Slot* frame, const bytecode::Instruction& pc) {
  if (evaluator_.is_running()) return;
  threads_.Mark(frame, pc);  // Deferred code may be called from here.
  vm::Machine& machine = session_.machine();
  if (!stops_at_errors_) return;
  if (machine.is_deadlocked() && !std::exchange(has_shown_deadlock_, true)) {
    error_ = vm::kDeadlockMessage;
  } else if (machine.fault->cause < Fault::Cause::kCancelled && HasJustArisen(*machine.fault, pc)) {
    error_ = MessageOf(*machine.fault, vm::FunctionOf(frame), pc);
  } else {
    return;
  }
  Stop(threads_.current(), "exception", {{"description", "Runtime Error"}, {"text", error_}});
  error_.clear();
}

// An idle hook has no task's stack, which an expression would need.
bool Debugger::ServeWhileIdle() {
  const bool has_work = Channel::has_mail() || instance_->due_stop_ == "pause";
  if (has_work && !instance_->inspector_ && !std::exchange(instance_->has_task_, true))
    sched::SpawnUnheld([] { instance_->ServeAsTask(); });
  return false;
}

void Debugger::ServeAsTask() {
  threads_.DisownCurrent();
  for (ServeWaiting(); due_stop_ == "pause"; ServeWaiting()) Stop(FirstThreadInScript(), "pause");
  has_task_ = false;
}

ThreadId Debugger::FirstThreadInScript() const {
  for (const auto& [id, task] : threads_.all()) {
    if (!threads_.StackOf(id).frames.empty()) return id;
  }
  return threads_.all().empty() ? 1 : threads_.all().begin()->first;
}

void Debugger::Stop(ThreadId thread, std::string_view reason, json::object details) {
  const StoppedClock stopped_clock;
  session_.machine().output.FlushQuietly();
  std::fflush(stdout);  // C functions print there.
  details.insert({{"reason", reason}, {"threadId", thread}, {"allThreadsStopped", true}});
  step_.reset();
  due_stop_ = {};
  stopped_thread_ = thread;
  inspector_.emplace(session_, threads_, evaluator_, numbering_, thread);
  channel_.Send(Event("stopped", std::move(details)));
  while (inspector_) Serve(*channel_.Receive(Channel::Wait::kYes));
}

// ---- Serving the client ----

// What follows a pause is left for the stop.
void Debugger::ServeWaiting() {
  for (std::optional<Request> request;
       due_stop_.empty() && (request = channel_.Receive(Channel::Wait::kNo));) {
    Serve(*request);
  }
}

void Debugger::Serve(const Request& request) {
  try {
    channel_.Send(request.Success(Answer(request)));
  } catch (const std::exception& error) {
    channel_.Send(request.Failure(error.what()));
  }
}

json::object Debugger::Answer(const Request& request) {
  const auto& [number, command, arguments] = request;
  if (command == "setBreakpoints") return breakpoints_.Set(arguments);
  if (command == "threads") return ListThreads();
  if (command == "stackTrace") return inspector().StackTrace(arguments);
  if (command == "scopes") return inspector().Scopes(arguments);
  if (command == "variables") return inspector().Variables(arguments);
  if (command == "setVariable") return inspector().SetVariable(arguments);
  if (command == "evaluate") return inspector().Evaluate(arguments);
  if (command == "continue") return Resume(std::nullopt, arguments);
  if (command == "next") return Resume(Step::Kind::kOver, arguments);
  if (command == "stepIn") return Resume(Step::Kind::kIn, arguments);
  if (command == "stepOut") return Resume(Step::Kind::kOut, arguments);
  if (command == "exceptionInfo") {
    if (error_.empty()) throw Refusal("the program has not stopped at an error");
    return {{"exceptionId", "Runtime Error"}, {"description", error_}, {"breakMode", "always"}};
  }
  if (command == "setExceptionBreakpoints") {
    stops_at_errors_ = !arguments.Get<json::array>("filters").empty();
  } else if (command == "configurationDone") {
    is_configured_ = true;
  } else if (command == "pause") {
    if (!inspector_) due_stop_ = "pause";
  } else {
    throw Refusal(fmt::format("there is no request '{}'", command));
  }
  return {};
}

Inspector& Debugger::inspector() {
  if (!inspector_) throw Refusal("the program is running; pause it first");
  return *inspector_;
}

// A server may have more tasks than a client could show.
json::object Debugger::ListThreads() {
  constexpr size_t kMostThreads = 1000;
  json::array listed;
  const auto add = [&](ThreadId id) {
    listed.push_back({{"id", id}, {"name", threads_.NameOf(id)}});
  };
  for (const auto& [id, task] : threads_.all()) {
    if (listed.size() < kMostThreads || (inspector_ && id == stopped_thread_)) add(id);
  }
  if (!is_configured_) listed.push_back({{"id", 1}, {"name", "main"}});
  return {{"threads", std::move(listed)}};
}

json::object Debugger::Resume(std::optional<Step::Kind> step, const Arguments& arguments) {
  if (step) {
    const auto thread = arguments.Get<ThreadId>("threadId");
    const std::span<const Frame> frames = inspector().StackOf(thread).frames;
    step_ =
        frames.empty() ? Step{Step::Kind::kIn, thread, 0} : Step{*step, thread, frames[0].height()};
  }
  inspector_.reset();
  return {{"allThreadsContinued", true}};
}

}  // namespace fw::cmd::debug
