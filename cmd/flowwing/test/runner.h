// Runs tests side by side, each in a process and an empty folder of its own.
//
// Invariant: when a test is over, or the run is interrupted, its processes and its folder are gone.

#pragma once

#include <functional>
#include <span>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/test/case.h"

namespace fw::cmd::test {

// Calls `on_end` as each ends. Gives false if a signal cut the run short.
bool RunCases(std::span<const Case> cases, const TestOptions& options,
              const std::function<void(const Case&, const Ending&)>& on_end);

}  // namespace fw::cmd::test
