// The two halves of the module's natives.

#pragma once

#include "runtime/object/native.h"

namespace fw::stdlib::http {

void DefineServer(Module& module);
void DefineClient(Module& module);

}  // namespace fw::stdlib::http
