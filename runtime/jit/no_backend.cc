// For machines that the JIT has no backend for: the interpreter runs everything.

#include "runtime/jit/backend.h"

namespace fw::jit {

#ifndef __x86_64__
std::unique_ptr<Backend> Backend::Create(bool /*is_for_perf*/) { return nullptr; }
#endif

}  // namespace fw::jit
