#include "runtime/object/fault.h"

#include <exception>
#include <new>

namespace fw {

void FaultDeleter::operator()(Fault* fault) const { delete fault; }

Fault* NewFault(fmt::string_view message, fmt::format_args arguments) {
  return new Fault{.message = fmt::vformat(message, arguments)};
}

FaultPtr Cancelled() {
  FaultPtr fault = Fail("The task was cancelled.");
  fault->cause = Fault::Cause::kCancelled;
  return fault;
}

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
