// The closures that `defer` statements have put off, as a stack for each task.
//
// Invariant: each runs exactly once, while the call that deferred it still has its frame, and no
// cancellation reaches it.

#pragma once

#include "gc/collector.h"
#include "runtime/object/context.h"

namespace fw::vm {

Result<> Defer(Closure* closure);

// Runs the task's last `count`, the latest first, and all of them whatever fails.
Result<> RunDeferred(int32_t count);

// A call ends with `cx.fault` at `site`: runs what it has deferred, and adds it to the call stack.
void LeaveFailedCall(Context& cx, CallSite site);

void ReportDeferredClosures(gc::Tracer& tracer);

}  // namespace fw::vm
