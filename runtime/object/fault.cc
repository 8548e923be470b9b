#include "runtime/object/fault.h"

#include <exception>
#include <new>

namespace fw {

void FaultDeleter::operator()(Fault* fault) const { delete fault; }

Fault* NewFault(fmt::string_view message, fmt::format_args arguments) {
  return new Fault{.message = fmt::vformat(message, arguments)};
}

FaultPtr FaultOf(Fault::Cause cause, const char* message) {
  return FaultPtr(new Fault{.cause = cause, .message = message});
}

FaultPtr Cancelled() { return FaultOf(Fault::Cause::kCancelled, "The task was cancelled."); }

FaultPtr OutOfBounds(const char* what, int64_t index, int64_t length) {
  return Fail("{} Index Out of Bounds.\nIndex: {}\nBounds: [0 .. {})", what, index, length);
}

FaultPtr FaultFromException() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return Fail("Out of memory.");
  } catch (const std::exception& exception) {
    return Fail("{}", exception.what());
  }
}

}  // namespace fw
