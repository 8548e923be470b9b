// A call of a slow C function, which runs on the pool while other tasks run.
//
// Invariant: C gets only copies, because those tasks may change what was passed, or move it.

#include <algorithm>

#include "runtime/foreign/call.h"
#include "runtime/foreign/shared_output.h"
#include "runtime/io/pool.h"
#include "runtime/object/context.h"
#include "runtime/object/list.h"

namespace fw::foreign {

// What C would be given the address of, in an ordinary call.
std::span<std::byte> LibffiCall::LentMemory(size_t index, const Slot& argument) const {
  if (arguments_[index].passing == Passing::kAsItIs)
    return {Read<std::byte*>(&argument), FieldSize(signature_->parameters[index].type)};
  if (arguments_[index].passing != Passing::kElements) return {};
  const auto* list = Read<const AnyList*>(&argument);
  return {list->elements.get(), static_cast<size_t>(list->length) * SizeOf(list->element_kind())};
}

Result<> LibffiCall::CallOnPool(const Slot* arguments, Slot* results) {
  if (sched::IsCancelled()) return Cancelled();
  const auto frame = std::make_unique<Frame>(*this);
  Fill(*frame, arguments);
  std::vector<std::vector<std::byte>> copies(arguments_.size());
  for (size_t i = 0; i < copies.size(); ++i) {
    const std::span<std::byte> lent = LentMemory(i, arguments[i]);
    if (lent.empty()) continue;
    copies[i].assign(lent.begin(), lent.end());
    frame->pointers[i] = std::bit_cast<Slot>(copies[i].data());
  }
  const auto work = [this, frame = frame.get()] {
    HeldOutput output;
    ffi_call(&interface_, FFI_FN(address), frame->scratch, frame->values.data());
    return output.text();
  };
  std::string printed;
  if (io::MayBlock()) {
    printed = work();
  } else {
    // A cancelled task waits too: its deferred code may free what C is using.
    const auto job = io::RunOnPool(work);
    job->AwaitEnd();
    printed = std::move(job->result());
  }
  for (size_t i = 0; i < copies.size(); ++i) {
    const std::span<std::byte> lent = LentMemory(i, arguments[i]);
    std::copy_n(copies[i].begin(), std::min(copies[i].size(), lent.size()), lent.begin());
  }
  TakeResults(*frame, arguments, results);
  return printed.empty() ? Result<>() : Context::Current().output.Write(printed);
}

}  // namespace fw::foreign
