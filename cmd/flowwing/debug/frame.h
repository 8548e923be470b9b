// One call of a stopped program, and its variables.

#pragma once

#include <span>
#include <vector>

#include "cmd/flowwing/debug/values.h"
#include "runtime/codegen/probes.h"
#include "runtime/sema/symbols.h"

namespace fw::cmd::debug {

// The slots of a task. Only the running task is sure to be on its stack, so any other's are a copy.
struct TaskSlots {
  static TaskSlots OfRunningTask();
  // Where to find what the task itself would find at `address`.
  [[nodiscard]] std::byte* Reach(std::byte* address) const;

  std::span<Slot> slots;
  const Slot* origin;  // Where they are when the task runs.
};

class Frame {
 public:
  // `at` is the instruction that is running, or is about to.
  Frame(TaskSlots task, Slot* slots, const bytecode::Instruction& at)
      : task_(task), slots_(slots), at_(&at) {}

  [[nodiscard]] const Function& function() const;
  [[nodiscard]] Span place() const;
  [[nodiscard]] ptrdiff_t height() const { return slots_ - task_.slots.data(); }
  // Null unless it is in a statement of a script.
  [[nodiscard]] const codegen::Site* site() const;

  [[nodiscard]] Value Load(const codegen::Local& local) const;
  [[nodiscard]] bool CanStore(const codegen::Local& local) const;
  void Store(const codegen::Local& local, const Value& value) const;

 private:
  [[nodiscard]] std::byte* PlaceOf(const codegen::Local& local) const;

  TaskSlots task_;
  Slot* slots_;
  const bytecode::Instruction* at_;
};

inline const sema::Probe& ProbeOf(const codegen::Site& site) {
  return *static_cast<const sema::Probe*>(site.statement);
}

// Those that a statement at `site` can name, in the order of their declarations.
std::vector<const codegen::Local*> VisibleLocals(const codegen::Site& site);
std::vector<const typed::Variable*> VisibleGlobals(const codegen::Site& site);

}  // namespace fw::cmd::debug
