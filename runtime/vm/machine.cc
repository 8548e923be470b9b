#include "runtime/vm/machine.h"

#include <unistd.h>

#include <algorithm>

#include "gc/memory_limit.h"
#include "runtime/base/diagnostics.h"
#include "runtime/base/text_limit.h"
#include "runtime/io/lifetime.h"
#include "runtime/sched/observer.h"
#include "runtime/vm/deferred.h"
#include "runtime/vm/fault_report.h"
#include "runtime/vm/interpreter.h"
#include "runtime/vm/slow_paths.h"
#include "runtime/vm/state.h"

namespace fw::vm {
namespace {

// So that whoever reads the output is not kept waiting while the program is.
bool FlushWhileIdle() {
  Context::Current().output.FlushQuietly();
  return false;
}

// What waiting tasks may take beside the heap, and so may a text on its way there.
size_t RoomOutsideHeap() {
  static const size_t half_of_memory = gc::AvailableMemory() / 2;
  return state.max_heap_bytes > 0 ? std::min(state.max_heap_bytes, half_of_memory) : half_of_memory;
}

void NoteEntry(const Function& function) {
  if (sched::observer == nullptr || function.source->is_standard() || function.name.empty()) return;
  sched::observer->OnEnter(function.name, function.source->Place(function.places.back()));
}

}  // namespace

Machine::Machine(TypeTable& types, gc::Options heap_options) : Context(types), heap_(heap_options) {
  heap_.AddRoots(this);
  sched::AddIdleHook(FlushWhileIdle);
  sched::SetMemoryLimit(heap_options.max_bytes > 0 ? heap_options.max_bytes : SIZE_MAX);
  sched::SetMemoryLimitLazily(RoomOutsideHeap);
  state.max_heap_bytes = heap_options.max_bytes;
  room_for_text = RoomOutsideHeap;
}

Machine::~Machine() {
  sched::RemoveIdleHook(FlushWhileIdle);
  sched::SetDeadlockHook(nullptr);
  heap_.RemoveRoots(this);
}

int Machine::Run(std::span<Function* const> top_levels) {
  top_levels_ = top_levels;
  const FaultPtr failure = RunTasks(RunMainTask);
  if (failure == nullptr) return exit_status;
  Report(*failure);
  return 1;
}

// Gives the fault that kept them from finishing, if no task had it.
FaultPtr Machine::RunTasks(sched::Entry main) {
  sched::SetDeadlockHook([] { Current().is_deadlocked_ = true; });
  const sched::Outcome outcome = sched::Run(main, {});
  if (is_deadlocked_) return DeadlockFault();
  if (outcome != sched::Outcome::kOutOfMemory) return nullptr;
  return Fail("Out of memory.\nThere is no room for another task.");
}

void Machine::BecomeWorker() {
  io::ForgetParent(*this);
  gc::ForgetFinalizers();
  sched::observer = nullptr;
  state.sampler = nullptr;
  state.deferred = nullptr;
  if (state.compiler != nullptr) state.compiler->Forget(program_);
  // Each job brings its own copies, so compiled code must not hold their addresses.
  for (Global& global : program_.globals)
    global.is_assigned |= !global.is_standard && IsTraced(global.kind);
  interrupt_handlers.clear();
  at_exit = nullptr;
  is_interactive = requires_jit = false;
  is_worker = true;
}

FaultPtr Machine::RunJob(const std::function<Result<>()>& job) {
  job_ = &job;
  FaultPtr failure = RunTasks([] {
    Machine& machine = Current();
    try {
      machine.fault = (*machine.job_)().TakeFault();
    } catch (...) {
      machine.fault = FaultFromException();
    }
    if (machine.fault != nullptr) machine.EndTaskWithFault();
  });
  return job_fault_ != nullptr ? std::move(job_fault_) : std::move(failure);
}

void Machine::RunMainTask() {
  Machine& machine = Current();
  for (Function* function : machine.top_levels_) {
    if (Interpret(machine, *function, sched::stack.origin + kFrameHeader) != Status::kOk) {
      return machine.EndTaskWithFault();
    }
  }
}

Result<> SpawnTask(std::span<const Slot> words) {
  if (words.back() == 0) return FaultOf(Fault::Cause::kUnsetFunction);
  sched::Spawn(Machine::RunSpawnedTask, words);
  return {};
}

void Machine::RunSpawnedTask() {
  Slot* frame = sched::stack.origin + kFrameHeader;
  const auto* closure = Read<Closure*>(sched::stack.slots_top - 1);
  std::copy_backward(sched::stack.origin, sched::stack.slots_top,
                     sched::stack.slots_top + kFrameHeader);
  NoteEntry(*closure->function);
  if (Interpret(Current(), *closure->function, frame) != Status::kOk) Current().EndTaskWithFault();
}

// An error that reaches the bottom of a task ends the program.
void Machine::EndTaskWithFault() {
  StopIfFatal();
  FaultPtr ended = std::move(fault);
  if (ended->cause == Fault::Cause::kCancelled) return;
  if (is_worker) {
    job_fault_ = std::move(ended);
    return sched::Stop();
  }
  Report(*ended);
  if (is_interactive) return;
  if (ended->cause != Fault::Cause::kOutputClosed) exit_status = 1;
  sched::Stop();
}

Result<> Machine::Call(Closure* closure, std::span<Slot> slots) try {
  if (closure == nullptr) return Fail("Cannot call a function value that was never assigned.");
  Function& function = *closure->function;
  Slot* const top = sched::stack.slots_top;
  Slot* frame = top + kFrameHeader;
  const int32_t arguments = ParameterSlots(function.type);
  if (frame + arguments >= sched::stack.slots_limit) {
    RaiseStackOverflow(*this);
    return std::move(fault);
  }
  for (int32_t slot = 0; slot < arguments; ++slot) frame[slot] = slots[slot];
  Write(frame + arguments, closure);
  NoteEntry(function);
  const Status status = Interpret(*this, function, frame);
  sched::stack.slots_top = top;
  if (status != Status::kOk) {
    StopIfFatal();
    return std::move(fault);
  }
  std::copy_n(top, ResultSlots(function.type), slots.begin());
  return {};
} catch (const std::bad_alloc&) {
  return FaultFromException();  // The native that called has its own work to wind up.
}

// No native is given these faults to handle. A deadlock cancels every task; each then has its place
// in its fault, and goes no further.
void Machine::StopIfFatal() {
  constexpr int kStatusAfterSignal = 128;
  if (fault->cause == Fault::Cause::kTerminated) {
    Report(*fault);
    Exit(kStatusAfterSignal + fault->signal);
  }
  if (!is_deadlocked_) return;
  if (std::string place = InnermostPlace(*fault); !place.empty())
    ++deadlocked_at_[std::move(place)];
  sched::ClearCancellation();
  while (true) sched::Park(state.deadlocked);
}

FaultPtr Machine::DeadlockFault() const {
  constexpr size_t kMaxPlaces = 20;
  std::string message = kDeadlockMessage;
  size_t shown = 0;
  for (const auto& [place, count] : deadlocked_at_) {
    if (shown++ == kMaxPlaces) break;
    message +=
        count == 1 ? "\nA task waits " + place : fmt::format("\n{} tasks wait {}", count, place);
  }
  return Fail("{}", message);
}

void Machine::Report(const Fault& reported) {
  output.FlushQuietly();
  if (reported.cause == Fault::Cause::kOutputClosed) {
    if (exit_status == 0) exit_status = io::kOutputClosedStatus;
    return;
  }
  WriteAll(STDERR_FILENO, Describe(reported, UsesColour(STDERR_FILENO)));
}

std::string Machine::StackOf(const Fault& raised) { return DescribeDetails(raised); }

void Machine::Exit(int status) noexcept {
  if (!FlushAtExit() && status == 0) status = 1;
  if (status == 0 && exit_status == io::kOutputClosedStatus) status = exit_status;
  if (requires_jit && state.compilations == 0) {
    WriteAll(STDERR_FILENO, "flowwing: FW_REQUIRE_JIT is set, but nothing was compiled\n");
    std::abort();
  }
  if (at_exit != nullptr) at_exit();
  io::Exit(status);
}

bool Machine::FlushAtExit() {
  const FaultPtr failure = output.Flush().TakeFault();
  if (failure != nullptr) Report(*failure);
  return failure == nullptr || failure->cause == Fault::Cause::kOutputClosed;
}

void Machine::ReportRoots(gc::Tracer& tracer) {
  for (const Global& global : program_.globals) {
    if (IsTraced(global.kind)) tracer.Scan(global.value);
  }
  ReportDeferredClosures(tracer);
}

// Constants never change, so a minor cycle needs only the new ones.
void Machine::BeginDeferredRoots(gc::Scope scope) {
  if (scope == gc::Scope::kAll) constants_scanned_ = 0;
}

bool Machine::ReportDeferredRoots(gc::Tracer& tracer) {
  constexpr size_t kSlice = 4096;
  const size_t count = std::min(kSlice, program_.constants.size() - constants_scanned_);
  tracer.Scan(std::span(program_.constants).subspan(constants_scanned_, count));
  constants_scanned_ += count;
  return constants_scanned_ < program_.constants.size();
}

}  // namespace fw::vm
