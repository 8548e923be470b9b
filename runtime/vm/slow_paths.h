// The rare and the long parts of instructions, kept out of line so that handlers stay small.

#pragma once

#include <span>

#include "runtime/object/context.h"
#include "runtime/object/dyn_operators.h"
#include "runtime/object/map.h"
#include "runtime/vm/interpreter.h"

namespace fw::vm {

// What a Poll does once sched::is_poll_due is set. Only the interpreter's calls the sampler.
[[gnu::cold]] Flow Interrupt(Context& cx, const Slot* frame, const bytecode::Instruction& poll);
[[gnu::cold]] Flow HandleInterrupts(Context& cx);

// These give kFailed.
[[gnu::cold]] Flow Raise(Context& cx, Fault* owned);
[[gnu::cold]] Flow RaiseException(Context& cx);
[[gnu::cold]] Flow RaiseNullObject(Context& cx);
[[gnu::cold]] Flow RaiseUnsetFunction(Context& cx);
[[gnu::cold]] Flow RaiseStackOverflow(Context& cx);
[[gnu::cold]] Flow RaiseDivisionByZero(Context& cx, Arithmetic operation);
[[gnu::cold]] Flow RaiseOverflow(Context& cx, const bytecode::Instruction& arithmetic, int64_t left,
                                 int64_t right);
[[gnu::cold]] Flow RaiseNotOneByte(Context& cx, char32_t character);
[[gnu::cold]] Flow RaiseOutOfBounds(Context& cx, const char* what, int64_t index, size_t length);
[[gnu::cold]] Flow RaiseMissingKey(Context& cx, const AnyMap* map, Slot key);

Flow CalculateSlowly(Context& cx, Slot* result, Dyn a, Dyn b, Arithmetic operation, bool wraps);
// kJump if it holds.
Flow CompareSlowly(Context& cx, Dyn a, Dyn b, Comparison comparison);

Result<> PrintValue(Context& cx, const Type* type, const Slot* value);
Result<> CallForeign(const Function& function, const Slot* arguments, Slot* results);
Result<> NotifyWatcher(Slot* frame, const bytecode::Instruction& probe);
// The arguments, then the function value.
Result<> SpawnTask(std::span<const Slot> words);

}  // namespace fw::vm
