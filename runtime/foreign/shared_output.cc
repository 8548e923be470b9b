#include "runtime/foreign/shared_output.h"

#include <cstdlib>
#include <utility>

#include "runtime/object/context.h"

namespace fw::foreign {
namespace {

FILE* shared = nullptr;
constinit thread_local std::string* held = nullptr;

ssize_t WriteShared(void* /*cookie*/, const char* bytes, size_t size) {
  if (held != nullptr) {
    held->append(bytes, size);
    return static_cast<ssize_t>(size);
  }
  return Context::Current().output.Write({bytes, size}).ok() ? static_cast<ssize_t>(size) : 0;
}

void FlushShared() {
  if (shared != nullptr) Context::Current().output.FlushQuietly();
}

}  // namespace

SharedOutput::SharedOutput() {
  shared = fopencookie(nullptr, "w", {.write = WriteShared});
  if (shared == nullptr) throw std::bad_alloc();
  std::setvbuf(shared, nullptr, _IONBF, 0);
  stdout = shared;
  std::atexit(FlushShared);  // C may end the process itself.
}

SharedOutput::~SharedOutput() {
  stdout = original_;
  std::fclose(std::exchange(shared, nullptr));
}

// The process ends without the C library's own clean-up.
bool SharedOutput::FlushAtExit() {
  std::fflush(nullptr);
  return true;
}

HeldOutput::HeldOutput() { held = &text_; }

HeldOutput::~HeldOutput() { held = nullptr; }

}  // namespace fw::foreign
