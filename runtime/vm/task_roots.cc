#include "runtime/vm/task_roots.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "runtime/sched/scheduler.h"
#include "runtime/vm/state.h"

namespace fw::vm {
namespace {

// Small, because passing over an unused task record is work that the collector does not see.
constexpr size_t kWordsPerRequest = 16;

bool CollectWhileIdle() {
  const uint64_t switches = sched::SliceCount();
  const bool program_ran = std::exchange(state.task_switches_when_idle, switches) != switches;
  const std::optional delay = gc::CollectWhileIdle(program_ran);
  if (!delay) return false;
  sched::RecallIdleHooksAfter(delay->count());
  return delay->count() == 0;
}

}  // namespace

TaskRoots::TaskRoots(gc::Heap& heap) : heap_(heap) {
  heap_.AddRoots(this);
  sched::AddIdleHook(CollectWhileIdle);
}

TaskRoots::~TaskRoots() {
  sched::RemoveIdleHook(CollectWhileIdle);
  sched::AbandonScan();
  heap_.RemoveRoots(this);
}

void TaskRoots::ReportRoots(gc::Tracer& tracer) {
  if (sched::Current() != nullptr) tracer.Scan({tracer.stack_pointer(), sched::stack.slots_top});
}

void TaskRoots::BeginDeferredRoots(gc::Scope scope) {
  if (scope == gc::Scope::kAll) {
    sched::BeginScan(*this);
  } else {
    sched::BeginScanOfChanged(*this);
  }
}

bool TaskRoots::ReportDeferredRoots(gc::Tracer& tracer) {
  tracer_ = &tracer;
  const bool finished = sched::ContinueScan(kWordsPerRequest);
  tracer_ = nullptr;
  return !finished;
}

void TaskRoots::Visit(const sched::TaskWords& task) {
  if (tracer_ != nullptr) {
    tracer_->Scan(task.all);
  } else {
    gc::ScanBeforeChange(task.all);
  }
}

}  // namespace fw::vm
