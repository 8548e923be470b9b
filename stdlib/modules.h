// The standard modules, which are embedded in the binary.

#pragma once

#include <span>

#include "runtime/object/native.h"

namespace fw::stdlib {

std::span<const StandardModule> Modules();

}  // namespace fw::stdlib
