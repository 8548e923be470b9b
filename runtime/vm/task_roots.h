// Joins the collector to the scheduler: tasks' stacks are roots, and idle time is for collecting.
//
// Invariant: the running task is scanned as marking starts. Any other is scanned later in the
// cycle or just before it resumes, and by a minor cycle only if it has run since the last one.

#pragma once

#include "gc/collector.h"
#include "runtime/sched/roots.h"

namespace fw::vm {

class TaskRoots final : private gc::RootSource, private sched::TaskVisitor {
 public:
  explicit TaskRoots(gc::Heap& heap);
  ~TaskRoots();
  TaskRoots(const TaskRoots&) = delete;
  TaskRoots& operator=(const TaskRoots&) = delete;

 private:
  void ReportRoots(gc::Tracer& tracer) override;
  void BeginDeferredRoots(gc::Scope scope) override;
  bool ReportDeferredRoots(gc::Tracer& tracer) override;
  void Visit(const sched::TaskWords& task) override;

  gc::Heap& heap_;
  gc::Tracer* tracer_ = nullptr;  // Set while the collector is asking, so that it counts the work.
};

}  // namespace fw::vm
