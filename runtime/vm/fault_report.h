// A run-time error's call stack, and its text for a person.

#pragma once

#include <string>

#include "runtime/object/fault.h"

namespace fw::vm {

inline constexpr const char* kDeadlockMessage =
    "Deadlock.\nEvery task is waiting, and nothing can wake one.";

// Adds the next call outwards. A deep stack keeps only its ends.
void AddCallSite(Fault& fault, CallSite site);

// The message, the place with its source line, and the call stack.
std::string Describe(const Fault& fault, bool colour);

// "at name (file:line:column)" of the innermost call in the script's own code, or else empty.
std::string InnermostPlace(const Fault& fault);

// What Describe gives after the message, without the source and its colours.
std::string DescribeDetails(const Fault& fault);

}  // namespace fw::vm
