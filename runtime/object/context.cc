#include "runtime/object/context.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

namespace fw {

Context* Context::current_ = nullptr;

Context::Context(TypeTable& types) : types(types), output(STDOUT_FILENO) { current_ = this; }

Context::~Context() {
  for (const Type** cache : type_caches) *cache = nullptr;
  current_ = nullptr;
}

void Context::AddInterruptHandler(InterruptHandler handler) {
  if (std::ranges::count(interrupt_handlers, handler) == 0) interrupt_handlers.push_back(handler);
}

Status Context::Raise(FaultPtr raised) {
  fault = std::move(raised);
  return Status::kFailed;
}

}  // namespace fw
