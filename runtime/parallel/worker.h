// The life of a worker process: it takes a job, runs it and replies, until its link is closed.

#pragma once

#include <span>

#include "runtime/io/descriptor.h"
#include "runtime/vm/machine.h"

namespace fw::parallel {

// `standard_code` is the top-level code of the standard modules. The script's own never runs here.
[[noreturn]] void Serve(vm::Machine& machine, std::span<Function* const> standard_code,
                        const io::Descriptor& link);

}  // namespace fw::parallel
