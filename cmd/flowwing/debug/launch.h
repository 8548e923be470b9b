// Starts the program that a `launch` request names.

#pragma once

#include "cmd/flowwing/debug/protocol.h"

namespace fw::cmd::debug {

// For the process that is to be the program. `channel` is a socket to the adapter, on which it
// answers `request` and all later ones.
int Launch(const Request& request, Numbering numbering, int channel);

}  // namespace fw::cmd::debug
