#include "cmd/flowwing/debug/frame.h"

#include <algorithm>
#include <set>

#include "runtime/object/traced.h"
#include "runtime/sched/scheduler.h"
#include "runtime/vm/interpreter.h"

namespace fw::cmd::debug {
namespace {

// What `is Case(name)` names has its slot in every branch, but a value only in one.
bool IsInScope(const typed::Variable& variable, const sema::Scope* scope) {
  for (; scope != nullptr; scope = scope->parent()) {
    const sema::Symbol* symbol = scope->FindHere(variable.name);
    if (symbol != nullptr && symbol->As<typed::Variable>() == &variable) return true;
  }
  return false;
}

bool Holds(std::span<const Slot> slots, const void* address) {
  return address >= slots.data() && address < std::to_address(slots.end());
}

}  // namespace

TaskSlots TaskSlots::OfRunningTask() {
  return {{sched::stack.origin, sched::stack.slots_top}, sched::stack.origin};
}

std::byte* TaskSlots::Reach(std::byte* address) const {
  if (!Holds({origin, slots.size()}, address)) return address;
  return reinterpret_cast<std::byte*>(slots.data()) +
         (address - reinterpret_cast<const std::byte*>(origin));
}

const Function& Frame::function() const { return vm::FunctionOf(slots_); }

Span Frame::place() const { return function().places[at_ - function().code.data()]; }

const codegen::Site* Frame::site() const {
  const bytecode::Instruction* probe = at_;
  while (probe->op() != bytecode::Op::kProbe) {
    if (probe-- == function().code.data()) return nullptr;
  }
  const codegen::Site* site = codegen::SiteOf(*probe);
  return site != nullptr && site->statement != nullptr ? site : nullptr;
}

std::byte* Frame::PlaceOf(const codegen::Local& local) const {
  Slot* slot = slots_ + local.slot;
  return local.is_indirect ? task_.Reach(Read<std::byte*>(slot))
                           : reinterpret_cast<std::byte*>(slot);
}

Value Frame::Load(const codegen::Local& local) const {
  return Value::At(local.variable->type, PlaceOf(local));
}

bool Frame::CanStore(const codegen::Local& local) const {
  return task_.slots.data() == task_.origin || !Holds(task_.slots, PlaceOf(local));
}

void Frame::Store(const codegen::Local& local, const Value& value) const {
  const Kind kind = KindOf(value.type);
  if (!local.is_indirect) {
    std::ranges::copy(value.slots(), slots_ + local.slot);
  } else if (kind == Kind::kDyn) {
    StoreValue(reinterpret_cast<Dyn*>(PlaceOf(local)), Read<Dyn>(value.bits));
  } else if (IsTraced(kind)) {
    StoreValue(reinterpret_cast<std::byte**>(PlaceOf(local)), Read<std::byte*>(value.bits));
  } else {
    std::memcpy(PlaceOf(local), value.bits, SizeOf(kind));
  }
}

std::vector<const codegen::Local*> VisibleLocals(const codegen::Site& site) {
  std::vector<const codegen::Local*> locals;
  std::set<std::string_view> names;
  for (const codegen::Local* local = site.last_local; local != nullptr; local = local->previous) {
    if (IsInScope(*local->variable, ProbeOf(site).scope) &&
        names.insert(local->variable->name).second) {
      locals.push_back(local);
    }
  }
  std::ranges::reverse(locals);
  return locals;
}

std::vector<const typed::Variable*> VisibleGlobals(const codegen::Site& site) {
  std::vector<const typed::Variable*> globals;
  for (const sema::Scope* scope = ProbeOf(site).scope; scope != nullptr; scope = scope->parent()) {
    for (const sema::Symbol* symbol : scope->symbols()) {
      const auto* variable = symbol->As<typed::Variable>();
      if (variable != nullptr && variable->is_file_level) globals.push_back(variable);
    }
  }
  return globals;
}

}  // namespace fw::cmd::debug
