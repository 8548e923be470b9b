// The natives of `task::Channel` and `task::select`.

#pragma once

#include "runtime/object/native.h"

namespace fw::stdlib {

void DefineChannels(Module& module);

}  // namespace fw::stdlib
