#include "runtime/vm/deferred.h"

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "runtime/bytecode/program.h"
#include "runtime/sched/scheduler.h"
#include "runtime/vm/fault_report.h"
#include "runtime/vm/state.h"

namespace fw::vm {

// A task is here only while it has something deferred.
struct DeferredStacks
    : boost::unordered_flat_map<const sched::Task*, boost::container::small_vector<Slot, 2>> {};

namespace {

Closure* Pop() {
  const auto found = state.deferred->find(sched::Current());
  auto* closure = std::bit_cast<Closure*>(found->second.back());
  found->second.pop_back();
  if (found->second.empty()) state.deferred->erase(found);
  return closure;
}

// The first error stays the one that is raised, but any error matters more than a cancellation.
FaultPtr Combine(FaultPtr first, FaultPtr next) {
  constexpr size_t kMaxLater = 8;
  if (first == nullptr || (next != nullptr && first->cause == Fault::Cause::kCancelled))
    return next;
  const bool is_error = next != nullptr && next->cause < Fault::Cause::kCancelled;
  if (is_error && first->later.size() < kMaxLater) first->later.push_back(std::move(*next));
  return first;
}

FaultPtr RunAfter(FaultPtr fault, int32_t count) {
  const bool was_shielded = sched::SetShielded(sched::Current(), true);
  for (; count > 0; --count)
    fault = Combine(std::move(fault), Context::Current().Call(Pop(), {}).TakeFault());
  sched::SetShielded(sched::Current(), was_shielded);
  return fault;
}

}  // namespace

// Without room to remember it, it runs now, since its block is about to be left by that error.
Result<> Defer(Closure* closure) try {
  if (state.deferred == nullptr) state.deferred = new DeferredStacks();
  (*state.deferred)[sched::Current()].push_back(std::bit_cast<Slot>(closure));
  return {};
} catch (const std::bad_alloc&) {
  FaultPtr fault = FaultFromException();
  return Combine(std::move(fault), Context::Current().Call(closure, {}).TakeFault());
}

Result<> RunDeferred(int32_t count) { return RunAfter(nullptr, count); }

void LeaveFailedCall(Context& cx, CallSite site) {
  const int32_t count = site.function->DeferredAt(site.instruction);
  if (count > 0 && cx.fault->cause != Fault::Cause::kTerminated)
    cx.fault = RunAfter(std::move(cx.fault), count);
  AddCallSite(*cx.fault, site);
}

void ReportDeferredClosures(gc::Tracer& tracer) {
  if (state.deferred == nullptr) return;
  for (const auto& [task, closures] : *state.deferred)
    tracer.Scan({closures.data(), closures.size()});
}

}  // namespace fw::vm
