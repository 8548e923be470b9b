#include "runtime/vm/slow_paths.h"

#include "runtime/object/keys.h"
#include "runtime/object/number_text.h"
#include "runtime/object/print.h"
#include "runtime/sched/interrupts.h"
#include "runtime/vm/state.h"

namespace fw::vm {

Flow Interrupt(Context& cx, const Slot* frame, const bytecode::Instruction& poll) {
  if (state.sampler != nullptr) state.sampler(frame, poll);
  return HandleInterrupts(cx);
}

Flow HandleInterrupts(Context& cx) try {
  sched::is_poll_due = 0;
  for (const auto handler : cx.interrupt_handlers) {
    if (Result<> outcome = handler(); !outcome.ok())
      return Raise(cx, outcome.TakeFault().release());
  }
  return Flow::kNext;
} catch (...) {
  return RaiseException(cx);
}

Flow Raise(Context& cx, Fault* owned) {
  cx.fault.reset(owned);
  return Flow::kFailed;
}

Flow RaiseException(Context& cx) { return Raise(cx, FaultFromException().release()); }

Flow RaiseNullObject(Context& cx) {
  return Raise(cx, FaultOf(Fault::Cause::kNullObject).release());
}

Flow RaiseUnsetFunction(Context& cx) {
  return Raise(cx, FaultOf(Fault::Cause::kUnsetFunction).release());
}

Flow RaiseStackOverflow(Context& cx) {
  return Raise(cx, FaultOf(Fault::Cause::kStackOverflow, "Stack Overflow.").release());
}

Flow RaiseDivisionByZero(Context& cx, Arithmetic operation) {
  return Raise(cx, DivisionByZero(operation).release());
}

Flow RaiseOverflow(Context& cx, const bytecode::Instruction& arithmetic, int64_t left,
                   int64_t right) {
  using bytecode::Op;
  const Arithmetic operation = arithmetic.op() == Op::kNegate
                                   ? Arithmetic::kSubtract
                                   : bytecode::Since<Arithmetic>(Op::kAdd, arithmetic.op());
  const Type* type = arithmetic.kind() == Kind::kI8    ? &kInt8Type
                     : arithmetic.kind() == Kind::kI32 ? &kIntType
                                                       : &kInt64Type;
  return Raise(cx, IntegerOverflow(operation, left, right, type).release());
}

Flow RaiseNotOneByte(Context& cx, char32_t character) {
  const Str shown = Str::OfChar(character);
  return Raise(cx, Fail("Cannot store '{}' in one byte of a string: it takes {} bytes.\n"
                        "Join the pieces with '+'. For a byte, write Char(Int8(...)).",
                        shown.view(), shown.size())
                       .release());
}

Flow RaiseOutOfBounds(Context& cx, const char* what, int64_t index, size_t length) {
  return Raise(cx, OutOfBounds(what, index, static_cast<int64_t>(length)).release());
}

Flow RaiseMissingKey(Context& cx, const AnyMap* map, Slot key) try {
  std::string shown;
  const Type* type = TypeOfCell(map)->key;
  if (IsEncodedKey(type)) key = std::bit_cast<Slot>(DecodeKey(type, std::bit_cast<Str>(key)));
  AppendQuoted(shown, type, &key);
  return Raise(cx, Fail("Key not found.\nKey: {}", shown).release());
} catch (...) {
  return RaiseException(cx);
}

Flow CalculateSlowly(Context& cx, Slot* result, Dyn a, Dyn b, Arithmetic operation, bool wraps) {
  Result<Dyn> value = Calculate(operation, a, b, wraps);
  if (!value.ok()) return Raise(cx, value.TakeFault().release());
  Write(result, *value);
  return Flow::kNext;
}

Flow CompareSlowly(Context& cx, Dyn a, Dyn b, Comparison comparison) {
  Result<bool> holds = Compare(comparison, a, b);
  if (!holds.ok()) return Raise(cx, holds.TakeFault().release());
  return *holds ? Flow::kJump : Flow::kNext;
}

Result<> PrintValue(Context& cx, const Type* type, const Slot* value) {
  if (type->Is(TypeKind::kStr)) return cx.output.Write(reinterpret_cast<const Str*>(value)->view());
  if (type->IsInteger()) return cx.output.Write(NumberText(ToDyn(type, value).integer()).view());
  if (type->Is(TypeKind::kChar) && Read<char32_t>(value) == 0) return {};  // The default is blank.
  if (WithoutOptional(type)->IsPrimitive()) {
    const Str text = ToStr(ToDyn(type, value));
    return cx.output.Write(text.view());
  }
  std::string text;
  if (Result<> shown = AppendShown(text, type, value); !shown.ok()) return shown;
  return cx.output.Write(text);
}

Result<> CallForeign(const Function& function, const Slot* arguments, Slot* results) {
  // A REPL goes on after it has failed to link one.
  if (function.foreign == nullptr) return Fail("'{}' has no C function.", function.name);
  return function.foreign->Call(arguments, results);
}

Result<> NotifyWatcher(Slot* frame, const bytecode::Instruction& probe) {
  return state.watcher != nullptr ? state.watcher->OnProbe(frame, probe) : Result<>();
}

}  // namespace fw::vm
